"""api-removed, api-changed, api-deprecated and abi-changed: how a release's API differs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

from headerlint.checks.api.change import ApiRule, Change, ChangeKind
from headerlint.checks.api.comparison import Comparison
from headerlint.checks.api.context import ReleasesContext
from headerlint.checks.api.proofs import settled
from headerlint.checks.api.public import PublicChanges
from headerlint.checks.api.reading import read_api, saved_api
from headerlint.checks.evidence import Evidence, Group, Observation
from headerlint.checks.link.abi import MACRO
from headerlint.checks.registry import checks
from headerlint.context.release import OpenRelease, Release, is_selected
from headerlint.model.api import Api, Entity, Kind
from headerlint.model.facts import Extract
from headerlint.model.report import ApiChange, ConfigRow, Description, Role, Status
from headerlint.model.setup import macros_of
from headerlint.model.wording import count, listing

_MOST_REMARKS = 12
_VERBS = {
    ApiRule.REMOVED: "were removed",
    ApiRule.CHANGED: "changed",
    ApiRule.DEPRECATED: "are now deprecated",
    ApiRule.ABI: "changed their ABI",
}
_HELP = {
    ApiRule.REMOVED: "Keep a deprecated declaration for a release, or announce the removal.",
    ApiRule.CHANGED: "Keep the old form beside the new one, or announce the change.",
    ApiRule.DEPRECATED: "",
    ApiRule.ABI: "Code that was built against the old release must be rebuilt.",
}


@dataclass(eq=False)
class PublicChange(Evidence):
    """A change to a public name, under one config."""

    rule: str
    change: Change
    config: str
    comparison: Comparison
    releases: ReleasesContext

    def describe(self, group: Group[Self]) -> Description:
        changes, owner, rule = (
            [each.change for each in group.evidence],
            group.name,
            self.change.rule,
        )
        names = list(dict.fromkeys(change.entity.qualified for change in changes))
        message, remarks = _summary(changes, names, owner)
        # It stands at a line of the new release, or else just at the header that had the name.
        now = next(iter(self.change.new), self.comparison.new.class_of(owner) if owner else None)
        path, line = (now.path, now.line) if now else (self.change.entity.path, 0)
        return Description(
            rule=self.rule,
            path=path,
            line=line,
            source=self.releases.new.library.names.source_line(path, line) if line else "",
            subject=owner if owner and len(names) > 1 else min(names, key=lambda n: (len(n), n)),
            message=message,
            help=_HELP[rule],
            configs=(self.config,),
            grouped=True,
            members=tuple(sorted(names)) if len(names) > 1 else (),
            changes=tuple(dict.fromkeys(each for c in changes for each in c.declarations())),
            remarks=tuple(dict.fromkeys(filter(None, remarks)))[:_MOST_REMARKS],
        )


def _summary(changes: Sequence[Change], names: Sequence[str], owner: str) -> tuple[str, list[str]]:
    """The message and the remarks for the changes to these names, in the class `owner` if any."""
    if len(names) == 1:
        message, *others = dict.fromkeys(change.sentence() for change in changes)
        return message, [*map(_remark, others), *(change.hint() for change in changes)]
    short = [f"`{name.removeprefix(f'{owner}::')}`" for name in names]
    subject = (
        f"{count(len(names), 'declaration')} of `{owner}`" if owner else count(len(names), "name")
    )
    telling = (c for c in changes if c.kind not in (ChangeKind.REMOVED, ChangeKind.DEPRECATED))
    remarks = [_remark(change.sentence(owner)) for change in telling]
    remarks += (change.hint(f"`{change.entity.name}`") for change in changes)
    return f"{subject} {_VERBS[changes[0].rule]}: {listing(short)}", remarks


def _remark(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


@checks(ReleasesContext, *ApiRule, extract=Extract.API)
def check(context: ReleasesContext) -> Iterator[Evidence]:
    comparisons = dict(_comparisons(context))
    if not comparisons:
        for rule in ApiRule:
            context.skip(rule)
    for config, comparison in comparisons.items():
        public = _public_changes(context, config, comparison)
        dropped = (
            change
            for each in _umbrellas(context, comparison)
            for change in public.not_brought(each)
        )
        changes = list(dict.fromkeys([*public, *dropped]))
        if context.old.run and context.new.run:
            changes = list(settled(changes, comparison, (context.old.run, context.new.run), config))
        context.changes[config] = comparison, changes
        added = (
            each
            for each in public.added(context.old.release.shipped)
            if not _was_left_undefined(each, context.old.release)
        )
        context.added |= dict.fromkeys(ApiChange(each.qualified, "", each.text) for each in added)
        for change in changes:
            yield PublicChange(change.rule.value, change, config, comparison, context)
    flips = tuple(config for config, each in comparisons.items() if not each.layouts)
    # Where there are libraries, abi-mismatch has said it.
    if flips and not context.new.compared_symbols:
        yield Observation(
            rule=ApiRule.ABI.value,
            path=min(context.new.release.shipped),
            subject=MACRO,
            grouped=True,
            message=f"the releases differ in `{MACRO}`, so that `std::string` has another ABI",
            help=_HELP[ApiRule.ABI],
            configs=flips,
        )


def _was_left_undefined(entity: Entity, old: Release) -> bool:
    """Whether it is a setting of a config header, which Autoconf or CMake had turned off."""
    text = old.read(entity.path) if old.read and entity.kind is Kind.MACRO else ""
    return f"/* #undef {entity.name} */" in text


def _comparisons(context: ReleasesContext) -> Iterator[tuple[str, Comparison]]:
    """Yields each config under which the APIs of both releases are known."""
    old, new = context.old, context.new
    saved = [side.release.report for side in (old, new) if not side.run]
    if lacking := [report for report in saved if report.headers and report.api is None]:
        context.notify(
            f"The API was not compared: the report of {lacking[0].target} "
            "was saved without --with-api."
        )
        return
    rows = {row.name: row for row in new.release.report.configs}
    for row in (row for row in old.release.report.configs if row.name in rows):
        before, after = _api(old, row.name), _api(new, row.name)
        if before and after:
            flips = flips_string_abi(row, rows[row.name])
            yield row.name, Comparison(before, after, layouts=not flips, suspects=not saved)


def _umbrellas(context: ReleasesContext, comparison: Comparison) -> list[str]:
    """The old release's entry points, and its public headers that only include others."""
    api = comparison.old.api
    declaring = {each.path for each in api.entities if each.kind is not Kind.MACRO}
    return sorted(_entry_points(context).union(set(api.public) - declaring))


