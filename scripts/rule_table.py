"""Writes the tables of rules and of excuses in `docs/rules.md`: `python -m scripts.rule_table`."""

import inspect
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from headerlint.catalog.rules import load_rules
from headerlint.triage.stage import all_excuses

PAGE = Path(__file__).parents[1] / "docs" / "rules.md"


def _rules() -> Iterator[str]:
    for rule in load_rules().values():
        runs = "on" if rule.default else "`--select`"
        link = f"[`{rule.name}`](../rules/{rule.name}.md)"
        yield f"{link} | {rule.severity} | {runs} | {rule.summary}"


def _excuses() -> Iterator[str]:
    for excuse in sorted(all_excuses(), key=lambda excuse: excuse.name):
        when = " ".join((inspect.getdoc(excuse.why) or "").partition("\n\n")[0].split())
        kind = "proof" if excuse.is_proof else "guess"
        yield f"`{excuse.name}` | {kind} | {excuse.severity} | {when}"


def _filled(page: str, head: str, rows: Iterable[str]) -> str:
    table = "".join(f"| {row} |\n" for row in dict.fromkeys(rows))
    return re.sub(rf"({re.escape(head)}\n\|[-|]+\n)(\|.*\n)*", lambda old: old[1] + table, page)


def with_table(page: str) -> str:
    page = _filled(page, "| rule | severity | runs | fires when |", _rules())
    return _filled(page, "| excuse | kind | lowers to | applies when |", _excuses())


if __name__ == "__main__":
    PAGE.write_text(with_table(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
