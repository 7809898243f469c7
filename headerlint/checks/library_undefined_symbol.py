"""library-undefined-symbol: a library imports a symbol that nothing it loads provides."""

from collections.abc import Iterator

from headerlint.analysis.link.undefined import undefined_symbols
from headerlint.context.link import LinkContext
from headerlint.model.report import Finding


def check(context: LinkContext) -> Iterator[Finding]:
    for loader in context.loaders:
        yield from undefined_symbols(loader, loader.libraries, context.c_library)
