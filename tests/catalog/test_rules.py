from pathlib import Path

import pytest

from headerlint.catalog.rules import Rule, get_rule, load_rules
from headerlint.errors import SettingsError

RULES = list(load_rules().values())
RUNNABLE = [r for r in RULES if r.bad_example and all(p.endswith(".h") for p in r.good_example)]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_a_page_has_its_sections_and_a_row_in_the_docs(rule: Rule) -> None:
    assert all(map(rule.section, ("Why it matters", "Example", "Fix")))
    table = (Path(__file__).parents[2] / "docs" / "rules.md").read_text(encoding="utf-8")
    default = "on" if rule.default else "`--select`"
    assert f"(../rules/{rule.name}.md) | {rule.severity} | {default} |" in table


@pytest.mark.parametrize("rule", RUNNABLE, ids=lambda rule: rule.name)
def test_the_example_breaks_the_rule_and_the_fix_mends_it(rule: Rule, check, tree) -> None:
    bad = check(tree(rule.bad_example, under="bad/include"), select=(rule.name,))
    good = check(tree(rule.good_example, under="good/include"), select=(rule.name,))
    assert {finding.rule for finding in bad.findings} == {rule.name}
    assert good.findings == ()


def test_an_unknown_rule_gets_a_suggestion() -> None:
    with pytest.raises(SettingsError) as raised:
        get_rule("backend-typ")
    assert raised.value.hint == "Did you mean 'backend-type'?"
