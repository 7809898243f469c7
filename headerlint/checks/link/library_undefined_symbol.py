"""library-undefined-symbol: a library imports a symbol that nothing it loads provides."""

from collections.abc import Iterator

from headerlint.checks.link.context import LinkContext
from headerlint.checks.link.undefined import undefined_symbols
from headerlint.checks.registry import checks
from headerlint.model.report import Finding


@checks(LinkContext, "library-undefined-symbol")
def check(context: LinkContext) -> Iterator[Finding]:
    for loader in context.loaders:
        yield from undefined_symbols(loader, loader.libraries, context.c_library)
