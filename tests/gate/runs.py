"""Reports as a run would give them, made without a compiler."""

from collections.abc import Iterable

from headerlint.gate.scope import RunScope
from headerlint.model.report import ConfigRow, Finding, HeaderRow, Report, Severity, Status

RULES = ("not-self-contained", "symbol-not-exported", "macro-leak", "needed-library-missing")


def fault(path: str, subject: str = "acme::Key", *also: str, **fields) -> Finding:
    """A finding that breaks the header that it stands in, and `also`."""
    defaults = {
        "rule": "not-self-contained",
        "severity": Severity.ERROR,
        "line": 3,
        "message": f"`{subject}` is not declared.",
        "configs": ("nocuda",),
        "affected": tuple(sorted((path, *also))),
    }
    return Finding(path=path, subject=subject, **defaults | fields)


def family(*paths: str, subject: str = "acme::Key") -> Finding:
    return fault(paths[0], subject, *paths[1:], grouped=True)


def unexported(subject: str, *members: str) -> Finding:
    grouped = len(members) > 1
    fields = {"rule": "symbol-not-exported", "affected": (), "members": members}
    return fault("api.h", subject, grouped=grouped, **fields)


def run(
    *findings: Finding,
    clean: Iterable[str] = (),
    unselected: Iterable[str] = (),
    configs: tuple[str, ...] = ("nocuda",),
    stdlib: str = "libstdc++",
    rules: tuple[str, ...] = RULES,
    generated: str = "",
    **fields,
) -> RunScope:
    """`generated` is how the paths of generated headers start. By default all are."""
    failing = {(c, header) for f in findings for c in f.configs for header in f.affected}
    rows = tuple(
        HeaderRow(
            path=path,
            config=config,
            status=Status.FAILED if (config, path) in failing else Status.CLEAN,
            compiles=(config, path) not in failing,
        )
        for config in configs
        for path in sorted({*clean, *(header for _, header in failing)})
    )
    report = Report(
        target="acme",
        configs=tuple(
            ConfigRow(name=name, target="x86_64-linux-gnu", arguments=(), stdlib=stdlib)
            for name in configs
        ),
        headers=tuple(rows),
        findings=findings,
        rules=rules,
        partial=bool(unselected),
        only=tuple(sorted({row.path for row in rows})) if unselected else (),
        **fields,
    )
    scope = RunScope(report, unselected)
    scope.is_generated = lambda path: path.startswith(generated)
    return scope
