"""Release 0.2.0 made a family of any four siblings with a fault of hygiene, and never of three.

It wrote `families-0.2.0.json` for the tree below.
"""

from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("shared_cache")

BASELINE = Path(__file__).with_name("families-0.2.0.json")
PLAIN = ("alpha", "beta", "delta", "gamma")
OPS = [f"ops/{name}_op.h" for name in ("add", "mul", "sub")]
ACME = "#pragma once\nnamespace acme {}\nusing namespace acme;\n"
CALC = "#pragma once\nnamespace calc {}\nusing namespace calc;\n"
CHECK = "#pragma once\n#define CHECK(x) x\n"
VARIANT = "#define CHECK_EQ(x) x\n"
FILES = {
    **{f"lib/{name}.h": ACME for name in PLAIN},
    **{f"logs/{name}.h": CHECK for name in PLAIN},
    "logs/gamma.h": CHECK + VARIANT,
    **dict.fromkeys(OPS, CALC),
}
GATE = {"baseline": BASELINE, "stdlib": "libc++", "fail_on": "warning"}


def test_its_baseline_covers_the_findings_that_were_split_and_those_that_were_joined(check):
    report = check(FILES, **GATE)
    assert [(f.path, f.affected) for f in report.findings] == [
        *((f"{folder}/{name}.h", ()) for folder in ("lib", "logs") for name in PLAIN),
        (OPS[0], tuple(OPS)),
    ]
    assert (report.exit_code, report.stale) == (0, ())


def test_its_baseline_covers_no_new_fault(check):
    report = check({**FILES, "ops/div_op.h": CALC, "logs/alpha.h": CHECK + VARIANT}, **GATE)
    assert [(f.subject, f.remarks) for f in report.failing] == [
        ("CHECK", ("Known in part. New: `CHECK_EQ`.",)),
        ("calc", ("Known in part. New: `ops/div_op.h`.",)),
    ]


def test_a_comment_still_ignores_its_own_line_of_a_family(check):
    ignored = CALC.replace("calc;", "calc;  // headerlint: ignore[using-namespace]")
    report = check({OPS[0]: CALC, OPS[1]: ignored, OPS[2]: ignored})
    assert [finding.affected for finding in report.findings] == [(OPS[0],)]
