"""Phrases that several rules use in their advice."""

from headerlint.catalog.backends import Backend
from headerlint.context.target_context import TargetContext


def under_guard(context: TargetContext, backend: Backend, condition: str | None = None) -> str:
    """Such as "under `#ifdef USE_CUDA`". `condition` overrides the library's usual guard."""
    guard = context.guard(backend) if condition is None else as_directive(condition)
    return f"under `{guard}`" if guard else f"under a macro that only {backend.title} builds define"


def as_directive(condition: str) -> str:
    for start, directive in (("defined(", "#ifdef"), ("!defined(", "#ifndef")):
        macro = condition.removeprefix(start).removesuffix(")")
        if condition.startswith(start) and macro.isidentifier():
            return f"{directive} {macro}"
    return f"#if {condition}"
