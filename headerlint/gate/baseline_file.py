"""The baseline on disk: JSON, sorted, one entry a line."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from headerlint.catalog.tables import read_table
from headerlint.errors import SettingsError
from headerlint.gate.baseline import Baseline, ConfigPlatform, Entry

VERSION = 1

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


@dataclass(frozen=True, kw_only=True)
class _StoredException:
    path: str
    configs: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class _Document:
    version: int
    configs: tuple[ConfigPlatform, ...]
    findings: tuple[_StoredEntry, ...]
    exceptions: tuple[_StoredException, ...]


def read_baseline(path: Path) -> Baseline:
    """A baseline of this or any earlier release. Anything else is refused."""
    table = _load(path)
    try:
        document = read_table(_Document, table, f"The baseline {path} is damaged")
    except SettingsError as error:
        raise DamagedBaselineError(error.message, error.hint or _RESTORE) from error
    declared = {platform.name for platform in document.configs}
    items: list[_StoredEntry | _StoredException] = [*document.findings, *document.exceptions]
    # A mistyped config would leave its entry unused, and never stale.
    if unknown := {config for item in items for config in item.configs or ("",)} - declared:
        name = min(unknown)
        raise DamagedBaselineError(
            f"The baseline {path} is damaged: an entry's config '{name}' is not in its 'configs'.",
            _RESTORE,
        )
    entries = []
    for stored in document.findings:
        fields = asdict(stored)
        entries += [Entry(config=config, **fields) for config in fields.pop("configs")]
    exceptions = defaultdict(set)
    for exception in document.exceptions:
        for config in exception.configs:
            exceptions[config].add(exception.path)
    return Baseline(
        configs=document.configs,
        entries=tuple(sorted(set(entries))),
        exceptions={config: frozenset(paths) for config, paths in exceptions.items()},
    )


def format_baseline(baseline: Baseline) -> str:
    findings: dict[_StoredEntry, list[str]] = defaultdict(list)
    for fields in map(asdict, sorted(baseline.entries)):
        config = fields.pop("config")
        findings[_StoredEntry(configs=(), **fields)].append(config)
    stored = (asdict(entry) | {"configs": configs} for entry, configs in findings.items())
    exceptions = defaultdict(list)
    for config, paths in sorted(baseline.exceptions.items()):
        for path in paths:
            exceptions[path].append(config)
    sections = {
        "version": str(VERSION),
        "configs": _lines(map(asdict, sorted(baseline.configs))),
        "findings": _lines({k: v for k, v in fields.items() if v} for fields in stored),
        "exceptions": _lines({"path": p, "configs": c} for p, c in sorted(exceptions.items())),
    }
    return "{\n" + ",\n".join(f'  "{name}": {text}' for name, text in sections.items()) + "\n}\n"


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
