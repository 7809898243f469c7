"""The summary that a release is decided on, and what the verdict line admits."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from sample_reports import ARM_ONLY, CHANGE, LEAK, LIBRARY, MACRO, SURFACE, many, report_of, row

from headerlint import read_report, render
from headerlint.catalog.rules import load_rules
from headerlint.model.report import Command, CompilerRow, Severity, Status
from headerlint.output import FORMATS

RULES = tuple(load_rules())


def words(report, format="text", **options):
    return " ".join(render(report, format, **options).split())


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_entry_points_and_leaks_are_answered(format):
    text = words(report_of(LEAK, surface=SURFACE, rules=RULES), format).replace("**", "")
    broken = text.index("Entry points: `acme/all.h` FAILS under nocuda, aarch64.")
    assert broken < text.index("`acme/log.h` compiles under nocuda, aarch64.")
    assert "`acme/math/simd.h` FAILS under aarch64, and compiles under nocuda." in text
    assert "Backend leaks: 1 (cuda 1), breaking 2 headers." in text


def test_no_leak_is_claimed_only_if_the_rules_ran():
    assert "Backend leaks: none." in words(report_of(rules=RULES))
    assert "Backend leaks" not in words(report_of(rules=("macro-leak",)))
    assert "headers; none new." in words(report_of(replace(LEAK, baselined=True), rules=RULES))


@pytest.mark.parametrize(
    "left_out",
    [
        row("b.h", Status.UNCHECKED),
        replace(row("b.h", Status.EXCLUDED), compiles=None),
        replace(row("b.h", Status.FRAGMENT), checked=False),
        replace(row("b.h", Status.FAILED), checked=False),
    ],
    ids=lambda each: each.status,
)
def test_no_leak_is_claimed_only_for_checked_headers(left_out):
    report = report_of(headers=(row("a.h", Status.CLEAN), left_out), rules=RULES)
    assert "Backend leaks: none in the headers that were checked." in words(report)


def test_headers_compiled_as_c_are_named():
    report = report_of(headers=(replace(row("acme/c.h", Status.CLEAN), language="c"),))
    assert "Compiled as C: `acme/c.h`." in words(report)


def test_a_generators_fault_takes_one_row():
    ops = tuple(f"acme/gen/ops/op{n}.h" for n in range(300))
    fault = replace(ARM_ONLY, path=ops[0], affected=ops, configs=("nocuda",))
    others = [replace(LIBRARY, path=f"acme/io/{n}.h") for n in range(9)]
    rows = tuple(row(path, Status.FAILED) for path in ops)
    text = words(report_of(fault, *others, headers=rows))
    assert "main cause acme/gen/ops/ 300 1 std::size_t (300) acme/io/ 0 9 config" in text


def test_what_lacks_a_thousand_files_is_shown_in_full():
    small = replace(ARM_ONLY, rule="unshipped-include", needs=(), affected=("a.h", "b.h"))
    large = replace(small, path="acme/z.h", affected=(), members=tuple(map(str, range(1000))))
    text = render(report_of(*many(ARM_ONLY, 50), *many(small, 50), large), "text")
    assert text.splitlines()[1].strip().startswith("--> acme/z.h")


def test_writing_a_baseline_shows_what_was_accepted():
    known = [replace(finding, baselined=True) for finding in (LEAK, MACRO)]
    text = words(report_of(*known, wrote_baseline=True))
    assert "accepted errors warnings notes breaks backend-type 1 0 0 2 macro-leak 0 1 0 0" in text
    assert "accepted" not in words(report_of(*known))


@pytest.mark.parametrize("format", [each for each in FORMATS if each != "gcc"])
def test_every_format_with_a_verdict_says_what_the_run_left_out(format):
    rows = (
        row("a.h", Status.CLEAN),
        replace(row("b.h", Status.EXCLUDED, reason="excluded"), compiles=None),
    )
    report = report_of(headers=rows, partial=True, quick=True, rules=("compile-error",))
    assert (
        "no findings; partial run of 1 header; 1 header set aside and not checked; quick run; "
        "link rules did not run" in words(report, format)
    )
    assert "did not run" not in words(report_of(rules=RULES), format)


def test_compilers_stand_beside_configs():
    only_gcc = replace(MACRO, rule="compile-error", compilers=("g++ 15",), configs=("nocuda",))
    gcc = CompilerRow(name="g++ 15", config="nocuda", checked=2, failed=("acme/log.h",))
    text = words(report_of(only_gcc, compilers=(gcc,), surface=SURFACE))
    assert "only under nocuda with g++ 15" in text
    assert "nocuda with g++ 15 2 1 1 0 0" in text
    assert "`acme/log.h` FAILS under nocuda with g++ 15, and compiles" in text


def test_verbose_gives_each_role_its_reason():
    assert "acme/ops-inl.h: only log.h includes it" in words(
        report_of(surface=SURFACE), verbose=True
    )


def test_a_diff_in_markdown_lists_every_change_as_release_notes():
    text = render(report_of(*many(CHANGE, 300), command=Command.DIFF), "markdown")
    assert text.count("  ```diff\n  - int add(int a)\n  + int add(int a, int b)\n  ```") == 300
    assert "\n## Breaking changes to the C++ API\n" in text


def test_annotations_land_on_the_repositorys_files():
    file = Path("include/acme/trace.h")
    report = report_of(LEAK, on_disk={LEAK.path: file.absolute()})
    assert f"file={file},line=12" in render(report, "github")
    assert f'"uri": "{file}"' in render(report, "sarif")
    Path("acme").mkdir()
    Path(LEAK.path).touch()
    assert "file=acme/trace.h,line=12" in render(report, "github")


def sarif(report):
    return json.loads(render(report, "sarif"))["runs"][0]


def test_each_wheel_of_a_release_has_its_own_sarif_category():
    names = (
        "a-1.0-cp311-cp311-win_amd64",
        "a-1.1-cp311-cp311-win_amd64",
        "a-1.1-cp312-cp312-win_amd64",
    )
    old, new, other = (sarif(report_of(target=f"{n}.whl"))["automationDetails"] for n in names)
    assert old == new != other


def test_known_findings_open_no_alert():
    report = report_of(LEAK, replace(MACRO, baselined=True), ignored=(ARM_ONLY,))
    assert [result["ruleId"] for result in sarif(report)["results"]] == [LEAK.rule]


def test_a_huge_line_makes_no_huge_report():
    finding = replace(LEAK, severity=Severity.NOTE, source="x" * 4_000_000)
    Path("report.json").write_text(render(report_of(finding), "json"))
    assert len(read_report("report.json").findings[0].source) == 4000
