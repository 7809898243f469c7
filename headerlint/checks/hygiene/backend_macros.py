"""backend-in-macro: a neutral macro whose body names what only a backend declares."""

from collections.abc import Iterable, Iterator, Sequence

from headerlint.checks.compile.backend_names import BackendNames, Owner
from headerlint.checks.hygiene.scope import Scope
from headerlint.model.facts import MacroDefinition
from headerlint.model.hygiene_text import Reference
from headerlint.model.names import Kind
from headerlint.model.report import Finding, Related

RULE = "backend-in-macro"


def judge_macros(
    scope: Scope, bodies: Iterable[tuple[MacroDefinition, Sequence[Reference]]]
) -> Iterator[Finding]:
    """Each macro comes with the names that its body looks up."""
    backends = BackendNames(scope.context, scope.facts)
    for macro, references in bodies:
        # Whoever writes a macro that is named for a backend knows what it needs.
        if backends.marks(macro.path) or scope.context.marks(macro.name, backends.absent):
            continue
        owners = (_owner(scope, backends, macro, reference) for reference in references)
        if (owner := next(filter(None, owners), None)) is None:
            continue
        declared, guard = owner.declaration, scope.context.guard(owner.backend)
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


def _owner(
    scope: Scope, backends: BackendNames, macro: MacroDefinition, reference: Reference
) -> Owner | None:
    context, name = scope.context, str(reference)
    if not _may_be_a_backends(scope, backends, reference):
        return None
    owner = backends.owner(name, macro.path, macro.line)
    if owner is None or owner.declaration is None or len(reference.parts) > 1:
        return owner
    # A bare name is looked up where the macro is used, and may be the user's or the system's.
    distinctive = owner.declaration.kind is Kind.MACRO and "_" in name
    return owner if distinctive or context.marks(name, backends.absent) else None


def _may_be_a_backends(scope: Scope, backends: BackendNames, reference: Reference) -> bool:
    """A quick test that spares most names a search for their declarations."""
    name = str(reference)
    if any(b.has_name(name) or b.has_name(reference.parts[0]) for b in backends.absent):
        return True
    return len(reference.parts) > 1 or "_" in name or bool(scope.context.marks(name))
