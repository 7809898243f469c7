"""What the rules about the API share in a `diff`: one comparison for each config."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from headerlint.catalog.rules import get_rule
from headerlint.checks.api.change import ApiRule, Change
from headerlint.checks.api.comparison import Comparison
from headerlint.checks.api.context import OpenRelease, ReleasesContext
from headerlint.checks.api.findings import grouped
from headerlint.checks.api.public import PublicChanges
from headerlint.checks.api.reading import read_api, saved_api
from headerlint.checks.link.abi import MACRO
from headerlint.model.api import Api
from headerlint.model.globs import matches
from headerlint.model.report import ConfigRow, Finding, Status
from headerlint.model.setup import macros_of
from headerlint.model.wording import count, listing


def api_findings(context: ReleasesContext, rule: ApiRule) -> Iterator[Finding]:
    return context.shared(_ApiChanges).findings(rule)


class _ApiChanges:
    def __init__(self, context: ReleasesContext) -> None:
        self._context = context
        self._compared: dict[str, tuple[Comparison, list[Change]]] = {}
        self._flips: list[str] = []
        old, new = (side.release.report for side in (context.old, context.new))
        shared = [(a, b) for a in old.configs for b in new.configs if a.name == b.name]
        saved = [side.release.report for side in (context.old, context.new) if not side.run]
        if lacking := [report for report in saved if report.headers and report.api is None]:
            context.notify(
                f"The API was not compared: the report of {lacking[0].target} "
                "was saved without --with-api."
            )
            return
        for before, after in shared:
            apis = _api(context.old, before.name), _api(context.new, after.name)
            if apis[0] and apis[1]:
                flips = flips_string_abi(before, after)
                self._flips += [after.name] * flips
                self._compare(after.name, Comparison(apis[0], apis[1], layouts=not flips))

    def findings(self, rule: ApiRule) -> Iterator[Finding]:
        context = self._context
        if not self._compared:
            context.skip(rule)
        for config, (comparison, changes) in self._compared.items():
            own = (change for change in changes if change.rule is rule)
            source_line = context.new.library.names.source_line
            for finding in grouped(own, comparison, context.removed, source_line):
                yield replace(finding, configs=(config,))
        # Where there are libraries, abi-mismatch has said it.
        if rule is ApiRule.ABI and self._flips and not context.new.compared_symbols:
            yield Finding(
                rule=rule.value,
                severity=get_rule(rule).severity,
                path=min(context.new.release.shipped),
                subject=MACRO,
                grouped=True,
                message=f"the releases differ in `{MACRO}`, so that `std::string` has another ABI",
                help="Code that was built against the old release must be rebuilt.",
                configs=tuple(self._flips),
            )

    def _compare(self, config: str, comparison: Comparison) -> None:
        context = self._context
        new, settings = context.new, context.settings
        unread = new.release.shipped - comparison.new.files

        @cache
        def may_be_unread(name: str) -> bool:
            if not new.run:
                return bool(unread)
            return any(each.path in unread for each in new.library.names.declarations(name))

        def is_selected(path: str) -> bool:
            wanted = not settings.only or matches(path, settings.only)
            return wanted and not matches(path, settings.exclude) and new.release.covers(path)

        def is_shipped(path: str) -> bool:
            return (
                path in new.release.shipped
                or path in new.library.target.files
                or path in comparison.new.files
            )

        public = PublicChanges(comparison, is_shipped, is_selected, may_be_unread)
        self._compared[config] = comparison, list(public)
        failing = {
            row.path
            for row in context.old.release.report.headers
            if row.config == config
            and row.status in (Status.FAILED, Status.UNCHECKED)
            and row.path not in comparison.old.files
            and context.old.library.is_exposed(row.path)
        }
        if skipped := sorted(failing | public.uncompared):
            context.notify(
                f"The API of {count(len(skipped), 'header')} was not compared under {config}, "
                f"for want of a clean compile in both releases: {listing(skipped)}."
            )


def flips_string_abi(old: ConfigRow, new: ConfigRow) -> bool:
    return (macros_of(old.arguments).get(MACRO) == "0") != (
        macros_of(new.arguments).get(MACRO) == "0"
    )


def _api(side: OpenRelease, config: str) -> Api | None:
    if side.run:
        return read_api(side.run, side.run.facts[config])
    return saved_api(side.release.report).get(config)
