import re
from pathlib import Path

import pytest

import headerlint
from headerlint.catalog.rules import Stage, load_rules
from headerlint.checks.api.context import ReleasesContext
from headerlint.checks.baseline.package_changed import OffersContext
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.link.context import LinkContext
from headerlint.checks.link.declarations import DeclarationsContext
from headerlint.checks.package.broken_package_file import PackageContext
from headerlint.checks.registry import all_checks
from scripts.rule_table import PAGE, with_table

CONTEXTS = {
    Stage.HEADERS: {ConfigContext},
    Stage.PACKAGE: {PackageContext},
    Stage.LIBRARIES: {LinkContext},
    Stage.DECLARATIONS: {DeclarationsContext},
    Stage.RELEASES: {ReleasesContext, OffersContext},
}


def test_every_check_has_a_page_and_every_page_a_check():
    assert {rule for check in all_checks() for rule in check.rules} == set(load_rules())


@pytest.mark.parametrize("rule", load_rules().values(), ids=lambda rule: rule.name)
def test_a_rule_has_a_check_for_the_context_of_its_stage(rule):
    assert CONTEXTS[rule.stage] & {c.context for c in all_checks() if rule.name in c.rules}


def test_the_tables_in_the_docs_are_current():
    page = PAGE.read_text(encoding="utf-8")
    assert page == with_table(page), "Run: python -m scripts.rule_table"


@pytest.mark.parametrize("layer", ["cli", "engine", "gate", "output"])
def test_other_layers_name_no_rule(layer):
    quoted = re.compile("|".join(f'"{rule}"' for rule in load_rules()))
    files = (Path(headerlint.__file__).parent / layer).rglob("*.py")
    assert [file.name for file in files if quoted.search(file.read_text(encoding="utf-8"))] == []
