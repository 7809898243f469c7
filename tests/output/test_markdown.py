from dataclasses import replace

from markdown_it import MarkdownIt
from sample_reports import LEAK, MACRO, diff_report, many, report_of, vendor_report

from headerlint.output import render


def as_html(report):
    return MarkdownIt().enable("table").render(render(report, "markdown"))


def test_the_verdict_and_the_table_come_before_the_findings():
    page = as_html(report_of(LEAK))
    parts = [
        "<strong>Failed</strong>: 1 error.",
        "<table>",
        "<code>acme/trace.h:12:15</code>",
        "<pre>std::vector&lt;<b>cuda::Event</b>&gt; events;</pre>",
        "Put the use under <code>#ifdef ACME_CUDA</code>.",
    ]
    assert sorted(parts, key=page.index) == parts


def test_nobody_is_mentioned_and_nothing_is_linked():
    page = as_html(report_of(replace(MACRO, message="ask @team, see https://a.example or a::b::c")))
    assert (
        "ask <code>@team</code>, see <code>https://a.example</code> or <code>a::b::c</code>" in page
    )


def test_a_diff_lists_what_was_removed_and_fixed():
    document = render(diff_report(), "markdown")
    assert "- `acme/old.h`: no longer installed\n" in document
    assert "### Fixed (1)\n\n- `not-self-contained` `acme/math/simd.h:104:1`" in document


def test_a_vendor_gets_releases_by_configs():
    assert "| 2.0 | ok | 1 error |" in render(vendor_report(), "markdown")


def test_it_fits_a_step_summary_and_says_that_it_was_cut():
    report = report_of(*many(replace(LEAK, help=f"`{'é' * 5000}`"), 120))
    document = render(report, "markdown", verbose=True)
    assert 900_000 < len(document.encode()) <= 1024 * 1024
    assert "The rest is cut" in document.splitlines()[-1]
    assert "The rest is cut" not in render(report, "markdown")
