import re
from dataclasses import replace
from io import BytesIO, TextIOWrapper
from pathlib import Path

import pytest
from rich.cells import cell_len
from rich.console import Console
from sample_reports import (
    ARM_ONLY,
    LEAK,
    LIBRARY,
    MACRO,
    diff_report,
    many,
    report_of,
    row,
    vendor_report,
    with_unchecked,
    with_unreadable_library,
)

from headerlint.model.report import Related, Severity, Status
from headerlint.output import render
from headerlint.output.text import print_report

EXPECTED = """\
error[backend-type]: `acme::cuda::Event` is declared only by the cuda backend
  --> acme/trace.h:12:15
   |
12 | std::vector<cuda::Event> events;
   |             ^^^^^^^^^^^
   = note: acme/cuda/event.h:6: declared here
       | struct Event {
   = included via: acme/all.h:3
   = breaks 2 headers: acme/all.h, acme/trace.h
   = help: Put the use under `#ifdef ACME_CUDA`.

error[not-self-contained]: `std::size_t` is used without its header
   --> acme/math/simd.h:104:1
    |
104 | std::size_t lanes();
    | ^^^^^^^^^^^
    = only under aarch64
    = help: Add `#include <cstddef>`.

warning[macro-leak]: `LOG` stays defined
  --> acme/log.h:2
   |
 2 | #define LOG(x) x
   |         ^^^

acme

config   headers  clean  failed  backend  fragment
nocuda         6      2       2        1         1
aarch64        6      1       3        1         1

--verbose adds the reason for 2 headers set aside.
Failed: 2 errors, 1 warning. Fix each, or accept it with --write-baseline FILE.
"""


def on_terminal(report, width=80, encoding="utf-8", colours=None, environ=None):
    stream = TextIOWrapper(BytesIO(), encoding=encoding)
    console = Console(
        file=stream, force_terminal=True, color_system=colours, width=width, _environ=environ or {}
    )
    print_report(report, console)
    return stream.buffer.getvalue().decode(encoding)


def underlined(text):
    """What stands above the carets, by terminal cells."""
    source, carets = re.search(r"^(.*)\n( +\| +\^+)$", text, re.MULTILINE).groups()
    start, end = carets.index("^"), len(carets)
    return "".join(c for i, c in enumerate(source) if start <= cell_len(source[:i]) < end)


def test_a_short_report_shows_everything_with_backend_leaks_first():
    assert render(report_of(MACRO, ARM_ONLY, LEAK), "text") == EXPECTED


def test_the_last_line_is_the_verdict_and_says_what_to_do():
    def verdict(report):
        return render(report, "text").splitlines()[-1]

    assert verdict(report_of()) == "Passed: no findings. Nothing to fix."
    assert verdict(report_of(MACRO)) == (
        "Passed: 1 warning. Nothing must be fixed; `headerlint explain macro-leak` tells more."
    )
    assert verdict(report_of(MACRO, fail_on=Severity.WARNING)) == (
        "Failed: 1 warning. Fix it, or accept it with --write-baseline FILE."
    )
    assert verdict(with_unchecked(report_of(LEAK))) == (
        "Incomplete: 1 header could not be checked; 1 error. "
        "Supply what is missing, as said above, and run again."
    )


def test_a_long_report_is_cut_and_accounts_for_every_finding():
    notes = many(replace(LIBRARY, severity=Severity.NOTE), 50)
    findings = [*many(ARM_ONLY, 300), *many(MACRO, 200), *notes, LIBRARY, *many(LEAK, 30)]
    text = render(report_of(*findings), "text")
    named = len(re.findall(r"acme/gen/\S+\.h|lib/libacme\.so", text))
    assert text.startswith("error[backend-type]")
    assert "error[library-undefined-symbol]" in text
    assert len(text.splitlines()) < 400
    assert f"--verbose adds {len(findings) - named} more findings" in text
    assert render(report_of(*findings), "text", verbose=True).count("--> ") == len(findings)


def test_the_text_counts_the_findings_that_the_verdict_does():
    joined = replace(ARM_ONLY, members=("std::size_t", "std::byte"))
    text = render(report_of(joined, replace(ARM_ONLY, subject="std::string", line=120)), "text")
    assert re.findall(r"--> \S+?:(\d+)", text) == ["104", "120"]
    assert "= covers: `std::size_t`, `std::byte`\n" in text
    assert text.splitlines()[-1].startswith("Failed: 2 errors. ")


def test_one_header_does_not_take_all_the_room():
    crowd = [replace(LEAK, subject=f"Name{n}") for n in range(100)]
    assert render(report_of(*crowd, *many(LEAK, 5)), "text").count("--> acme/gen/") == 5


def test_warnings_never_crowd_out_an_error():
    text = render(report_of(*many(MACRO, 500), *many(ARM_ONLY, 20)), "text")
    assert text.count("error[not-self-contained]: `") == 20


def test_all_that_is_new_since_a_baseline_is_named():
    text = render(report_of(replace(LEAK, baselined=True), *many(ARM_ONLY, 150)), "text")
    assert text.count("acme/gen/") == 150


