"""A user's program on the public API of 0.2.0. It runs in a copy of this folder."""

from pathlib import Path

import headerlint
from headerlint import Answer, Answers, Finding, HeaderRow, Report, Settings, Severity, Status

settings = Settings(stdlib="libc++", jobs=1)
phases = []
report = headerlint.check(
    "tree/new",
    settings,
    progress=lambda phase, done, total: phases.append(phase),
    configs=["nocuda"],
    only=["acme/event.h", "acme/api.h"],
    link=False,
    cache=False,
)
assert isinstance(report, Report) and phases
assert (report.complete, report.exit_code) == (True, 1)
assert [config.name for config in report.configs] == ["nocuda"]
assert not any(notice.incomplete for notice in report.notices)

[finding] = report.failing
assert isinstance(finding, Finding) and finding in report.findings
assert (finding.rule, finding.severity) == ("backend-type", Severity.ERROR)
assert (finding.path, finding.line, finding.subject) == ("acme/event.h", 3, "cudaEvent_t")
assert all(isinstance(row, HeaderRow) for row in report.headers)
assert [(row.path, row.config, row.status, row.compiles) for row in report.headers] == [
    ("acme/api.h", "nocuda", Status.CLEAN, True),
    ("acme/event.h", "nocuda", Status.FAILED, False),
]

for format in ("text", "json", "sarif", "junit", "github", "gitlab", "markdown", "html"):
    assert "cudaEvent_t" in headerlint.render(report, format, verbose=True)
Path("saved.json").write_text(headerlint.render(report, "json"), encoding="utf-8")
assert headerlint.read_report(Path("saved.json")).findings == report.findings

changes = headerlint.diff("tree/old", "tree/new", settings, only=["acme/tensor.h", "acme/legacy.h"])
assert ("header-removed", "acme/legacy.h") in {(f.rule, f.subject) for f in changes.findings}
assert [f.subject for f in changes.fixed] == ["size_t"]

plugin = headerlint.vendor("tree/plugin", "tree/new", settings, compile=False)
assert "backend-include" in {f.rule for f in plugin.failing}

answers = headerlint.why("acme::Pool::clear", "tree/new", settings)
[answer] = answers.answers
assert isinstance(answers, Answers) and isinstance(answer, Answer) and answers.exit_code == 1
assert not answer.links and answer.declared[0].path == "acme/api.h"

assert headerlint.load_settings(Path("every-key.toml"), jobs=2).jobs == 2

for error_type, target, options in (
    (headerlint.TargetError, "absent", {}),
    (headerlint.SettingsError, "tree/new", {"configs": ["absent"]}),
    (headerlint.ToolchainError, "tree/new", {"libclang": Path("absent.so")}),
):
    try:
        headerlint.check(target, settings, **options)
    except headerlint.HeaderlintError as error:
        assert isinstance(error, error_type) and "absent" in error.message
        assert error.hint is None or isinstance(error.hint, str)
    else:
        raise AssertionError(f"no {error_type.__name__}")
