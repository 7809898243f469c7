"""using-namespace: a using-directive that acts on every file which includes the header."""

from collections.abc import Iterator

from headerlint.analysis.scope import group_repeats
from headerlint.context.config import ConfigContext
from headerlint.context.declarations import hygiene_by_header
from headerlint.model.facts import Extract, is_outside
from headerlint.model.hygiene import UsingDirective
from headerlint.model.report import Finding

RULE = "using-namespace"
EXTRACT = frozenset({Extract.HYGIENE})


def check(context: ConfigContext) -> Iterator[Finding]:
    usings = [using for _, _, hygiene in hygiene_by_header(context) for using in hygiene.usings]
    first: dict[tuple[str, str], UsingDirective] = {}
    for using in sorted(usings, key=lambda using: using.site):
        if not is_outside(using.site.path):
            first.setdefault((using.site.path, using.namespace), using)
    return group_repeats(
        context.scope.finding(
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