def _entry_points(context: ReleasesContext) -> set[str]:
    return {row.path for row in context.old.release.report.surface if row.role is Role.ENTRY_POINT}


def _public_changes(context: ReleasesContext, config: str, comparison: Comparison) -> PublicChanges:
    """The changes in the selected headers, with a notice of those that could not be compared."""
    new = context.new
    unread = new.release.shipped - comparison.new.files

    @cache
    def may_be_unread(name: str) -> bool:
        if not new.run:
            return bool(unread)
        return any(each.path in unread for each in new.library.names.declarations(name))

    def is_wanted(path: str) -> bool:
        return is_selected(path, context.settings) and new.release.covers(path)

    shipped = {*new.release.shipped, *new.library.target.files, *comparison.new.files}
    public = PublicChanges(comparison, shipped.__contains__, is_wanted, may_be_unread)
    failing = {
        row.path
        for row in context.old.release.report.headers
        if row.config == config
        and row.status in (Status.FAILED, Status.UNCHECKED)
        and row.path not in comparison.old.files
        and context.old.library.is_exposed(row.path)
    }
    if skipped := sorted(failing | public.uncompared):
        # An entry point that breaks in the new release alone has its error, which is a verdict.
        is_vital = not (comparison.old.api.public and _entry_points(context).isdisjoint(failing))
        context.notify(
            f"The API of {count(len(skipped), 'header')} was not compared under {config}, "
            f"for want of a clean compile in both releases: {listing(skipped)}.",
            # A branch answers only for what it changes, and must be able to fix an old fault.
            incomplete=is_vital and not context.settings.since,
        )
    return public


def flips_string_abi(old: ConfigRow, new: ConfigRow) -> bool:
    return (macros_of(old.arguments).get(MACRO) == "0") != (
        macros_of(new.arguments).get(MACRO) == "0"
    )


def _api(side: OpenRelease, config: str) -> Api | None:
    if side.run:
        return read_api(side.run, side.run.facts[config])
    return saved_api(side.release.report).get(config)
