"""Writes the table in `docs/rules.md` from the rules' pages: `python -m scripts.rule_table`."""

import re
from pathlib import Path

from headerlint.catalog.rules import load_rules

PAGE = Path(__file__).parents[1] / "docs" / "rules.md"
_HEAD = "| rule | severity | runs | fires when |\n|---|---|---|---|\n"


def with_table(page: str) -> str:
    rows = [
        f"| [`{rule.name}`](../rules/{rule.name}.md) | {rule.severity} "
        f"| {'on' if rule.default else '`--select`'} | {rule.summary} |\n"
        for rule in load_rules().values()
    ]
    return re.sub(rf"{re.escape(_HEAD)}(\|.*\n)*", lambda _: _HEAD + "".join(rows), page)


if __name__ == "__main__":
    PAGE.write_text(with_table(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
