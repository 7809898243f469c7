import pkgutil
import re
from pathlib import Path
from typing import get_type_hints

import pytest

import headerlint
from headerlint import checks
from headerlint.catalog.rules import load_rules
from headerlint.checks.registry import module_of
from scripts.rule_table import PAGE, with_table


def test_pages_and_modules_are_one_to_one():
    modules = {module.name for module in pkgutil.iter_modules(checks.__path__)} - {"registry"}
    assert modules == {rule.replace("-", "_") for rule in load_rules()}


@pytest.mark.parametrize("rule", load_rules().values(), ids=lambda rule: rule.name)
def test_a_check_takes_the_context_of_its_stage(rule):
    assert get_type_hints(module_of(rule.name).check)["context"].stage is rule.stage


def test_the_table_in_the_docs_is_current():
    page = PAGE.read_text(encoding="utf-8")
    assert page == with_table(page), "Run: python -m scripts.rule_table"


@pytest.mark.parametrize("layer", ["cli", "engine", "gate", "output"])
def test_other_layers_name_no_rule(layer):
    quoted = re.compile("|".join(f'"{rule}"' for rule in load_rules()))
    files = (Path(headerlint.__file__).parent / layer).rglob("*.py")
    assert [file.name for file in files if quoted.search(file.read_text(encoding="utf-8"))] == []
