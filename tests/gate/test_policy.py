import pytest
from gate.runs import RULES, family, fault, run

from headerlint.gate.policy import apply_policy
from headerlint.model.report import Occurrence, Severity
from headerlint.settings import Ignore, Settings

MARK = "headerlint: ignore[not-self-contained]"


def apply(*findings, texts=None, **settings):
    report = run(*findings).report
    return apply_policy(report, Settings(**settings), lambda p: (texts or {}).get(p, ""), RULES)


def test_severities_and_fail_on():
    lowered = {"not-self-contained": Severity.WARNING}
    assert apply(fault("a.h"), severities=lowered).exit_code == 0
    assert apply(fault("a.h"), severities=lowered, fail_on=Severity.WARNING).exit_code == 1


@pytest.mark.parametrize(
    ("ignore", "applies"),
    [
        ({"paths": ("old/**",)}, True),
        ({"paths": ("old",), "rules": ("not-self-contained",), "subjects": ("acme::*",)}, True),
        ({"paths": ("all.h",)}, False),
        ({"paths": ("old/**",), "rules": ("macro-leak",)}, False),
        ({"subjects": ("std::*",)}, False),
    ],
)
def test_ignores(ignore, applies):
    report = apply(
        fault("old/a.h", "acme::Key", "all.h"), ignores=(Ignore(reason="Frozen", **ignore),)
    )
    assert [f.remarks for f in report.ignored] == [("Ignored: Frozen",)] * applies
    assert len(report.findings) == len(report.notices) == (not applies)


@pytest.mark.parametrize(
    ("text", "applies"),
    [
        (f"\n\nKey k; // {MARK}\n", True),
        (f"\n\nKey k; /* {MARK} */\n", True),
        (f"\n// {MARK}: why\nKey k;\n", True),
        (f"// {MARK}\n// A longer reason.\nKey k;\n", True),
        (f"// {MARK}\n#define K \\\n  Key\n", True),
        ("\n\nKey k; // headerlint: ignore[macro-leak, not-self-contained]\n", True),
        ("\n\nKey k; // headerlint: ignore[macro-leak]\n", False),
        (f"\nint i; // {MARK}\nKey k;\n", False),
        (f"// {MARK}\n\nKey k;\n", False),
        (f'\n\nKey k = "// {MARK}";\n', False),
    ],
)
def test_comments(text, applies):
    assert apply(fault("a.h"), texts={"a.h": text}).exit_code == (0 if applies else 1)


@pytest.mark.parametrize(
    ("mark", "told"),
    [("ignore[not-selfcontained]", "Did you mean 'not-self-contained'?"), ("ignore", "no rule")],
)
def test_a_mistaken_comment_is_pointed_out(mark, told):
    report = apply(fault("a.h"), texts={"a.h": f"\n\nKey k; // headerlint: {mark}\n"})
    assert report.exit_code == 1
    assert told in report.notices[0].message


def test_ignoring_the_first_of_a_family_does_not_hide_the_rest():
    texts = {"a_ops.h": f"\n\nKey k; // {MARK}\n", "b_ops.h": "\nKey b;\n", "all.h": "#include"}
    finding = family("a_ops.h", "b_ops.h", "all.h")
    (left,) = apply(finding, texts=texts).findings
    assert (left.path, left.line, left.source) == ("b_ops.h", 2, "Key b;")
    assert left.affected == ("all.h", "b_ops.h")
    rest = Ignore(paths=("b_ops.h",), reason="Frozen")
    assert apply(finding, texts=texts, ignores=(rest,)).findings == ()


def two_names():
    occurrences = (Occurrence("a.h", 1, "std::map"), Occurrence("a.h", 3, "std::pair"))
    names = tuple(each.name for each in occurrences)
    return fault("a.h", "std::map", line=1, members=names, occurrences=occurrences)


def test_each_name_of_a_finding_is_ignored_by_itself():
    first = Ignore(subjects=("std::map",), reason="Frozen")
    (left,) = apply(two_names(), ignores=(first,)).findings
    assert (left.subject, left.line, left.members) == ("std::pair", 3, ("std::pair",))
    texts = {"a.h": f"\n\nstd::pair<int, int> p; // {MARK}\n"}
    assert apply(two_names(), texts=texts, ignores=(first,)).findings == ()


def test_an_ignore_for_one_name_or_line_outlives_a_change_of_rule():
    by_name = Ignore(rules=("compile-error",), subjects=("acme::Key",), reason="Frozen")
    assert apply(fault("a.h"), ignores=(by_name,)).findings == ()
    texts = {"a.h": "\n\nKey k; // headerlint: ignore[compile-error]\n"}
    assert apply(fault("a.h"), texts=texts).findings == ()


@pytest.mark.parametrize(("subject", "applies"), [("ACME_API", True), ("std::map", False)])
def test_an_ignore_of_plain_errors_covers_what_is_now_traced_to_an_include(subject, applies):
    ignore = Ignore(rules=("compile-error",), paths=("a.h",), reason="Frozen")
    assert bool(apply(fault("a.h", subject), ignores=(ignore,)).ignored) == applies
