"""backend-in-macro: a neutral macro whose body names what only a backend declares."""

from collections.abc import Iterator, Sequence

from headerlint.checks.compile.backend_names import BackendNames, Owner
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.scope import ConfigScope
from headerlint.checks.registry import checks
from headerlint.cxx.macro_uses import references
from headerlint.model.facts import MacroDefinition
from headerlint.model.names import Reference
from headerlint.model.report import Finding, Related, Status

RULE = "backend-in-macro"


@checks(ConfigContext, RULE)
def check(context: ConfigContext) -> list[Finding]:
    scope, facts = context.scope, context.facts
    macros = [
        macro
        for header in scope.headers(Status.CLEAN, Status.FAILED, Status.FRAGMENT)
        if header in facts.preprocessed
        for macro in facts.preprocessed[header].macros
    ]
    if not any(macro.body for macro in macros):
        return []

    def search() -> list[Finding]:
        return list(_judge_macros(scope, macros))

    setup, library = facts.setup, scope.library
    inputs = (
        (setup.name, setup.flags(), sorted(setup.backends)),
        (library.profile, library.backends),
        [(macro.path, macro.line) for macro in macros],
        [(header, status.value) for header, status in scope.statuses.items()],
    )
    return context.remember("backend-macros", inputs, list[Finding], search)


def _judge_macros(scope: ConfigScope, macros: Sequence[MacroDefinition]) -> Iterator[Finding]:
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
        declared, guard = owner.declaration, scope.library.guard(owner.backend)
        where = f"under `{guard}`" if guard else f"only where {owner.backend.title} is"
        yield scope.finding(
            RULE,
            macro.path,
            macro.line,
            subject=macro.name,
            backend=owner.backend.name,
            message=f"macro `{macro.name}` uses `{owner.qualified}`, which exists only with "
            f"{owner.backend.title}",
            help=f"Give it this body {where}, and a neutral one otherwise.",
            related=(Related(declared.path, declared.line, "declared here"),) if declared else (),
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
