"""What the renderers take from the rules' pages, and from the run."""

from dataclasses import replace

from sample_reports import LEAK, report_of

from headerlint.output import render
from headerlint.output.selection import by_importance


def test_backend_leaks_come_first_and_removals_last():
    order = [
        "backend-type",
        "backend-include",
        "backend-in-macro",
        "symbol-in-backend-library",
        "abi-mismatch",
        "not-self-contained",
        "rule-of-a-later-release",
        "export-removed",
        "header-removed",
    ]
    findings = [replace(LEAK, rule=rule) for rule in sorted(order)]
    assert [finding.rule for finding in by_importance(findings)] == order


def test_only_verbose_text_says_which_layers_were_used():
    report = report_of(LEAK, layers="Layers were saved to disk.")
    assert report.layers in render(report, "text", verbose=True)
    assert report.layers not in render(report, "text") + render(report, "json", verbose=True)
