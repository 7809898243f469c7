"""What a scan found, kept so that unchanged headers need no scan.

A snapshot holds for a header as long as every include still finds the same file, the same
names are one file, and no file in the header's closure has changed.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from headerlint.engine.cache.store import Cache
from headerlint.engine.cache.versions import digest
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.sources import Query, Source, Sources, Spot, linked
from headerlint.model.bits import members
from headerlint.model.facts import Closure, FileTable, Include, IncludeGraph, Preprocessed, Span

_MOST_TRIED = 24
_HEADERS_PER_TRY = 2000


@dataclass(frozen=True, slots=True)
class Scanned:
    digest: bytes
    """A digest of everything that the header reads."""
    closure: bytes
    """Bits, one for each of the snapshot's readings."""
    preprocessed: Preprocessed
    missing: tuple[Include, ...]
    twice: bytes
    """For an unguarded header, the digest of a main file that includes it twice."""


@dataclass(frozen=True, slots=True)
class ReadFile:
    spot: Spot
    name: str
    digest: bytes
    includes: tuple[Include, ...]
    skipped: tuple[Span, ...]


@dataclass(frozen=True)
class Snapshot:
    queries: tuple[tuple[Query, Spot | None], ...]
    readings: tuple[ReadFile, ...]
    headers: dict[str, Scanned]
    links: tuple[tuple[int, ...], ...]
    """Which of the spots are one file, and so count as one for `#pragma once`."""
    looked_outside: bool


Part = tuple[Snapshot, Sequence[str]]
"""A snapshot, and the headers for which it holds."""


def take(scan: Scan, paths: Mapping[str, str]) -> Snapshot:
    headers = {}
    for name, path in paths.items():
        if visit := scan.alone(scan.roots[path]):
            bits = visit.readings | scan.prelude
            closure = bits.to_bytes(bits.bit_length() // 8 + 1, "little")
            content = scan.digest(visit.source)
            twice = scan.digest(main) if (main := scan.twice(visit)) else b""
            headers[name] = Scanned(content, closure, scan.describe(visit), visit.missing, twice)
    readings = tuple(
        ReadFile(r.source.spot, r.source.name, r.source.digest, r.includes, r.skipped)
        for r in scan.scanner.readings
    )
    queries = tuple(scan.sources.queries.items())
    links = _links(scan.sources, queries, readings)
    return Snapshot(queries, readings, headers, links, scan.sources.looked_outside)


def store(cache: Cache, family: str, snapshot: Snapshot) -> None:
    if snapshot.headers:
        content = digest([scanned.digest for scanned in snapshot.headers.values()])
        cache.put(f"scan:{family}:{content}", snapshot)


def recall(
    cache: Cache,
    family: str,
    sources: Sources,
    headers: Iterable[str],
    digest_of: Callable[[str], bytes],
) -> list[Part]:
    """The stored snapshots that still hold for some of the headers."""
    wanted = set(headers)
    parts: list[Part] = []
    for key in cache.keys(f"scan:{family}:")[: _MOST_TRIED + len(wanted) // _HEADERS_PER_TRY]:
        snapshot = cache.get(key, Snapshot) if wanted else None
        if snapshot is None or wanted.isdisjoint(snapshot.headers):
            continue
        if any(sources.locate(query) != spot for query, spot in snapshot.queries):
            continue
        changed = 0
        for index, file in enumerate(snapshot.readings):
            path = sources.path_of(file.spot)
            if digest_of(path) != file.digest or sources.naming.name(path) != file.name:
                changed |= 1 << index
        holding = [
            name
            for name, scanned in snapshot.headers.items()
            if name in wanted and not (changed and changed & _bits(scanned))
        ]
        if holding and _links(sources, snapshot.queries, snapshot.readings) == snapshot.links:
            wanted.difference_update(holding)
            parts.append((snapshot, holding))
    return parts


def edited(cache: Cache, family: str, headers: Mapping[str, Source]) -> list[Source]:
    """The headers whose own text differs from that of the last run, and then the new ones."""
    key = f"texts:{family}"
    known = cache.get(key, dict[str, bytes]) or {}
    changed = {name: each for name, each in headers.items() if known.get(name) != each.digest}
    if changed:
        cache.put(key, known | {name: each.digest for name, each in changed.items()})
    order = sorted(changed, key=lambda name: name not in known) if known else ()
    return [changed[name] for name in order]


def graph_of(parts: Iterable[Part]) -> IncludeGraph:
    closures: dict[str, Closure] = {}
    lines: dict[str, set[Include]] = defaultdict(set)
    for snapshot, headers in parts:
        readings = snapshot.readings
        table = FileTable([file.name for file in readings], [file.skipped for file in readings])
        reached = 0
        for header in headers:
            closures[header] = closure = Closure(table, _bits(snapshot.headers[header]))
            reached |= closure.bits
        for index in members(reached):
            lines[readings[index].name].update(readings[index].includes)

    def order(include: Include) -> tuple[int, str, str, bool]:
        return include.line, include.written, include.resolved or "", include.after_code

    files = tuple(sorted(lines))
    includes = {path: tuple(sorted(lines[path], key=order)) for path in files if lines[path]}
    return IncludeGraph(files=files, includes=includes, closures=closures)


def _links(
    sources: Sources, queries: Iterable[tuple[Query, Spot | None]], readings: Iterable[ReadFile]
) -> tuple[tuple[int, ...], ...]:
    spots = [*(spot for _, spot in queries if spot), *(file.spot for file in readings)]
    return linked(map(sources.path_of, dict.fromkeys(spots)))


def _bits(scanned: Scanned) -> int:
    return int.from_bytes(scanned.closure, "little")
