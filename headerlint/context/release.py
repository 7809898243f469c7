"""One side of a diff: a target that was just checked, or a saved report."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from headerlint.catalog.profiles import detect_profile, get_profile
from headerlint.catalog.rules import Stage, Trait, has_trait, load_rules
from headerlint.context.choices import lay_over
from headerlint.context.run import Run
from headerlint.context.target_context import TargetContext
from headerlint.cxx.name_index import NameIndex
from headerlint.model.globs import matches
from headerlint.model.report import Finding, Report
from headerlint.model.target import Target
from headerlint.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Release:
    report: Report
    shipped: frozenset[str]
    """The release's headers. A saved report knows only those that it lists."""
    listed_only: tuple[str, ...] = ()
    """The globs to which `shipped` is limited."""
    read: Callable[[str], str] | None = None

    def covers(self, path: str) -> bool:
        """Whether a header of that path, if the release had one, would be among `shipped`."""
        return not self.listed_only or matches(path, self.listed_only)


@dataclass(frozen=True)
class OpenRelease:
    release: Release
    library: TargetContext
    run: Run | None = None
    """None for a saved report."""

    @property
    def compared_symbols(self) -> bool:
        """Whether its check held the headers against libraries."""
        ran = self.release.report.rules
        return any(r.stage is Stage.DECLARATIONS and r.name in ran for r in load_rules().values())

    def beside(self, other: "OpenRelease") -> "OpenRelease":
        """This release, with the other's configs and rules if it has no selected header."""
        if self.release.report.configs:
            return self
        theirs = other.release.report
        rules = tuple(rule for rule in theirs.rules if not has_trait(rule, Trait.ABOUT_LIBRARIES))
        report = replace(self.release.report, configs=theirs.configs, rules=rules)
        return replace(self, release=replace(self.release, report=report))


def without_run(release: Release, settings: Settings) -> OpenRelease:
    """Opens a release from its report alone. Its paths are enough to name its profile."""
    named = settings.profile
    profile = get_profile(named) if named else detect_profile(release.shipped)
    headers = tuple(sorted(release.shipped))
    target = Target(name="", folder=Path(), roots=(), files={}, headers=headers)
    library = TargetContext(
        target=target, profile=lay_over(profile, settings), backends={}, names=NameIndex(target)
    )
    return OpenRelease(release, library)


def settings_like(saved: Report, settings: Settings) -> Settings:
    """The settings that check a target as a saved report was checked, unless they say otherwise."""
    stdlibs = {config.stdlib for config in saved.configs}
    return replace(
        settings,
        configs=settings.configs or tuple(config.name for config in saved.configs),
        only=settings.only or saved.only,
        stdlib=settings.stdlib or ("libc++" if stdlibs == {"libc++"} else None),
    )


def is_selected(path: str, settings: Settings) -> bool:
    wanted = not settings.only or matches(path, settings.only)
    return wanted and not matches(path, settings.exclude)


def saved_release(report: Report, settings: Settings) -> Release:
    """The report as a run with these settings would have given it, before any gate."""
    selected = partial(is_selected, settings=settings)
    shipped = frozenset(row.path for row in report.headers)
    configs = tuple(c for c in report.configs if c.name in settings.configs) or report.configs
    names = {config.name for config in configs}
    findings: list[Finding] = []
    for finding in (*report.findings, *report.ignored):
        affected = tuple(filter(selected, finding.affected))
        under = tuple(config for config in finding.configs if config in names)
        seen = affected if finding.affected else not finding.line or selected(finding.path)
        if seen and (under or not finding.configs) and finding.rule not in settings.ignore:
            findings.append(replace(finding, affected=affected, configs=under, baselined=False))
    silenced = {finding.fingerprint for finding in report.ignored}
    headers = tuple(row for row in report.headers if row.config in names and selected(row.path))
    narrowed = replace(
        report,
        configs=configs,
        headers=headers,
        findings=tuple(findings),
        ignored=tuple(finding for finding in findings if finding.fingerprint in silenced),
        stale=(),
        notices=tuple(notice for notice in report.notices if notice.incomplete),
        rules=tuple(rule for rule in report.rules if rule not in settings.ignore),
        partial=report.partial or any(not selected(path) for path in shipped),
    )
    return Release(report=narrowed, shipped=shipped, listed_only=report.only)
