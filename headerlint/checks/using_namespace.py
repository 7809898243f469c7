"""using-namespace: a using-directive that acts on every file which includes the header."""

from collections.abc import Iterable, Iterator

from headerlint.analysis.scope import Scope, gather
from headerlint.model.hygiene import UsingDirective
from headerlint.model.report import Finding

RULE = "using-namespace"


def judge_usings(scope: Scope, usings: Iterable[UsingDirective]) -> Iterator[Finding]:
    first: dict[tuple[str, str], UsingDirective] = {}
    for using in sorted(usings, key=lambda using: using.site):
        first.setdefault((using.site.path, using.namespace), using)
    return gather(
        scope.finding(
            RULE,
            using.site.path,
            using.site.line,
            column=using.site.column,
            subject=using.namespace,
            message=f"`using namespace {using.namespace}` at global scope",
            help="Qualify the names, or move the directive into the functions that need it.",
        )
        for using in first.values()
    )
