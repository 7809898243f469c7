from dataclasses import replace

from sample_reports import LEAK, LIBRARY, MACRO, many, report_of, vendor_report, with_unchecked

from headerlint.model.report import SourceMap
from headerlint.output import render


def lines_of(report):
    return render(report, "github").splitlines()


def test_an_annotation_stands_on_the_source_line_and_is_escaped():
    finding = replace(MACRO, path="acme/a,b:c.h", column=9, message="100% sure", help="Undo it.")
    report = report_of(finding, source_map=SourceMap({"": "src"}, line_offset=1))
    assert lines_of(report) == [
        "::warning file=src/acme/a%2Cb%3Ac.h,line=1,col=9,title=headerlint%3A macro-leak"
        "::100%25 sure%0Ahelp: Undo it.",
        "headerlint: Passed: 1 warning.",
    ]


def test_a_whole_file_has_no_line():
    assert lines_of(report_of(LIBRARY))[0].startswith("::error file=lib/libacme.so,title=")


def test_known_findings_are_not_annotated():
    assert lines_of(report_of(replace(LEAK, baselined=True))) == [
        "headerlint: Passed: no new findings; 1 known from the baseline."
    ]


def test_ten_errors_are_all_annotated():
    lines = lines_of(report_of(*many(LEAK, 10)))
    assert sum(line.startswith("::error file=") for line in lines) == 10


def test_what_github_would_drop_is_counted_and_logged():
    lines = lines_of(with_unchecked(report_of(*many(LEAK, 25))))
    errors = [line for line in lines if line.startswith("::error")]
    assert len(errors) == 10
    assert "the run is incomplete" in errors[0]
    assert errors[-1].endswith("::See this step's log for 17 more errors.")
    assert sum("acme/gen/" in line for line in lines) == 25


def test_a_vendors_annotation_stands_in_their_own_sources(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = replace(
        vendor_report(),
        on_disk={"ops/add.cpp": tmp_path / "plugin/ops/add.cpp"},
        source_map=SourceMap({"": "upstream"}, line_offset=1),
    )
    annotation = lines_of(report)[0]
    assert annotation.startswith("::error file=plugin/ops/add.cpp,line=7,title=")
    assert "cause: acme/trace.h:12:15" in annotation
