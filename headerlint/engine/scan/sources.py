"""Finds and reads files as the compiler would."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b

from headerlint.cxx.lexer import decode
from headerlint.engine.scan.program import Inclusion, Program
from headerlint.frontend.naming import Naming
from headerlint.model.facts import MAIN_FILE
from headerlint.model.graph import walk
from headerlint.model.setup import Language, Origin, Setup

_NOT_SEARCHED = -1
Lexed = dict[bytes, list[Inclusion]]
"""By a file's digest, its includes that spell a name. Sharing it saves lexing a file again."""
# ISO C and POSIX promise that their headers can be included in any order.
_SPECIFIED = """
    aio arpa/inet assert complex cpio ctype dirent dlfcn endian errno fcntl fenv float fmtmsg
    fnmatch ftw glob grp iconv inttypes iso646 langinfo libgen libintl limits locale math monetary
    mqueue ndbm net/if netdb netinet/in netinet/tcp nl_types poll pthread pwd regex sched search
    semaphore setjmp signal spawn stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib
    stdnoreturn string strings sys/ipc sys/mman sys/msg sys/resource sys/select sys/sem sys/shm
    sys/socket sys/stat sys/statvfs sys/time sys/times sys/types sys/uio sys/un sys/utsname
    sys/wait syslog tar termios tgmath threads time uchar unistd utime utmpx wchar wctype wordexp
"""
_NAMES = frozenset(f"{name}.h" for name in _SPECIFIED.split())


def read_source(path: str) -> bytes:
    """The bytes of a file. The compiler will complain of one that cannot be read."""
    try:
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except OSError:
        return b"#error unreadable"


def identity_of(path: str) -> Hashable:
    """What the names of one file have in common, be they symbolic or hard links."""
    try:
        status = os.stat(path)
    except OSError:
        return path
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


def linked(paths: Iterable[str]) -> tuple[tuple[int, ...], ...]:
    """The indexes of the paths that are one file, for each file that has several."""
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for index, path in enumerate(paths):
        groups[identity_of(path)].append(index)
    return tuple(tuple(group) for group in groups.values() if len(group) > 1)


def content_digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=16).digest()


@dataclass(frozen=True, slots=True)
class Spot:
    """A path under a search folder, which means the same wherever that folder lies."""

    folder: int
    path: str


@dataclass(frozen=True, slots=True)
class Query:
    written: str
    beside: Spot | None
    """The folder of the including file, for an include in quotes."""
    start: int
    """The first search folder to try."""


@dataclass(eq=False)
class Source:
    """A file, as reached through one spot. Symlinks make several of one file."""

    spot: Spot
    path: str
    name: str
    found_in: int
    """The search folder after which `#include_next` goes on."""
    system: bool
    standard: bool
    """It is a header that the C++ standard names, and so stands alone in any order."""
    text: str | None = None
    """Set for a main file of our own, which is not on disk."""

    @cached_property
    def _content(self) -> bytes:
        return read_source(self.path) if self.text is None else os.fsencode(self.text)

    @cached_property
    def identity(self) -> Hashable:
        return identity_of(self.path) if self.text is None else self

    @cached_property
    def digest(self) -> bytes:
        return content_digest(self._content)

    @cached_property
    def program(self) -> Program:
        return Program(decode(self._content))


def text_source(text: str) -> Source:
    """A main file, in a folder that holds nothing else."""
    spot = Spot(_NOT_SEARCHED, os.path.join(os.devnull, "main"))
    return Source(spot, spot.path, MAIN_FILE, _NOT_SEARCHED, False, False, text)


