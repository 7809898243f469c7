"""One check and its JSON report, for the benchmark: `TARGET OPTIONS_AS_JSON`.

Prints the seconds of each phase, and how many findings no baseline accepts. The option `old` makes
it a `diff`.
"""

import json
import sys
import time
from pathlib import Path

import headerlint
from headerlint.output import render


def main(target: str, options: str) -> None:
    start = time.perf_counter()
    given = json.loads(options)
    if old := given.pop("old", None):
        report = headerlint.diff(Path(old), Path(target), headerlint.Settings(), **given)
    else:
        report = headerlint.check(Path(target), headerlint.Settings(), **given)
    render(report, "json")
    rest = time.perf_counter() - start - sum(report.timings.values())
    if not report.complete:
        sys.exit("The run was incomplete.")
    new = sum(not finding.baselined for finding in report.findings)
    print(json.dumps([report.timings | {"judge and report": rest}, new]))


if __name__ == "__main__":
    main(*sys.argv[1:])
