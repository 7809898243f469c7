from headerlint.cxx.triage import (
    is_guarded,
    may_pollute,
    only_declares,
    unrepeatable,
    unrepeatable_call,
)

__all__ = ["is_guarded", "may_pollute", "only_declares", "unrepeatable", "unrepeatable_call"]
