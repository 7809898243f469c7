"""backend-in-macro: a neutral macro whose body names what only a backend declares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from headerlint.checks.compile.backend_names import BackendNames, Owner
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.scope import ConfigScope, HeaderFault
from headerlint.checks.registry import checks
from headerlint.cxx.macro_uses import references
from headerlint.model.facts import MacroDefinition
from headerlint.model.names import Reference
from headerlint.model.report import Related, Status

RULE = "backend-in-macro"


@dataclass(frozen=True)
class _Use:
    """A macro's use of a backend's name, in the form that the cache keeps."""

    macro: MacroDefinition
    name: str
    backend: str
    guard: str
    declared: Related | None


@checks(ConfigContext, RULE)
def check(context: ConfigContext) -> list[HeaderFault]:
    scope, facts = context.scope, context.facts
    macros = [
        macro
        for header in scope.headers(Status.CLEAN, Status.FAILED, Status.FRAGMENT)
        if header in facts.preprocessed
        for macro in facts.preprocessed[header].macros
    ]
    if not any(macro.body for macro in macros):
        return []

    setup, library = facts.setup, scope.library
    inputs = (
        (setup.name, setup.flags(), sorted(setup.backends)),
        (library.profile, library.backends),
        [(macro.path, macro.line) for macro in macros],
        [(header, status.value) for header, status in scope.statuses.items()],
    )
    uses = context.remember("backend-uses", inputs, list[_Use], lambda: list(_uses(scope, macros)))
    return [_fault(scope, use) for use in uses]


def _uses(scope: ConfigScope, macros: Sequence[MacroDefinition]) -> Iterator[_Use]:
    backends = BackendNames(scope.library, scope.facts)
    by_name = {macro.name: macro for macro in macros}
    for macro in macros:
        # Whoever writes a macro that is named for a backend knows what it needs.
        if backends.marks(macro.path) or scope.library.marks(macro.name, backends.absent):
            continue
        # A macro that this config defines is judged on its own.
        names = (name for name in references(macro, by_name) if str(name) not in by_name)
        owners = (_owner(backends, macro, reference) for reference in names)
        if (owner := next(filter(None, owners), None)) is None:
            continue
        at, guard = owner.declaration, scope.library.guard(owner.backend)
        declared = Related(at.path, at.line, "declared here") if at else None
        yield _Use(macro, owner.qualified, owner.backend.name, guard, declared)


def _fault(scope: ConfigScope, use: _Use) -> HeaderFault:
    title = scope.library.backends[use.backend].title
    where = f"under `{use.guard}`" if use.guard else f"only where {title} is"
    return HeaderFault(
        scope=scope,
        rule=RULE,
        path=use.macro.path,
        line=use.macro.line,
        subject=use.macro.name,
        backend=use.backend,
        message=f"macro `{use.macro.name}` uses `{use.name}`, which exists only with {title}",
        help=f"Give it this body {where}, and a neutral one otherwise.",
        related=(use.declared,) if use.declared else (),
    )


def _owner(backends: BackendNames, macro: MacroDefinition, reference: Reference) -> Owner | None:
    name, first = str(reference), reference.parts[0]
    if any(backend.has_name(name) or backend.has_name(first) for backend in backends.absent):
        return backends.owner(name, macro.path, macro.line)
    # Libraries supply what one platform lacks (`ssize_t`, `M_PI`, `std::byte`) under its guard,
    # and a bare name may be the user's. So the name itself must show whose it is.
    qualified = len(reference.parts) > 1 and first != "std"
    prefix = macro.name.lstrip("_").partition("_")[0]
    same_prefix = name.startswith(f"{prefix}_") and name.isupper()
    if qualified or same_prefix or any(backend.is_marked(name) for backend in backends.absent):
        return backends.owner(name, macro.path, macro.line)
    return None
