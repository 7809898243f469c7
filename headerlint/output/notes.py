"""Release notes for a `diff`, in Markdown, for a reader who has never heard of headerlint."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from headerlint.catalog.rules import load_rules
from headerlint.model.report import ApiChange, Finding, Report
from headerlint.model.wording import count, listing
from headerlint.output.escape import visible, without_leading_commands
from headerlint.output.markup import as_code, as_prose
from headerlint.output.wording import declarations, sentences
from headerlint.triage.severity import is_felt

_ORDER = ("Removed", "Changed", "Deprecated")
_MEMBERS_NAMED = 12


def render_notes(report: Report) -> str:
    blocks = [*change_blocks(report.findings), *_added(report.added)]
    if not report.complete:
        blocks.append("This list may be incomplete.")
    text = "\n\n".join(map(without_leading_commands, blocks)) or "The C and C++ API is unchanged."
    return f"{text}\n"


def change_blocks(findings: Sequence[Finding]) -> Iterator[str]:
    """Yields a heading for each kind of change, and under it the changes by file."""
    rules = load_rules()
    by_heading: dict[str, list[Finding]] = {heading: [] for heading in _ORDER}
    for finding in sorted(findings, key=lambda f: (f.path, f.line, f.message)):
        rule = rules.get(finding.rule)
        if rule and rule.heading and is_felt(finding):
            by_heading.setdefault(rule.heading, []).append(finding)
    for heading, listed in by_heading.items():
        yield from [f"### {heading}"] * bool(listed)
        for path, group in groupby(listed, attrgetter("path")):
            yield from (_change(finding, path) for finding in group)


def _change(finding: Finding, path: str) -> str:
    message = as_prose(sentences(finding.message[:1].upper() + finding.message[1:]))
    lines = [f"- {as_code(path)}: {message}" if path else f"- {message}"]
    if finding.changes:
        lines += [f"  - {as_prose(remark)}" for remark in finding.remarks if "`" in remark]
    elif finding.members:
        names = listing([f"`{name}`" for name in finding.members], _MEMBERS_NAMED)
        lines.append(f"  - {as_prose(names)}")
    signs = {"was": "-", "now": "+"}
    # Each line starts with a sign, so no declaration can close the fence.
    code = [f"  {signs[label]} {visible(text)}" for label, text in declarations(finding, True)]
    return "\n".join([*lines, *(["  ```diff", *code, "  ```"] if code else [])])


def _added(added: Sequence[ApiChange]) -> Iterator[str]:
    by_scope: dict[str, dict[str, None]] = {}
    for each in sorted(added, key=attrgetter("name")):
        scope, _, name = each.name.rpartition("::")
        by_scope.setdefault(scope, {})[name] = None
    if by_scope:
        yield f"### Added ({count(sum(map(len, by_scope.values())), 'name')})"
        yield "\n".join(
            f"- {f'In {as_code(scope)}: ' if scope else ''}{', '.join(map(as_code, names))}"
            for scope, names in by_scope.items()
        )
