"""What the compiler saw.

Rules start from these records. They may also ask for further compiles (`Probe`), and read source.

A file of the target is named by its path under the include root. Any other file is named
`<label>/path`, after the folder that holds it, so that no record holds a path of this machine.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from headerlint.model.api import Entity
from headerlint.model.bits import members
from headerlint.model.hygiene import Hygiene, Layout
from headerlint.model.setup import Language, Setup
from headerlint.model.symbols import Symbols

MAIN_FILE = "<main>"
"""The file that holds only `#include <header>`, or a probe's source."""


def is_outside(path: str) -> bool:
    """Whether a recorded path names a file that the target does not hold."""
    return path.startswith("<")


class Extract(StrEnum):
    """What to take from the syntax tree of a header, beside its errors.

    Each value names the field of `Outcome` that its extractor in `frontend.extract` fills.
    """

    SYMBOLS = "symbols"
    HYGIENE = "hygiene"
    LAYOUTS = "layouts"
    API = "api"


@dataclass(frozen=True, order=True, slots=True)
class Position:
    path: str
    line: int
    column: int


@dataclass(frozen=True, slots=True)
class Note:
    position: Position
    message: str


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One compiler error or warning. Inside a macro, its position is where the macro was used."""

    position: Position
    message: str
    notes: tuple[Note, ...] = ()
    """Instantiations, macro expansions and candidates; never the include stack."""
    flag: str = ""
    """The option that controls a warning, such as `-Wsign-compare`."""


@dataclass(frozen=True, order=True, slots=True)
class Include:
    """An `#include` line that was reached."""

    path: str
    line: int
    written: str
    """Without its brackets or quotes."""
    resolved: str | None
    """None if no file was found."""
    after_code: bool = False
    """The file has declarations above this line."""


@dataclass(frozen=True, order=True, slots=True)
class Span:
    """The lines of one branch of an `#if`, without the directives around them."""

    first: int
    last: int
    condition: str
    """Its own. That of an `#else` denies those before it."""

    def __contains__(self, line: int) -> bool:
        return self.first <= line <= self.last

    @property
    def size(self) -> int:
        return self.last - self.first + 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    """One compile. The compiler treats a missing file as empty, and goes on."""

    compiles: bool | None
    """None if the compiler gave no answer."""
    lost: str | None = None
    """Why there is no answer: the compiler crashed, or went over the time or memory limit."""
    language: Language = Language.CXX
    missing: tuple[Include, ...] = ()
    """The includes that were not found, in the order met."""
    errors: tuple[Diagnostic, ...] = ()
    """The errors before the first missing include; all of them if none is missing."""
    later_errors: tuple[Diagnostic, ...] = ()
    """The errors after a missing include, which may only follow from its absence. For a header,
    just those in its own file; for a probe, all."""
    warnings: tuple[Diagnostic, ...] = ()
    """Those in the target's files. Only a probe has them."""
    symbols: Symbols | None = None
    hygiene: Hygiene | None = None
    layouts: tuple[Layout, ...] | None = None
    api: tuple[Entity, ...] | None = None


@dataclass(frozen=True, slots=True)
class MacroDefinition:
    name: str
    path: str
    line: int
    parameters: tuple[str, ...] | None
    body: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Preprocessed:
    """What the preprocessor does with a header that is included alone."""

    guard: str | None = None
    """The macro of its `#ifndef` guard."""
    pragma_once: bool = False
    reenters: bool = False
    """A second include of it would bring code again."""
    macros: tuple[MacroDefinition, ...] = ()
    """The macros that its own lines define and leave defined."""


class FileTable:
    """Maps each bit of a `Closure` to a file. A file has a bit for each way in which it is read."""

    def __init__(self, paths: Sequence[str], skipped: Sequence[tuple[Span, ...]]) -> None:
        self.paths = paths
        self.skipped = skipped
        """By bit, the branches that are not taken, nested or not. A system file has none."""
        self.bits_of: dict[str, list[int]] = {}
        for index, path in enumerate(paths):
            self.bits_of.setdefault(path, []).append(index)


@dataclass(frozen=True, slots=True)
class Closure:
    """The files that a header includes, directly or not, as a bit set."""

    table: FileTable
    bits: int


def skipped_by(closures: Iterable[Closure]) -> dict[str, frozenset[Span]]:
    """For each file in these closures, the branches that none of them takes."""
    reached: dict[FileTable, int] = {}
    for closure in closures:
        reached[closure.table] = reached.get(closure.table, 0) | closure.bits
    skipped: dict[str, frozenset[Span]] = {}
    for table, bits in reached.items():
        for bit in members(bits):
            path, spans = table.paths[bit], frozenset(table.skipped[bit])
            skipped[path] = spans & skipped.get(path, spans)
    return skipped


@dataclass(frozen=True, kw_only=True)
class IncludeGraph:
    """The includes that are active under one config."""

    files: tuple[str, ...] = ()
    """Every file that a checked header reads, sorted."""
    includes: Mapping[str, tuple[Include, ...]] = field(default_factory=dict)
    """For each of the target's files, the lines that any checked header reaches, in order."""
    closures: Mapping[str, Closure] = field(default_factory=dict)

    @cached_property
    def skipped(self) -> Mapping[str, frozenset[Span]]:
        """For each file that has any, the branches that no checked header takes."""
        unread = skipped_by(self.closures.values())
        return {path: spans for path, spans in unread.items() if spans}

    def reaches(self, header: str, path: str) -> bool:
        """Whether a compile of the checked `header` reads `path`, which may be a system file."""
        closure = self.closures.get(header)
        if closure is None:
            return False
        return any(closure.bits >> bit & 1 for bit in closure.table.bits_of.get(path, ()))

    def skips(self, path: str, line: int) -> bool:
        """Whether the line stands in a branch that no checked header takes."""
        return any(line in span for span in self.skipped.get(path, ()))

    def closure(self, header: str) -> frozenset[str]:
        """Every file that a compile of the checked `header` reads, itself among them."""
        closure = self.closures.get(header)
        if closure is None:
            return frozenset()
        return frozenset(map(closure.table.paths.__getitem__, members(closure.bits)))

    def covering(self, files: Iterable[str], headers: Iterable[str]) -> list[str]:
        """A few of the checked headers, which read all of the files that any of them reads."""
        closures, chosen, left = self.closures, [], set(files)
        sizes = {h: closures[h].bits.bit_count() if h in closures else 0 for h in headers}
        for header in sorted(sizes, key=lambda header: (-sizes[header], header)):
            if reached := left and left & self.closure(header):
                chosen.append(header)
                left -= reached
        return chosen


@dataclass(frozen=True, kw_only=True)
class Facts:
    """All that was recorded under one config."""

    setup: Setup
    outcomes: Mapping[str, Outcome]
    """For each header that was asked for."""
    preprocessed: Mapping[str, Preprocessed]
    graph: IncludeGraph
    twice: Mapping[str, Outcome] = field(default_factory=dict)
    """The outcome of including an unguarded header twice, where that came at little cost."""


@dataclass(frozen=True, kw_only=True)
class Probe:
    """A compile of any text."""

    source: str
    language: Language = Language.CXX
    arguments: tuple[str, ...] = ()
    """Added to the setup's arguments."""
    extract: frozenset[Extract] = frozenset()
    extract_from: str = MAIN_FILE
    unabridged: bool = False
    """Keep every error and warning, however many a file has, in the target or not."""
    base: str = ""
    """Include lines of files that `source` reads anyway. Probes that have the same ones continue
    from one parse of them, and so see them ahead of all their own text."""
