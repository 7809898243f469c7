"""Rules, each read from its page `rules/NAME.md`."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path

from headerlint.catalog import data_folder
from headerlint.errors import SettingsError, suggest
from headerlint.model.report import VERSION, Severity

_PAGE = re.compile(
    r"\+\+\+\n(?P<front>.*?)\+\+\+\n"
    r"(?P<head># (?P<name>[\w-]+)\n\n(?P<summary>.+?)\n\n)(?P<rest>.*)",
    re.DOTALL,
)
_FILE = re.compile(r"^```\w+\n// (\S+)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


class Stage(StrEnum):
    """What a rule looks at, which decides when it runs. Stages run in this order."""

    HEADERS = "headers"
    """The headers, under each config."""
    PACKAGE = "package"
    """The CMake and pkg-config files, once for all configs."""
    LIBRARIES = "libraries"
    """The shipped libraries, once for all configs."""
    DECLARATIONS = "declarations"
    """The headers against the libraries, under each config that has libraries."""
    RELEASES = "releases"
    """One release against an earlier one."""


class Trait(StrEnum):
    """What the gate and the renderers need to know about a rule's findings."""

    BREAKS_HEADERS = "breaks-headers"
    """The headers that a finding lists as affected fail to compile because of it."""
    MISSING_FILE = "missing-file"
    """An included file is not found, which a compiler with other search paths may find."""
    OWN_MISSING_FILE = "own-missing-file"
    """That file is the library's own, so nobody could include the header."""
    ABOUT_LIBRARIES = "about-libraries"
    """The findings are the same whichever headers are selected."""
    LISTS_LIBRARIES = "lists-libraries"
    """A grouped finding names its further libraries under `related`."""
    ACROSS_HEADERS = "across-headers"
    """A finding may stand in one header because of what another one holds."""
    BACKEND_LEAK = "backend-leak"
    """Neutral code needs a backend. A short report gives these findings more room."""
    REMOVAL = "removal"
    """The subject is something that an earlier release had."""
    ABOUT_API = "about-api"
    """It compares the declarations of two releases."""
    NEEDS_MAJOR = "needs-major"
    """A release with such a finding breaks its users."""
    NEEDS_MINOR = "needs-minor"
    """A release with such a finding is more than a patch."""
    MEMBERS_ARE_EXAMPLES = "members-are-examples"
    """`members` only illustrates the finding, so a further member is no new fault."""


@dataclass(frozen=True, kw_only=True)
class Rule:
    name: str
    severity: Severity
    """Before any lowering, and before the user's settings."""
    default: bool
    """It runs without `--select`."""
    stage: Stage
    traits: frozenset[Trait]
    since: str
    """The release that first had it."""
    revision: int
    """Raised whenever it finds more, or groups or names its findings otherwise."""
    only_regrouped: frozenset[int]
    """The revisions that found no fault which the one before them missed."""
    formerly: str | None
    """The rule under which the first release reported some of its findings."""
    rank: int | None
    """Within a severity, reports list the rules that have a rank first, the lowest on top."""
    heading: str
    """The heading under which release notes list its findings; empty if they leave them out."""
    summary: str
    page: str
    """The page as Markdown, with its severity and default in words."""

    def finds_more_than(self, revision: int) -> bool:
        """Whether it reports faults that it missed at that revision."""
        return not self.only_regrouped.issuperset(range(revision + 1, self.revision + 1))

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
    pages = sorted(data_folder().glob("*.md"), key=lambda path: path.stem)
    return {path.stem: _read_page(path) for path in pages if path.name != "README.md"}


def _read_page(path: Path) -> Rule:
    page = _PAGE.match(path.read_text(encoding="utf-8"))
    if page is None or page["name"] != path.stem:
        raise SettingsError(f"{path} does not start as a rule's page.", "See rules/README.md.")
    front = tomllib.loads(page["front"])
    severity, default = Severity(front["severity"]), front["default"]
    status = f"Severity: {severity}. {'On' if default else 'Off'} by default."
    return Rule(
        name=path.stem,
        severity=severity,
        default=default,
        stage=Stage(front["stage"]),
        traits=frozenset(map(Trait, front.get("traits", ()))),
        since=front.get("since", VERSION),
        revision=front.get("revision", 1),
        only_regrouped=frozenset(front.get("only-regrouped", ())),
        formerly=front.get("formerly"),
        rank=front.get("rank"),
        heading=front.get("heading", ""),
        summary=" ".join(page["summary"].split()),
        page=f"{page['head']}{status}\n\n{page['rest']}",
    )


def revised() -> dict[str, int]:
    """The revision of each rule that is past its first."""
    return {name: rule.revision for name, rule in load_rules().items() if rule.revision != 1}


def has_trait(rule: str, trait: Trait) -> bool:
    """Whether the rule has the trait. An unknown rule, as in a later release's report, has none."""
    rules = load_rules()
    return rule in rules and trait in rules[rule].traits


def get_rule(name: str) -> Rule:
    rules = load_rules()
    if name not in rules:
        raise SettingsError(f"Unknown rule '{name}'.", suggest(name, rules))
    return rules[name]
