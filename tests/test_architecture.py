"""Keeps every finding on one path. The import contracts in `pyproject.toml` do the rest."""

import ast
from functools import cache
from pathlib import Path

import pytest

import headerlint
from headerlint.checks.evidence import Evidence
from headerlint.triage.stage import all_excuses

PACKAGE = Path(headerlint.__file__).parent


@cache
def modules():
    return {
        path.relative_to(PACKAGE).as_posix(): ast.parse(path.read_bytes())
        for path in sorted(PACKAGE.rglob("*.py"))
    }


def places(is_wanted, outside=()):
    return [
        f"{path}:{node.lineno}"
        for path, tree in modules().items()
        if not path.startswith(outside)
        for node in ast.walk(tree)
        if is_wanted(node)
    ]


def name_of(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def calls(*names):
    return lambda node: isinstance(node, ast.Call) and name_of(node.func) in names


def sets_weight(node):
    return isinstance(node, ast.keyword) and node.arg in ("severity", "excuse")


def reads_prose(node):
    """Whether it compares or searches the words of a finding, a notice or a compiler."""

    def is_prose(each):
        return isinstance(each, ast.Attribute) and each.attr in ("help", "remarks", "what")

    if isinstance(node, ast.Compare):
        return any(map(is_prose, (node.left, *node.comparators)))
    if calls("startswith", "endswith", "replace", "search", "match", "fullmatch")(node):
        return any(map(is_prose, (getattr(node.func, "value", None), *node.args[:2])))
    return False


def reads_message(node):
    def is_message(each):
        return isinstance(each, ast.Attribute) and each.attr == "message"

    if isinstance(node, ast.Compare):
        return any(map(is_message, (node.left, *node.comparators)))
    if calls("startswith", "endswith", "search", "match", "fullmatch", "findall")(node):
        return any(map(is_message, (getattr(node.func, "value", None), *node.args)))
    return False


def evidence_types(base=Evidence):
    all_excuses()
    return {
        name for each in base.__subclasses__() for name in (each.__name__, *evidence_types(each))
    }


def test_one_builder_makes_every_finding():
    assert [place.partition(":")[0] for place in places(calls("Finding"))] == ["triage/severity.py"]


def test_only_rules_make_evidence_and_describe_it():
    assert places(calls("Description", *evidence_types()), outside="checks/") == []


def test_only_triage_sets_a_severity():
    # The catalog reads each rule's own from its page, and a baseline records a finding's.
    readers = ("catalog/rules.py", "gate/recording.py")
    assert places(sets_weight, outside=("triage/", *readers)) == []


def test_only_triage_weighs_and_groups():
    assert places(calls("Weighed"), outside="triage/stage.py") == []
    assert places(calls("Group"), outside=("triage/stage.py", "triage/groups/__init__.py")) == []


def test_no_code_tests_our_own_prose():
    assert places(reads_prose) == []


def test_only_the_frontend_reads_a_compilers_messages():
    assert places(reads_message, outside="frontend/") == []


@pytest.mark.parametrize(
    ("is_wanted", "source"),
    [
        (calls("Finding"), "report.Finding(rule='x')"),
        (sets_weight, "replace(finding, severity=NOTE)"),
        (reads_prose, "finding.help.startswith('Link')"),
        (reads_prose, "change.what == 'was removed'"),
        (reads_message, "'redefinition' in error.message"),
        (reads_message, "PATTERN.search(error.message)"),
    ],
)
def test_each_pattern_sees_what_it_forbids(is_wanted, source):
    assert any(map(is_wanted, ast.walk(ast.parse(source))))
