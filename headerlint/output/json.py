"""The JSON report: how it is written, and how a saved one is read back."""

import json
import os
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import msgspec

from headerlint.catalog.rules import revised
from headerlint.errors import SettingsError
from headerlint.model.report import ApiChange, Finding, HeaderRow, Related, Report
from headerlint.output.escape import inert_json, well_formed
from headerlint.output.wording import verdict

SCHEMA_VERSION = 1
SCHEMA_PATH = Path(__file__).with_name("report.schema.json")

_LONGEST_SOURCE = 4000
"""Characters. A generated header may be one line of megabytes."""
_WRITE_AGAIN = "Write it again with `headerlint TARGET --format json --output FILE`."
_FIRST_RELEASE: dict[str, object] = {"written_by": "0.1.0", "revisions": {}}
_NEVER_STORED: dict[str, object] = {"timings": {}, "layers": "", "on_disk": {}, "source_map": {}}


def render_json(report: Report) -> str:
    """The whole report. Each header's row takes one line, so that grep and diff work on it."""
    fields = {
        "schema_version": json.dumps(SCHEMA_VERSION),
        "written_by": json.dumps(report.written_by),
        "complete": json.dumps(report.complete),
        "verdict": json.dumps(well_formed(verdict(report))),
        "command": json.dumps(report.command),
        # A folder is named by its path, and a report must not change when its tree moves.
        "target": json.dumps("" if report.on_disk else report.target),
        "previous": json.dumps(report.previous),
        "version": json.dumps(report.version),
        "bump": json.dumps(report.bump),
        "allowed": json.dumps(report.allowed),
        "releases": json.dumps(report.releases),
        "partial": json.dumps(report.partial),
        "only": json.dumps(report.only),
        "quick": json.dumps(report.quick),
        "fail_on": json.dumps(report.fail_on),
        "rules": json.dumps(report.rules),
        "revisions": json.dumps(revised() if report.revisions is None else report.revisions),
        "notices": _array(
            {"message": well_formed(notice.message), "incomplete": notice.incomplete}
            for notice in report.notices
        ),
        "configs": _array(map(asdict, report.configs)),
        "compilers": _array(map(asdict, report.compilers)),
        "modes": _array(map(asdict, report.modes)),
        "offers": _array(map(asdict, report.offers)),
        "coverage": json.dumps(report.coverage and asdict(report.coverage)),
        "surface": _array(
            asdict(row) | {"reason": well_formed(row.reason)} for row in report.surface
        ),
        "headers": _array(map(_header, report.headers)),
        "findings": _array(map(_finding, report.findings), indent=2),
        "added": _array(map(_change, report.added)),
        "fixed": _array(map(_finding, report.fixed), indent=2),
        "unchanged": _array(map(_finding, report.unchanged), indent=2),
        "ignored": _array(map(_finding, report.ignored), indent=2),
        "stale": _array(map(_finding, report.stale), indent=2),
    }
    if report.api is not None:
        fields["api"] = json.dumps(report.api, separators=(",", ":"))
    body = ",\n".join(f'  "{name}": {value}' for name, value in fields.items())
    return inert_json(f"{{\n{body}\n}}\n")


def read_report(path: str | os.PathLike[str]) -> Report:
    """A report saved by this or any earlier release."""
    path = Path(path)
    document = _load(path)
    try:
        name = {"target": document.get("target") or path.name}
        report = msgspec.convert(_FIRST_RELEASE | document | name | _NEVER_STORED, Report)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise SettingsError(f"The report {path} is damaged: {error}.", _WRITE_AGAIN) from error
    if contradiction := _contradiction(report, document.get("complete")):
        raise SettingsError(f"The report {path} is damaged: {contradiction}.", _WRITE_AGAIN)
    return report


def _contradiction(report: Report, complete: object) -> str | None:
    if complete is not report.complete:
        return "`complete` does not agree with its headers"
    if strays := {row.config for row in report.headers} - {c.name for c in report.configs}:
        return f"a header has the config '{min(strays)}', which `configs` lacks"
    return None


def _load(path: Path) -> dict[str, Any]:
    try:
        # From bytes, the decoder also takes a byte-order mark and the UTF-16 of PowerShell's `>`.
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise SettingsError(f"Cannot read the report {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"The report {path} is not JSON: {error}.", _WRITE_AGAIN) from error
    version = document.get("schema_version") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise SettingsError(
            f"{path} is not a headerlint report: it has no valid `schema_version`.", _WRITE_AGAIN
        )
    if version > SCHEMA_VERSION:
        raise SettingsError(
            f"The report {path} is from a newer headerlint: it has schema version {version}, "
            f"and this release reads up to {SCHEMA_VERSION}.",
            "Upgrade headerlint.",
        )
    return dict(document)


def _array(items: Iterable[object], indent: int | None = None) -> str:
    body = ",\n".join(json.dumps(item, indent=indent) for item in items)
    return "[\n    " + body.replace("\n", "\n    ") + "\n  ]" if body else "[]"


def _header(row: HeaderRow) -> dict[str, object]:
    fields: dict[str, object] = {
        "path": row.path,
        "config": row.config,
        "status": row.status,
        "compiles": row.compiles,
    }
    if row.reason is not None:
        fields["reason"] = well_formed(row.reason)
    if row.language != "c++":
        fields["language"] = row.language
    if not row.checked:
        fields["checked"] = False
    if row.release:
        fields["release"] = row.release
    return fields


def _finding(finding: Finding) -> dict[str, object]:
    """Turns a finding into JSON values.

    Paths and subjects keep their undecodable bytes, since they identify the finding.
    """
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "excuse": finding.excuse,
        "path": finding.path,
        "line": finding.line,
        "column": finding.column,
        "subject": finding.subject,
        "backend": finding.backend,
        "message": well_formed(finding.message),
        "help": well_formed(finding.help),
        "remarks": [well_formed(remark) for remark in finding.remarks],
        "source": well_formed(finding.source[:_LONGEST_SOURCE]),
        "configs": finding.configs,
        "releases": finding.releases,
        "compilers": finding.compilers,
        "modes": finding.modes,
        "changes": list(map(_change, finding.changes)),
        "affected": finding.affected,
        "related": [_related(related) for related in finding.related],
        "chain": [asdict(place) for place in finding.chain],
        "members": finding.members,
        "needs": [asdict(need) for need in finding.needs],
        "used_at": [asdict(place) for place in finding.used_at],
        "grouped": finding.grouped,
        "fingerprint": finding.fingerprint,
        "confirmed": finding.confirmed,
        "baselined": finding.baselined,
    }


def _change(change: ApiChange) -> dict[str, str]:
    return {key: well_formed(text) for key, text in asdict(change).items()}


def _related(related: Related) -> dict[str, object]:
    fields = {"path": related.path, "line": related.line, "message": well_formed(related.message)}
    return fields | (
        {"source": well_formed(related.source[:_LONGEST_SOURCE])} if related.source else {}
    )
