"""A release manager's first questions: what works, what leaks, and where the faults lie."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from headerlint.catalog.rules import Trait, has_trait, load_rules
from headerlint.model.report import Command, Coverage, Finding, Report, Role, Severity, Status
from headerlint.model.wording import count, listing
from headerlint.output.tables import Row, Table, columns, has_backends
from headerlint.output.wording import compares_api, set_aside, unchecked

_NAMED = 4
_GAINS = 3
_FOLDERS = 7
_FEWEST_WORTH_A_TABLE = 20
_SHARE_OF_A_SUBFOLDER = 0.8
"""A subfolder with this share of its parent's trouble is named in the parent's place."""


def answer(report: Report) -> list[tuple[str, str]]:
    """Answers the first questions in labelled sentences. A vendor has a table instead."""
    if report.command is Command.VENDOR:
        return []
    is_compared = report.command is Command.DIFF and compares_api(report)
    lines = [("API", _api(report))] if is_compared else []
    lines += [("Entry points", text) for text in _entry_points(report)]
    if has_backends(report) and any(has_trait(r, Trait.BACKEND_LEAK) for r in report.rules):
        lines.append(("Backend leaks", _leaks(report)))
    if as_c := sorted({row.path for row in report.headers if row.language == "c"}):
        lines.append(("Compiled as C", f"{_quoted(as_c)}."))
    if modes := list(_modes(report)):
        lines.append(("Also compiled", f"{'; '.join(modes)}."))
    if (coverage := report.coverage) and coverage.compiled < coverage.lines:
        lines.append(("Lines compiled", _coverage(coverage)))
    return lines


def _api(report: Report) -> str:
    """Counts the names that a release removes, changes, deprecates and adds."""
    rules = load_rules()
    names: Counter[str] = Counter()
    for finding in report.findings:
        if has_trait(finding.rule, Trait.ABOUT_API):
            names[rules[finding.rule].heading.lower()] += len(finding.members) or 1
    names["added"] = len({each.name for each in report.added})
    parts = [f"{number:,} {what}" for what, number in names.items() if number]
    if parts:
        return f"{', '.join(parts)}."
    # The declarations of a header that fails are not compared.
    is_whole = all(row.compiles is not False for row in report.headers)
    where = "" if is_whole else " in the headers that compile"
    return f"no public name was added, removed or changed{where}."


def _modes(report: Report) -> Iterator[str]:
    for name in dict.fromkeys(row.name for row in report.modes if row.checked):
        most = max(row.checked for row in report.modes if row.name == name)
        yield f"{count(most, 'header')} as {name}"


def _coverage(coverage: Coverage) -> str:
    def share(lines: int) -> str:
        return f"{lines * 1000 // coverage.lines / 10:g}%"

    text = f"{share(coverage.compiled)} of those in the headers that compile."
    gains = [
        f"{name} ({count(lines, 'line')})" for name, lines in list(coverage.gains.items())[:_GAINS]
    ]
    return f"{text} `--config` would add most with {listing(gains)}." if gains else text


def _quoted(paths: Sequence[str]) -> str:
    return listing([f"`{path}`" for path in paths], _NAMED)


def _entry_points(report: Report) -> Iterator[str]:
    """Yields a sentence for the entry points that fare alike, the broken ones first."""
    paths = [row.path for row in report.surface if row.role is Role.ENTRY_POINT]
    table = columns(report)
    alike = defaultdict(list)
    for path in sorted(paths, key=lambda path: (path.count("/"), len(path), path)):
        statuses = [(c.name, c.rows[path].status) for c in table if path in c.rows]
        alike[tuple(statuses)].append(path)
    for key in sorted(alike, key=lambda key: all(status is Status.CLEAN for _, status in key)):
        one = len(alike[key]) == 1
        verbs = {
            Status.FAILED: "FAILS" if one else "FAIL",
            Status.CLEAN: "compiles" if one else "compile",
        }
        under = defaultdict(list)
        for name, status in sorted(key, key=lambda pair: pair[1] is Status.CLEAN):
            under[verbs.get(status, f"{'is' if one else 'are'} not checked ({status})")].append(
                name
            )
        results = [f"{verb} under {', '.join(names)}" for verb, names in under.items()]
        yield f"{_quoted(alike[key])} {', and '.join(results)}."


def _leaks(report: Report) -> str:
    leaks = [
        finding
        for finding in (*report.findings, *report.unchanged)
        if has_trait(finding.rule, Trait.BACKEND_LEAK)
    ]
    if not leaks:
        left_out = unchecked(report) or set_aside(report)
        return "none in the headers that were checked." if left_out else "none."
    by_backend = Counter(finding.backend or "other" for finding in leaks).most_common()
    text = f"{len(leaks):,} ({', '.join(f'{name} {n:,}' for name, n in by_backend)})"
    if broken := {path for finding in leaks for path in finding.affected}:
        text += f", breaking {count(len(broken), 'header')}"
    if notes := sum(finding.severity is Severity.NOTE for finding in leaks):
        text += f"; {count(notes, 'is only a note', 'are only notes')}"
    old = sum(finding.baselined or finding in report.unchanged for finding in leaks)
    return f"{text}; {len(leaks) - old or 'none'} new." if old else f"{text}."


def folder_table(report: Report) -> Table:
    """Where the errors outside the baseline lie, so that one generator's fault takes one row."""
    errors = [f for f in report.findings if f.severity is Severity.ERROR and not f.baselined]
    failed = {row.path for row in report.headers if row.status is Status.FAILED}
    if report.command is not Command.CHECK or any(f.baselined for f in report.findings):
        failed &= {path for finding in errors for path in finding.affected}
    names = ("folder", "failed headers", "errors", "main cause")
    if not errors or len(failed) + len(errors) < _FEWEST_WORTH_A_TABLE:
        return Table(names, ())
    # Failed headers and errors weigh the same in all, or thousands of the one would hide the other.
    weights: Counter[str] = Counter()
    for paths in (failed, [finding.path for finding in errors]):
        for path in paths:
            weights[path] += 1_000_000 // len(paths)
    folders = _heaviest_folders(weights)
    rows: list[Row] = []
    for folder in folders:
        headers = {path for path in failed if _folder_of(path, folders) == folder}
        own = sum(_folder_of(finding.path, folders) == folder for finding in errors)
        is_rest = any(other != folder and other.startswith(folder) for other in folders)
        name = f"rest of {folder}" if is_rest and folder else folder or "elsewhere"
        if headers or own:
            rows.append((name, len(headers), own, _main_cause(headers, errors)))
    rows.sort(key=lambda row: (row[0] == "elsewhere", -int(row[1]), -int(row[2])))
    return Table(names, tuple(rows) if len(rows) > 1 else ())


def _folder_of(path: str, folders: Sequence[str]) -> str:
    return max((folder for folder in folders if path.startswith(folder)), key=len)


def _heaviest_folders(weights: Counter[str]) -> list[str]:
    """Picks the folders to list, by splitting the heaviest off the tree again and again."""
    chosen = [""]
    while len(chosen) < _FOLDERS:
        below: Counter[str] = Counter()
        for path, weight in weights.items():
            start = len(_folder_of(path, chosen))
            for end in (i + 1 for i, character in enumerate(path) if character == "/"):
                below[path[:end]] += weight * (end > start)
        if not +below:
            break
        top, most = max(sorted(below.items()), key=lambda pair: pair[1])
        inside = (
            f for f in below if f.startswith(top) and below[f] >= most * _SHARE_OF_A_SUBFOLDER
        )
        chosen.append(max(inside, key=len))
    return chosen


def _main_cause(headers: set[str], errors: Sequence[Finding]) -> str:
    cause = max(errors, key=lambda finding: len(headers.intersection(finding.affected)))
    share = len(headers.intersection(cause.affected))
    if share < 2 or share * 3 < len(headers):
        return ""
    return f"{cause.subject or cause.rule} ({share:,})"
