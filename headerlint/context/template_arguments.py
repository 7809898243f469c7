"""Works around clang 18's way of matching template template arguments.

By default it refuses `Box<std::vector>` for a `template <class> class` parameter. With the flag
that allows this, it finds some partial specializations ambiguous. GCC and clang 19 accept both.
"""

from collections.abc import Callable
from dataclasses import replace

from headerlint.frontend.diagnostics import Kind
from headerlint.model.facts import Facts
from headerlint.model.setup import Setup


def record_either_way(record: Callable[[Setup], Facts], setup: Setup) -> Facts:
    """The facts without the flag, unless more headers compile with it."""
    facts = record(setup)
    errors = (error for outcome in facts.outcomes.values() for error in outcome.errors)
    if setup.libclang or not any(map(Kind.TEMPLATE_TEMPLATE_MISMATCH.matches, errors)):
        return facts
    relaxed = replace(setup, arguments=(*setup.arguments, "-frelaxed-template-template-args"))
    return max(facts, record(relaxed), key=_compiling)


def _compiling(facts: Facts) -> int:
    return sum(bool(outcome.compiles) for outcome in facts.outcomes.values())
