"""Writes the table of rules in `docs/rules.md`: `python -m scripts.rule_table`."""

import re
from collections.abc import Iterator
from pathlib import Path

from headerlint.catalog.rules import load_rules

PAGE = Path(__file__).parents[1] / "docs" / "rules.md"
_TABLE = re.compile(r"(\| rule \| severity \| runs \| fires when \|\n\|[-|]+\n)(\|.*\n)*")


def _rows() -> Iterator[str]:
    for rule in load_rules().values():
        runs = "on" if rule.default else "`--select`"
        link = f"[`{rule.name}`](../rules/{rule.name}.md)"
        yield f"| {link} | {rule.severity} | {runs} | {rule.summary} |\n"


def with_table(page: str) -> str:
    return _TABLE.sub(lambda old: old[1] + "".join(_rows()), page)


if __name__ == "__main__":
    PAGE.write_text(with_table(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