def test_known_ignored_and_set_aside_wait_for_verbose():
    ignored = replace(MACRO, remarks=("Ignored: ours",))
    report = report_of(replace(LEAK, baselined=True), ignored=(ignored,))
    short, long = render(report, "text"), render(report, "text", verbose=True)
    assert short.endswith(
        "Passed: no new findings; 1 known from the baseline; 1 ignored. Nothing to fix.\n"
    )
    reason = "acme/cuda/event.h: needs cuda_runtime.h (nocuda, aarch64)"
    for part in ("acme/trace.h:12:15", "Ignored: ours", reason):
        assert part in long
        assert part not in short


def test_stale_entries_are_listed():
    text = render(report_of(stale=(replace(MACRO, path="", line=0),)), "text")
    assert "no longer found (1)\n  [macro-leak] `LOG` stays defined\n" in text


def test_a_link_finding_lists_its_first_members():
    text = render(report_of(LIBRARY), "text")
    assert "--> lib/libacme.so\n" in text
    assert "`acme::Store::method2()` and 3 more" in text
    assert "method5" in render(report_of(LIBRARY), "text", verbose=True)


def test_a_class_does_not_list_its_members_twice():
    related = tuple(Related("acme/store.h", line, "here too") for line in range(1, 6))
    report = report_of(replace(LIBRARY, related=related))
    assert "store.h:1: here too\n   = note: and 4 more related places" in render(report, "text")
    assert render(report, "text", verbose=True).count("here too") == 5


def test_a_lone_member_is_not_said_twice():
    assert "covers" not in render(report_of(replace(LIBRARY, members=("acme::Store",))), "text")
    assert "covers: `f(int)`" in render(report_of(replace(LIBRARY, members=("f(int)",))), "text")


def test_a_diff_has_new_removed_and_fixed():
    text = render(diff_report(), "text")
    parts = ["New (1)", "acme/trace.h:12", "Removed (1)", "  acme/old.h: no longer installed"]
    parts += ["Fixed (1)", "acme/math/simd.h:104", "acme-1 -> acme", "1 fixed."]
    assert sorted(parts, key=text.index) == parts


def test_a_vendor_sees_their_own_lines_and_releases_by_configs():
    text = render(vendor_report(), "text")
    assert "= only in 2.0 under aarch64\n   = used at: ops/add.cpp:7, ops/mul.cpp:9\n" in text
    assert "\n1.0      includes ok  includes ok\n2.0      ok           1 error\n" in text


def test_a_release_that_was_not_fully_checked_is_not_ok():
    lost = row("acme/bomb.h", Status.UNCHECKED, reason="crashed", release="1.0")
    report = vendor_report()
    text = render(replace(report, headers=(*report.headers, lost)), "text")
    assert "1.0      incomplete  includes ok\n" in text
    assert " ok" not in render(with_unreadable_library(report), "text")


@pytest.mark.parametrize("encoding", ["utf-8", "ascii", "cp1252"])
@pytest.mark.parametrize(
    "before", ["\t\t", "/* 漢字 é */\t", "/* \udce9\x1b */ ", "x" * 5000 + " "]
)
def test_the_carets_stand_under_the_token(before, encoding):
    column = len(before.encode(errors="surrogateescape")) + 1
    finding = replace(LEAK, source=f"{before}cuda::Event {'y' * 300};", column=column)
    assert underlined(on_terminal(report_of(finding), encoding=encoding)) == "cuda::Event"


def test_a_qualified_name_is_underlined_whole():
    finding = replace(LEAK, source="const acme::cuda::Event* e;", column=13)
    assert underlined(render(report_of(finding), "text")) == "acme::cuda::Event"


def test_a_narrow_terminal_wraps_prose_and_cuts_no_path_or_figure():
    path = "acme/a/folder/that/is/longer/than/the/window/trace.h"
    lines = on_terminal(report_of(replace(LEAK, path=path)), width=40).splitlines()
    assert [line for line in lines if len(line) > 40] == [f"  --> {path}:12:15"]
    assert ["failed", "2", "3"] in [line.split() for line in lines]


def test_no_color_is_honoured():
    colour = re.compile(r"\x1b\[(?:\d+;)*3\dm")
    assert colour.search(on_terminal(report_of(LEAK), colours="standard"))
    plain = on_terminal(report_of(LEAK), colours="standard", environ={"NO_COLOR": "1"})
    assert not colour.search(plain)


def test_a_file_has_no_colour_whatever_the_environment(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("COLUMNS", "30")
    assert render(report_of(MACRO, ARM_ONLY, LEAK), "text") == EXPECTED


def test_a_place_opens_from_the_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = report_of(LEAK, on_disk={LEAK.path: tmp_path / "include" / LEAK.path})
    assert "--> include/acme/trace.h:12:15\n" in render(report, "text")


def test_a_place_elsewhere_is_a_link():
    report = report_of(LEAK, on_disk={LEAK.path: Path("/opt/my sdk") / LEAK.path})
    text = on_terminal(report, colours="standard")
    assert ";file:///opt/my%20sdk/acme/trace.h\x1b\\acme/trace.h:12:15" in text


def test_backends_are_left_out_where_nobody_has_or_asked_for_any(check):
    files = {"a.h": "#pragma once\n"}
    # The target's path holds this test's name.
    assert "ackend" not in render(replace(check(files), target="acme"), "text")
    assert "Backend leaks: none." in render(check(files, configs=["nocuda"]), "text")