class Sources:
    def __init__(self, setup: Setup, language: Language, lexed: Lexed | None = None) -> None:
        self._lexed = {} if lexed is None else lexed
        self.setup = setup
        self.language = language
        self.naming = Naming(setup.search)
        # The compiler drops a folder that is named twice.
        unique = {os.path.realpath(d.path): d for d in setup.search_for(language)}
        self.search = list(unique.values())
        self._folders = [os.path.abspath(folder.path) for folder in self.search]
        self._sources: dict[Spot, Source] = {}
        self._listings: dict[str, dict[str, str]] = {}
        self.aliases: dict[str, str] = {}
        """The paths that were found only by ignoring case, and the files that they stand for."""
        self._children: dict[Source, list[Source]] = {}
        self.queries: dict[Query, Spot | None] = {}
        """Every search so far, and its result."""
        self.looked_outside = False
        """A `__has_include` has asked for a path that lies in no search folder."""

    def path_of(self, spot: Spot) -> str:
        if spot.folder == _NOT_SEARCHED:
            return spot.path
        return os.path.join(self._folders[spot.folder], spot.path)

    def at_path(self, path: str) -> Source:
        path = os.path.abspath(path)
        for index, folder in enumerate(self._folders):
            if path.startswith(prefix := os.path.join(folder, "")):
                return self.at_spot(Spot(index, path[len(prefix) :].replace(os.sep, "/")))
        return self.at_spot(Spot(_NOT_SEARCHED, path))

    def main_file(self, included: Iterable[Source]) -> Source | None:
        """A file that only includes these; None if the path of one cannot be written so."""
        spellings = list(map(self._spelling, included))
        if None in spellings:
            return None
        return text_source("".join(f"#include {spelling}\n" for spelling in spellings))

    def _spelling(self, source: Source) -> str | None:
        short = source.spot.path
        written = short if self.locate(Query(short, None, 0)) == source.spot else source.path
        if "\n" in written or "\r" in written:
            return None
        if ">" not in written:
            return f"<{written}>"
        return None if '"' in written else f'"{written}"'

    def find(self, written: str, angled: bool, after: bool, includer: Source) -> Source | None:
        """The file that an `#include`, or with `after` an `#include_next`, names."""
        if after and includer.found_in != _NOT_SEARCHED:
            query = Query(written, None, includer.found_in + 1)
        elif angled:
            query = Query(written, None, 0)
        else:
            folder = Spot(includer.spot.folder, os.path.dirname(includer.spot.path))
            query = Query(written, folder, 0)
        spot = self.locate(query)
        return self.at_spot(spot) if spot else None

    def has(self, written: str, angled: bool, after: bool, includer: Source) -> bool:
        """The value of a `__has_include`."""
        beside = "" if angled else os.path.dirname(includer.spot.path)
        path = os.path.normpath(os.path.join(beside, written))
        self.looked_outside |= os.path.isabs(path) or path.startswith(os.pardir + os.sep)
        return self.find(written, angled, after, includer) is not None

    def find_included(self, step: Inclusion, includer: Source) -> Source | None:
        return self.find(step.written, bool(step.angled), step.next, includer)

    def locate(self, query: Query) -> Spot | None:
        if query not in self.queries:
            self.queries[query] = next(filter(None, map(self._probe, self._spots(query))), None)
        return self.queries[query]

    def reachable(self, roots: Iterable[Source]) -> dict[Source, int]:
        """Every file that an include line leads to under any condition, and how many do."""
        found = [source for source, _ in walk(roots, self._included_by)]
        counts = Counter(child for source in found for child in self._children[source])
        return {source: counts[source] for source in found}

    def _included_by(self, source: Source) -> list[Source]:
        if source not in self._children:
            children = (self.find_included(step, source) for step in self._includes(source))
            self._children[source] = list(filter(None, children))
        return self._children[source]

    def _includes(self, source: Source) -> list[Inclusion]:
        if source.digest not in self._lexed:
            steps = (step for step in source.program.instructions if type(step) is Inclusion)
            self._lexed[source.digest] = [step for step in steps if step.angled is not None]
        return self._lexed[source.digest]

    def _spots(self, query: Query) -> Iterator[Spot]:
        if os.path.isabs(query.written):
            yield Spot(_NOT_SEARCHED, query.written)
            return
        if query.beside:
            yield Spot(query.beside.folder, os.path.join(query.beside.path, query.written))
        for index in range(query.start, len(self._folders)):
            yield Spot(index, query.written)

    def _probe(self, spot: Spot) -> Spot | None:
        path = self.path_of(spot)
        if "\0" in path:
            return None
        if not os.path.isfile(path):
            return self._probe_other_case(spot) if self.setup.ignore_case else None
        tidy = Spot(spot.folder, os.path.normpath(spot.path).replace(os.sep, "/"))
        # Behind a symlink, `..` leads elsewhere than the path suggests.
        if ".." in spot.path and self.naming.real(self.path_of(tidy)) != self.naming.real(path):
            return Spot(_NOT_SEARCHED, self.naming.real(path))
        return tidy

    def _probe_other_case(self, spot: Spot) -> Spot | None:
        """Finds a file whose path differs only in letter case.

        clang asks this machine's file system, so it is told of the file under both names.
        """
        parts: list[str] = []
        for part in spot.path.replace("\\", "/").split("/"):
            folder = self.path_of(Spot(spot.folder, "/".join(parts))) or "/"
            parts.append(self._listing(folder).get(part.casefold(), part))
        found = Spot(spot.folder, "/".join(parts))
        if not os.path.isfile(self.path_of(found)):
            return None
        self.aliases[self.path_of(spot)] = self.path_of(found)
        return self._probe(found)

    def _listing(self, folder: str) -> dict[str, str]:
        if folder not in self._listings:
            names = sorted(os.listdir(folder)) if os.access(folder + "/.", os.R_OK) else []
            self._listings[folder] = {name.casefold(): name for name in names}
        return self._listings[folder]

    def at_spot(self, spot: Spot) -> Source:
        if (source := self._sources.get(spot)) is None:
            path = self.path_of(spot)
            searched = spot.folder != _NOT_SEARCHED
            system = searched and self.search[spot.folder].origin is Origin.SYSTEM
            standard = system and self.search[spot.folder].cxx_only and _is_plain(spot.path)
            source = Source(spot, path, self.naming.name(path), spot.folder, system, standard)
            self._sources[spot] = source
        return source


def _is_plain(name: str) -> bool:
    return name.isidentifier() and not name.startswith("_")


def orderless(sources: Sources, among: Collection[Source]) -> Collection[Source]:
    """The headers that a standard names, and the system files that implement them.

    Others, such as `<linux/if.h>` or `<winsock2.h>`, may compile in one order only.
    """
    named = (each for each in among if each.standard or (each.system and each.spot.path in _NAMES))
    return {source for source in sources.reachable(named) if source.system}
