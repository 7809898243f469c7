"""Rules, each read from its page `rules/NAME.md`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from headerlint.catalog import data_folder
from headerlint.errors import SettingsError, suggest
from headerlint.model.report import Severity

_HEAD = re.compile(
    r"# (?P<name>[\w-]+)\n\n(?P<summary>.+?)\n\n"
    r"Severity: (?P<severity>error|warning|note)\. (?P<default>On|Off) by default\b",
    re.DOTALL,
)
_FILE = re.compile(r"^```\w+\n// (\S+)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True, kw_only=True)
class Rule:
    name: str
    severity: Severity
    """Before any lowering, and before the user's settings."""
    default: bool
    """It runs without `--select`."""
    summary: str
    page: str
    """The whole page, as Markdown."""

    def section(self, title: str) -> str:
        """The text under `## title`; empty if the page has none."""
        return self.page.partition(f"\n## {title}\n")[2].partition("\n## ")[0].strip()

    @property
    def bad_example(self) -> Mapping[str, str]:
        """The files under "Example": code blocks whose first line is `// path`."""
        return dict(_FILE.findall(self.section("Example")))

    @property
    def good_example(self) -> Mapping[str, str]:
        """The bad example, with the files under "Fix" laid over it."""
        return {**self.bad_example, **dict(_FILE.findall(self.section("Fix")))}


@cache
def load_rules() -> Mapping[str, Rule]:
    """Every rule by name, in alphabetical order."""
    rules = {}
    for path in sorted(data_folder().glob("*.md"), key=lambda path: path.stem):
        if path.name == "README.md":
            continue
        page = path.read_text(encoding="utf-8")
        head = _HEAD.match(page)
        if head is None or head["name"] != path.stem:
            raise SettingsError(f"{path} does not start as a rule's page.", "See rules/README.md.")
        rules[path.stem] = Rule(
            name=path.stem,
            severity=Severity(head["severity"]),
            default=head["default"] == "On",
            summary=" ".join(head["summary"].split()),
            page=page,
        )
    return rules


def get_rule(name: str) -> Rule:
    rules = load_rules()
    if name not in rules:
        raise SettingsError(f"Unknown rule '{name}'.", suggest(name, rules))
    return rules[name]
