"""Asks a real compiler about a seeded sample of the source-level findings of a `diff`.

    python -m corpus.api_changes pyarrow-19.0.1 pyarrow-20.0.0

A finding is shown if a small use compiles with the old release and fails with the new one.
"""

import argparse
import random
import re
import subprocess
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from corpus import wheels
from headerlint import Settings, check, diff
from headerlint.checks.api.change import ApiRule, Breaks, Change
from headerlint.checks.api.comparison import Comparison
from headerlint.checks.api.public import PublicChanges
from headerlint.checks.api.reading import saved_api
from headerlint.checks.api.uses import PRELUDE, Use, as_line, uses
from headerlint.context.run import open_source
from headerlint.model.report import Finding, Report

_SOURCE_RULES = (ApiRule.REMOVED, ApiRule.CHANGED)
_LEAST_SHARE = 0.96


@dataclass(frozen=True)
class Trial:
    header: str
    uses: tuple[str, ...]


@dataclass(frozen=True)
class Compiler:
    command: tuple[str, ...]

    def refused(self, headers: Sequence[str], lines: Sequence[str]) -> set[int] | None:
        """The indexes of the lines with an error; None if the errors are none of theirs."""
        # A header that is gone is left out, so that its absence alone proves nothing.
        includes = "".join(f"#if __has_include(<{h}>)\n#include <{h}>\n#endif\n" for h in headers)
        body = "".join(as_line(Use(line, ""), index) for index, line in enumerate(lines))
        source = f'{includes}{PRELUDE}#line 1 "uses"\n{body}'
        done = subprocess.run(
            self.command, input=source, capture_output=True, text=True, check=False
        )
        found = {int(line) - 1 for line in re.findall(r"^uses:(\d+):", done.stderr, re.MULTILINE)}
        return found if found or not done.returncode else None


def proofs(trials: Mapping[Finding, Trial], old: Compiler, new: Compiler) -> dict[Finding, str]:
    """One translation unit holds the uses of all the trials."""
    headers = sorted({trial.header for trial in trials.values()})
    tried = [(finding, use) for finding, trial in trials.items() for use in trial.uses]
    while (refused := old.refused(headers, [use for _, use in tried])) != set():
        if refused is None:
            return {}
        tried = [each for index, each in enumerate(tried) if index not in refused]
    if new.refused(headers, []) is None:
        return {}
    broken = new.refused(headers, [use for _, use in tried]) or set()
    return dict(tried[index] for index in sorted(broken, reverse=True))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("releases", nargs=2, help="A wheel of the corpus, or a folder.")
    parser.add_argument("--only", action="append", default=[])
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--compiler", default="clang++", help="A clang, for its error limit.")
    options = parser.parse_args()
    folders = [Path(n) if Path(n).is_dir() else wheels.unpacked(n) for n in options.releases]
    settings = Settings(
        configs=("nocuda",), only=tuple(options.only), link=False, jobs=options.jobs
    )
    reports = [check(folder, settings, with_api=True) for folder in folders]
    itself = _source_level(diff(reports[0], folders[0], settings))
    found = _source_level(diff(reports[0], folders[1], settings))
    sample = random.Random(options.seed).sample(found, min(options.count, len(found)))

    comparison = Comparison(*(saved_api(report)["nocuda"] for report in reports))
    shipped = {row.path for row in reports[1].headers}
    changes = list(PublicChanges(comparison, shipped.__contains__, bool, lambda _: False))
    firsts = {finding: _first_change(finding, changes) for finding in sample}
    shown = {f: "by the declarations" for f, c in firsts.items() if c.breaks is Breaks.MEANING}
    trials = {f: _trial(change, comparison) for f, change in firsts.items() if f not in shown}
    old, new = (
        _compiler(options.compiler, *pair, settings) for pair in zip(folders, reports, strict=True)
    )
    shown |= proofs(trials, old, new)
    for header in {trial.header for finding, trial in trials.items() if finding not in shown}:
        left = {f: t for f, t in trials.items() if t.header == header and f not in shown}
        shown |= proofs(left, old, new)

    for finding in sample:
        verdict = "shown" if finding in shown else "NOT SHOWN"
        print(f"{verdict}: {finding.path}: {finding.message}")
        print(f"    {shown.get(finding) or finding.changes[0]}")
    print(f"{len(shown)} of {len(sample)} shown, from {len(found)} findings.")
    print(f"The old release against itself gives {len(itself)}.")
    return int(bool(itself) or not sample or len(shown) < _LEAST_SHARE * len(sample))


def _source_level(report: Report) -> list[Finding]:
    return [finding for finding in report.findings if finding.rule in _SOURCE_RULES]


def _first_change(finding: Finding, changes: Sequence[Change]) -> Change:
    name = finding.changes[0].name
    return next(c for c in changes if c.rule == finding.rule and c.entity.qualified == name)


def _trial(change: Change, comparison: Comparison) -> Trial:
    api, entity = comparison.old.api, change.entity
    owner = comparison.old.class_of(entity.scope) if entity.scope else None
    header = (owner or entity).path
    if header in api.parts:
        ways_in = (
            h for h in api.public if h not in api.parts and header in comparison.old.closure(h)
        )
        header = min(ways_in, key=lambda each: len(comparison.old.closure(each)), default=header)
    return Trial(header, tuple(use.code for use in uses(change, comparison.old)))


def _compiler(program: str, folder: Path, report: Report, settings: Settings) -> Compiler:
    with open_source(folder, settings) as target:
        roots = [f"-I{root}" for root in (*target.roots, sysconfig.get_path("include"))]
    flags = [word for word in report.configs[0].arguments if word.startswith(("-std=", "-D"))]
    return Compiler(
        (
            program,
            *flags,
            *roots,
            "-w",
            "-fsyntax-only",
            "-ferror-limit=0",
            "-fno-spell-checking",
            "-xc++",
            "-",
        )
    )


if __name__ == "__main__":
    sys.exit(main())
