"""The rules between which a later release may move a fault."""

from headerlint.catalog.rules import Stage, Trait, has_trait, load_rules


def are_kin(rule: str, other: str) -> bool:
    """Whether one release may report under `rule` what another reports under `other`."""
    break_headers = all(has_trait(each, Trait.BREAKS_HEADERS) for each in (rule, other))
    return break_headers or (is_about_symbols(rule) and is_about_symbols(other))


def former_rule(rule: str, name: str) -> str | None:
    """The rule under which the first release may have reported this name.

    It traced few of a library's own names to a missing include, and called the rest plain errors.
    """
    known = load_rules().get(rule)
    return known.formerly if known and not name.startswith("std::") else None


def is_about_symbols(rule: str) -> bool:
    rules = load_rules()
    return rule in rules and rules[rule].stage is Stage.DECLARATIONS
