"""Whatever a checked file holds or is called, it stays text."""

import json
import re
import unicodedata
from collections import Counter
from html.parser import HTMLParser
from io import StringIO
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.console import Console
from sample_reports import report_saying

from headerlint.output import FORMATS, render
from headerlint.output.escape import for_terminal, visible
from headerlint.output.text import print_report

PIECES = [
    *["<script>alert(1)</script>", "</script>", "<!--", "<img src=x>", "]]>", "&amp;", '"', "'"],
    *["::error::x", "::", ":", "##[error]", "##vso[task.complete]", "#", "[", "%0A", ",line=9"],
    *["\n", "\r", "\t", "\0", "\x1b[31m", "\x1b]8;;", "\x7f", "\x9b", "\x85", "\u2028", "\xa0"],
    *["\u202e", "\u2066", "\ufeff", "\uffff", "\udcff", "\ud800", "é", "漢", "😀", "\u0301"],
    *["[bold]", "[/]", "[[nodiscard]]", ":smile:", "\\", "$title", "{0}", " ", "word", "a/b.h"],
    *["`", "```", "|", "*a*", "_a_", "[a](b)", "![a](b)", "~~a~~", "</pre>", "</code>", "# "],
]
hostile = st.lists(st.sampled_from(PIECES) | st.characters(), min_size=1, max_size=5).map("".join)


def for_hostile_text(test):
    for text in ("".join(PIECES), "\n::error::x", "::error::x", "`##`[x]", "a/b.h`x`"):
        test = example(text)(test)
    return settings(max_examples=60, derandomize=True, deadline=None)(given(hostile)(test))


def unseen(document):
    categories = ("Cc", "Cf", "Cs", "Zl", "Zp")
    return {char for char in set(document) - {"\n"} if unicodedata.category(char) in categories}


def commands(log):
    """What GitHub's runner would obey."""
    return re.findall(r"^\s*::([\w-]+)(?: .*?)?::|(##(?:vso)?\[)", log, re.MULTILINE)


class Outline(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags = Counter()
        self.text = ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags[tag, tuple(name for name, _ in attributes)] += 1

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("format", FORMATS)
@for_hostile_text
def test_no_format_commands_a_terminal_or_a_log(format, text):
    document = render(report_saying(text), format, verbose=True)
    harmless = render(report_saying("x"), format, verbose=True)
    assert not unseen(document)
    assert commands(document) == commands(harmless)


@for_hostile_text
def test_no_line_is_added_to_the_text(text):
    lines = render(report_saying(f"x{text}x"), "text", verbose=True).count("\n")
    assert lines == render(report_saying("xxx"), "text", verbose=True).count("\n")


@for_hostile_text
def test_wrapping_starts_no_command(text):
    stream = StringIO()
    narrow = Console(file=stream, force_terminal=True, color_system=None, width=20)
    print_report(report_saying(f"{'x' * 20} {text}"), narrow, verbose=True)
    assert not commands(stream.getvalue())
    assert not unseen(stream.getvalue())


@for_hostile_text
def test_json_keeps_a_path_exactly(text):
    finding = json.loads(render(report_saying(text), "json"))["findings"][0]
    assert finding["path"] == json.loads(json.dumps(text))
    assert finding["source"].encode()


@pytest.mark.parametrize("format", ["sarif", "gitlab"])
@for_hostile_text
def test_json_for_other_tools_holds_no_lone_surrogate(format, text):
    document = json.loads(render(report_saying(text), format))
    assert json.dumps(document, ensure_ascii=False).encode()


@for_hostile_text
def test_junit_gains_no_element(text):
    root, harmless = (
        ElementTree.fromstring(render(report_saying(t), "junit").encode()) for t in (text, "x")
    )
    assert [node.tag for node in root.iter()] == [node.tag for node in harmless.iter()]
    assert root.find(".//error").get("message") == visible(text)


@for_hostile_text
def test_github_gains_no_property(text):
    annotation = render(report_saying(text), "github").split("\n")[1]
    pairs = annotation.split("::")[1].removeprefix("error ").split(",")
    assert [pair.partition("=")[0] for pair in pairs] == ["file", "line", "col", "title"]


@for_hostile_text
def test_markdown_gains_no_markup(text):
    def outline(text):
        document = render(report_saying(text), "markdown", verbose=True)
        return Outline(MarkdownIt().enable(["table", "strikethrough"]).render(document))

    page, harmless = outline(f"x{text}x"), outline("xxx")
    del page.tags["code", ()], harmless.tags["code", ()]
    assert page.tags == harmless.tags
    assert f"headerlint: {visible(f'x{text}x')}" in page.text


@for_hostile_text
def test_html_gains_no_element(text):
    page, harmless = (Outline(render(report_saying(t), "html")) for t in (text, "x"))
    assert page.tags == harmless.tags


def test_rich_markup_is_printed_as_it_is():
    assert "[bold]x[/] [[nodiscard]] :smile:" in render(
        report_saying("[bold]x[/] [[nodiscard]] :smile:"), "text"
    )


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("naïve/漢字.h", "naïve/漢字.h"),
        ("a\nb\x1b[0m", r"a\nb\x1b[0m"),
        ("caf\udce9.h", r"caf\xe9.h"),
        ("a\u202eb", r"a\u202eb"),
        ("  ::error::x", r"  \::error::x"),
        ("std::error::x", "std::error::x"),
        ("a ##[error]", r"a ##\[error]"),
    ],
)
def test_what_cannot_be_shown_is_spelled_out(text, shown):
    assert for_terminal(text) == shown
