"""The baseline on disk: JSON, sorted, one entry a line."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from posixpath import join, split
from typing import Any, TypeVar

from headerlint.catalog.tables import read_table
from headerlint.context.regression import CompileResult
from headerlint.errors import SettingsError
from headerlint.gate.baseline import FIRST_RELEASE, Baseline, ConfigPlatform, Entry, Inventory
from headerlint.model.report import Offer, Offered, Severity

T = TypeVar("T")

VERSION = 3

_RESTORE = "Restore it from version control, or write it anew with --write-baseline."


class DamagedBaselineError(SettingsError):
    """The file is there, and is no baseline of any version."""


@dataclass(frozen=True, kw_only=True)
class _StoredEntry:
    rule: str
    subject: str = ""
    path: str = ""
    grouped: bool = False
    configs: tuple[str, ...]
    affected: tuple[str, ...] = ()
    members: tuple[str, ...] = ()
    compilers: tuple[str, ...] = ()
    modes: tuple[str, ...] = ()
    severity: Severity = Severity.ERROR


@dataclass(frozen=True, kw_only=True)
class _StoredExceptions:
    folder: str
    configs: tuple[str, ...]
    headers: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class _StoredWriter:
    headerlint: str
    configs: tuple[str, ...]
    linked: bool = False
    whole: bool = False
    modes: tuple[str, ...] = ()
    revisions: Mapping[str, int] = field(default_factory=dict)
    """Of the rules whose revision is not 1."""
    rules: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class _StoredFamily:
    glob: str
    configs: tuple[str, ...]
    size: int


@dataclass(frozen=True, kw_only=True)
class _StoredOffer:
    kind: Offered
    name: str = ""
    path: str = ""
    std: str = ""
    configs: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class _StoredFolder:
    """The last four fields are the values of `CompileResult`."""

    folder: str
    configs: tuple[str, ...]
    clean: tuple[str, ...] = ()
    c: tuple[str, ...] = ()
    fragment: tuple[str, ...] = ()
    broken: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class _StoredCompiler:
    name: str
    configs: tuple[str, ...]
    failed: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class _Document:
    version: int
    configs: tuple[ConfigPlatform, ...]
    writers: tuple[_StoredWriter, ...]
    findings: tuple[_StoredEntry, ...]
    exceptions: tuple[_StoredExceptions, ...]
    compilers: tuple[_StoredCompiler, ...]
    headers: tuple[_StoredFolder, ...]
    families: tuple[_StoredFamily, ...] = ()
    package: tuple[_StoredOffer, ...] = ()


@dataclass(frozen=True, kw_only=True)
class _Version1Exception:
    path: str
    configs: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class _Version1:
    version: int
    configs: tuple[ConfigPlatform, ...]
    findings: tuple[_StoredEntry, ...]
    exceptions: tuple[_Version1Exception, ...]


def read_baseline(path: Path) -> Baseline:
    """A baseline of this or any earlier release. Anything else is refused."""
    document = _read_document(path)
    entries = []
    for stored in document.findings:
        fields = asdict(stored)
        entries += [Entry(config=config, **fields) for config in fields.pop("configs")]
    exceptions: dict[str, set[str]] = defaultdict(set)
    for line in document.exceptions:
        for config in line.configs:
            exceptions[config].update(join(line.folder, name) for name in line.headers)
    return Baseline(
        configs=document.configs,
        entries=tuple(sorted(set(entries))),
        exceptions={config: frozenset(paths) for config, paths in exceptions.items()},
        inventories={
            config: _inventory(document, writer, config)
            for writer in document.writers
            for config in writer.configs
        },
    )


def _read_document(path: Path) -> _Document:
    table, damaged = _load(path), f"The baseline {path} is damaged"
    try:
        if table["version"] == 1:
            document = _from_version_1(read_table(_Version1, table, damaged))
        else:
            document = read_table(_Document, table, damaged)
    except SettingsError as error:
        raise DamagedBaselineError(error.message, error.hint or _RESTORE) from error
    declared = {platform.name for platform in document.configs}
    sections = (
        document.writers,
        document.findings,
        document.exceptions,
        document.compilers,
        document.headers,
        document.families,
        document.package,
    )
    # A mistyped config would leave its entry unused, and never stale.
    named = {config for items in sections for item in items for config in item.configs or ("",)}
    if unknown := named - declared:
        problem = f"an entry's config '{min(unknown)}' is not in its 'configs'"
        raise DamagedBaselineError(f"{damaged}: {problem}.", _RESTORE)
    if unsigned := declared.difference(*(writer.configs for writer in document.writers)):
        problem = f"the config '{min(unsigned)}' is not in its 'writers'"
        raise DamagedBaselineError(f"{damaged}: {problem}.", _RESTORE)
    return document


def _from_version_1(stored: _Version1) -> _Document:
    writers = tuple(
        _StoredWriter(
            headerlint=FIRST_RELEASE.written_by,
            configs=(platform.name,),
            rules=tuple(FIRST_RELEASE.revisions),
        )
        for platform in stored.configs
    )
    return _Document(
        version=VERSION,
        configs=stored.configs,
        writers=writers,
        findings=stored.findings,
        exceptions=tuple(
            _StoredExceptions(folder="", configs=each.configs, headers=(each.path,))
            for each in stored.exceptions
        ),
        compilers=(),
        headers=(),
    )


def _inventory(document: _Document, writer: _StoredWriter, config: str) -> Inventory:
    first = 0 if writer.headerlint == FIRST_RELEASE.written_by else 1
    return Inventory(
        written_by=writer.headerlint,
        revisions={rule: writer.revisions.get(rule, first) for rule in writer.rules},
        whole=writer.whole,
        modes=frozenset(writer.modes),
        sizes={line.glob: line.size for line in document.families if config in line.configs},
        offers=tuple(
            Offer(kind=line.kind, name=line.name, path=line.path, std=line.std)
            for line in document.package
            if config in line.configs
        ),
        linked=writer.linked,
        headers={
            join(line.folder, name): result
            for line in document.headers
            if config in line.configs
            for result in CompileResult
            for name in getattr(line, result)
        },
        compilers={
            line.name: frozenset(line.failed)
            for line in document.compilers
            if config in line.configs
        },
    )


def format_baseline(baseline: Baseline) -> str:
    findings: dict[_StoredEntry, list[str]] = defaultdict(list)
    for fields in map(asdict, sorted(baseline.entries)):
        config = fields.pop("config")
        findings[_StoredEntry(configs=(), **fields)].append(config)
    stored = (asdict(entry) | {"configs": configs} for entry, configs in findings.items())
    inventories = baseline.inventories
    writers = _with_configs({c: [json.dumps(_writer(s))] for c, s in inventories.items()})
    sizes = _with_configs({c: s.sizes.items() for c, s in inventories.items()})
    offers = _with_configs({c: s.offers for c, s in inventories.items()})
    compilers = _with_configs(
        {c: [(name, _sorted(h)) for name, h in s.compilers.items()] for c, s in inventories.items()}
    )
    sections = {
        "version": str(VERSION),
        "configs": _lines(map(asdict, sorted(baseline.configs))),
        "writers": _lines(json.loads(writer) | {"configs": c} for writer, c in writers),
        "findings": _lines(map(_without_defaults, stored)),
        "exceptions": _lines(
            _by_folder({c: dict.fromkeys(h, "headers") for c, h in baseline.exceptions.items()})
        ),
        "compilers": _lines({"name": n, "configs": c, "failed": h} for (n, h), c in compilers),
        "headers": _lines(
            _by_folder({c: inventory.headers for c, inventory in inventories.items()})
        ),
        "families": _lines({"glob": glob, "configs": c, "size": n} for (glob, n), c in sizes),
        "package": _lines(_without_defaults(asdict(offer) | {"configs": c}) for offer, c in offers),
    }
    return "{\n" + ",\n".join(f'  "{name}": {text}' for name, text in sections.items()) + "\n}\n"


def _writer(inventory: Inventory) -> dict[str, object]:
    return {
        "headerlint": inventory.written_by,
        "configs": (),
        "linked": inventory.linked,
        "whole": inventory.whole,
        "modes": sorted(inventory.modes),
        "revisions": {r: n for r, n in sorted(inventory.revisions.items()) if n > 1},
        "rules": sorted(inventory.revisions),
    }


def _without_defaults(fields: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in fields.items() if value and value is not Severity.ERROR}


def _sorted(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(names))


def _with_configs(by_config: Mapping[str, Iterable[T]]) -> list[tuple[T, list[str]]]:
    """Each distinct item with the configs that have it, sorted."""
    configs = defaultdict(list)
    for config in sorted(by_config):
        for item in by_config[config]:
            configs[item].append(config)
    return sorted(configs.items())


def _by_folder(by_config: Mapping[str, Mapping[str, str]]) -> Iterator[dict[str, object]]:
    """One line for each folder. Each config maps a path to the key under which it is listed."""
    lines: dict[tuple[str, tuple[str, ...]], dict[str, list[str]]] = defaultdict(dict)
    for (path, key), under in _with_configs({c: keys.items() for c, keys in by_config.items()}):
        folder, name = split(path)
        lines[folder, tuple(under)].setdefault(key, []).append(name)
    for (folder, configs), names in sorted(lines.items()):
        yield {"folder": folder, "configs": configs, **dict(sorted(names.items()))}


def _lines(items: Iterable[object]) -> str:
    body = ",\n".join(f"    {json.dumps(item)}" for item in items)
    return f"[\n{body}\n  ]" if body else "[]"


def _load(path: Path) -> dict[str, Any]:
    try:
        data = path.read_bytes()
    except OSError as error:
        hint = "Make one with --write-baseline." if isinstance(error, FileNotFoundError) else None
        raise SettingsError(f"Cannot read the baseline {path}: {error.strerror}.", hint) from error

    def damaged(problem: str, hint: str = _RESTORE) -> DamagedBaselineError:
        return DamagedBaselineError(f"The baseline {path} is damaged: {problem}.", hint)

    if not data.strip():
        raise damaged("it is empty")
    try:
        # From bytes, the decoder also takes a byte-order mark and UTF-16.
        table = json.loads(data, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        conflicted = b"\n<<<<<<< " in b"\n" + data
        raise damaged("it holds a merge conflict" if conflicted else str(error)) from error
    if isinstance(table, dict) and "schema_version" in table:
        raise damaged("it is a JSON report", "Compare reports with `headerlint diff`.")
    version = table.get("version") if isinstance(table, dict) else None
    if type(version) is not int or version < 1:
        raise damaged("it has no valid 'version'")
    if version > VERSION:
        raise SettingsError(
            f"The baseline {path} is from a newer headerlint: it has version {version}, "
            f"and this release reads up to {VERSION}.",
            "Upgrade headerlint.",
        )
    return dict(table)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key '{key}' is given twice")
        table[key] = value
    return table
