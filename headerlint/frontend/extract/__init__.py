"""Takes facts other than errors from a syntax tree.

An extractor is a function of one file's top-level declarations. It runs in a forked compiler
process for every header, and its result is pickled, so it returns values of `model`, not cursors.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Final

from headerlint.frontend.cursor import Cursor
from headerlint.frontend.extract.api import extract_api
from headerlint.frontend.extract.hygiene import extract_hygiene
from headerlint.frontend.extract.layouts import extract_layouts
from headerlint.frontend.extract.symbols import extract_symbols
from headerlint.frontend.source_manager import SourceManager
from headerlint.model.facts import Extract

EXTRACTORS: Final[Mapping[Extract, Callable[[Sequence[Cursor], SourceManager], Any]]] = {
    Extract.SYMBOLS: extract_symbols,
    Extract.HYGIENE: extract_hygiene,
    Extract.LAYOUTS: extract_layouts,
    Extract.API: extract_api,
}
