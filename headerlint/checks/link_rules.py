"""The link rules of a run."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from headerlint.analysis.link import abi, needed, plugins, undefined
from headerlint.analysis.link.exports import State
from headerlint.analysis.link.families import gather
from headerlint.analysis.link.findings import finding
from headerlint.analysis.link.gaps import (
    EXPORT_REMOVED,
    IN_BACKEND_LIBRARY,
    INLINE_NEEDS,
    NOT_EXPORTED,
    Gap,
    Judge,
)
from headerlint.catalog.platforms import parse_limits
from headerlint.checks import symbol_version_too_new as versions
from headerlint.context.libraries import named_files, open_reader
from headerlint.context.link import EXTRACT, Inquiry, describe
from headerlint.context.run import Run
from headerlint.model.binaries import Format
from headerlint.model.facts import Extract, Facts
from headerlint.model.report import Finding, Notice, Severity
from headerlint.model.setup import Setup

DECLARATION_RULES = frozenset({NOT_EXPORTED, INLINE_NEEDS, IN_BACKEND_LIBRARY, abi.RULE})
LIBRARY_RULES = frozenset({undefined.RULE, needed.RULE, versions.RULE})


@dataclass(frozen=True)
class Linked:
    findings: Sequence[Finding] = ()
    notices: Sequence[Notice] = ()
    idle: frozenset[str] = DECLARATION_RULES | LIBRARY_RULES
    """The link rules that did not run."""


def _applies(run: Run, rules: frozenset[str]) -> bool:
    settings = run.settings
    return settings.link and bool(run.target.libraries or settings.libs) and bool(run.rules & rules)


def wanted(run: Run) -> frozenset[Extract]:
    """What to record. Bad link options are refused here, before the long part of a run."""
    if run.settings.link:
        parse_limits(run.settings.max_symbol_versions)
        named_files(run.settings.libs)
    return EXTRACT if _applies(run, DECLARATION_RULES | {EXPORT_REMOVED}) else frozenset()


def link_findings(run: Run) -> Linked:
    """For a run that was recorded with what is `wanted`."""
    if not _applies(run, DECLARATION_RULES | LIBRARY_RULES):
        return Linked()
    with open_reader(run) as reader:
        inquiry = Inquiry(run, reader.target())
        findings = list(library_findings(inquiry)) if run.rules & LIBRARY_RULES else []
        notices = list(inquiry.shipped.notices)
        idle = DECLARATION_RULES
        for facts in run.facts.values() if run.rules & DECLARATION_RULES else ():
            if notice := inquiry.notice(facts.setup):
                notices.append(notice)
            if inquiry.libraries_for(facts.setup):
                findings += _declaration_findings(inquiry, facts)
                idle = frozenset()
    return Linked(findings, list(dict.fromkeys(notices)), idle)


def library_findings(inquiry: Inquiry) -> Iterator[Finding]:
    """The rules about whole libraries, which hold whatever the config."""
    configs = tuple(setup.name for setup in inquiry.run.setups)
    found: list[Finding] = []
    for loader in inquiry.loaders():
        found += needed.missing_libraries(loader, loader.libraries)
        found += undefined.undefined_symbols(loader, loader.libraries, inquiry.c_library)
        found += versions.too_new_versions(loader, loader.libraries)
    found += _script_findings(inquiry)
    return (replace(finding, configs=configs) for finding in found)


def _script_findings(inquiry: Inquiry) -> Iterator[Finding]:
    shipped = inquiry.shipped
    paths = [*inquiry.run.target.libraries, *shipped.scripts, *shipped.unreadable]
    paths += [location for library in shipped.libraries for location in library.locations]
    names = set(map(posixpath.basename, paths))
    policy = inquiry.policy(Format.ELF)
    for script, inputs in shipped.scripts.items():
        for name in inputs:
            # `-lname` and a fixed path are for the user's machine to supply.
            outside = name.startswith(("-", "/", "=")) or policy.provider(name)
            if not outside and posixpath.basename(name) not in names:
                yield needed.missing_script_input(script, name)


def settle(inquiry: Inquiry, judge: Judge, gaps: Sequence[Gap], setup: Setup) -> list[Gap]:
    """Allows for the headers that were not selected and the libraries that are unreadable."""
    gaps = inquiry.without_defined_elsewhere(gaps, setup)
    if not (unreadable := inquiry.shipped.unreadable):
        return gaps
    remark = f"`{unreadable[0]}` is unreadable, and may hold it."

    def doubted(gap: Gap) -> Gap:
        if gap.absence.state not in (State.ABSENT, State.UNEXPORTED):
            return gap
        # If a readable library holds the rest of the header, it most likely owes this too.
        likely = judge.exports.serves(gap.declaration.path)
        return gap.lowered(Severity.WARNING if likely else Severity.NOTE, remark)

    return list(map(doubted, gaps))


def _declaration_findings(inquiry: Inquiry, facts: Facts) -> list[Finding]:
    run, setup = inquiry.run, facts.setup
    judge = inquiry.judge(setup, facts.outcomes)
    gaps = settle(inquiry, judge, judge.gaps(), setup)
    mismatch = abi.abi_mismatch(judge.exports.libraries, gaps, setup, run.target)
    if mismatch:
        gaps = [gap for gap in gaps if gap.absence.state is not State.OTHER_ABI]
    return [*filter(None, [mismatch]), *_findings(gaps, judge, run, setup)]


def _findings(gaps: Sequence[Gap], judge: Judge, run: Run, setup: Setup) -> list[Finding]:
    families = gather(gaps, run.context, judge.exports.served() if gaps else ())
    return [finding(family, run.context, judge.exports, setup.name) for family in families]


def removed_exports(old: Run, new: Run) -> tuple[list[Finding], list[Notice]]:
    """What the new headers declare, the old libraries export, and the new ones do not."""
    if not wanted(new):
        if new.settings.link and old.target.libraries and not new.target.libraries:
            return [], [
                Notice(message=f"{EXPORT_REMOVED} did not run: the new release has no libraries.")
            ]
        return [], []
    findings: list[Finding] = []
    with open_reader(old) as old_reader, open_reader(new) as new_reader:
        before, after = Inquiry(old, old_reader.target()), Inquiry(new, new_reader.target())
        notices = list(before.shipped.notices)
        for facts in new.facts.values():
            setup = facts.setup
            if not after.libraries_for(setup):
                continue  # The new release's own report has said so.
            if not before.libraries_for(setup):
                message = (
                    f"{EXPORT_REMOVED} did not run under '{setup.name}': "
                    "the old release has no libraries for it."
                )
                notices.append(Notice(message=message))
                continue
            judge, had = after.judge(setup, facts.outcomes), before.exports(setup, facts.outcomes)
            gaps = [
                judge.gap(EXPORT_REMOVED, header, declaration)
                for header, declaration in judge.unlinked()
                if had.links(declaration)
            ]
            gaps = [gap for gap in gaps if gap.absence.state is not State.OTHER_ABI]
            findings += _findings(settle(after, judge, gaps, setup), judge, new, setup)
    return findings, notices


def plugin_findings(run: Run, paths: Sequence[Path]) -> tuple[list[Finding], list[Notice]]:
    """The imports of a vendor's built libraries that the run's target does not answer."""
    named = named_files(paths)
    findings: list[Finding] = []
    with open_reader(run) as reader:
        release, vendors = reader.target(own_only=True), reader.files(named)
        inquiry = Inquiry(run, release)
        notices = [*release.notices, *vendors.notices]
        given = {path.as_posix() for path in named.values()}
        theirs = {name for lib in release.libraries for name in (lib.name, lib.binary.soname)}
        # A plugin's search path may lead to the release that it was built against.
        own = [v for v in vendors.libraries if given & {*v.locations} or v.name not in theirs]
        for plugin in (library for library in own if given & {*library.locations}):
            platform = plugin.binary.format, plugin.binary.arch
            if not (hosts := [lib for lib in release.libraries if lib.fits(*platform)]):
                has = (
                    f"they are {describe(release.libraries)}"
                    if release.libraries
                    else "it has none"
                )
                message = (
                    f"`{plugin.path}` ({describe([plugin])}) was not checked against the "
                    f"libraries of {run.target.name}: {has}."
                )
                notices.append(Notice(message=message, incomplete=True))
                continue
            loader = inquiry.loader([*(lib for lib in own if lib.fits(*platform)), *hosts])
            findings += plugins.plugin_findings(
                plugin, hosts, loader, run.context, inquiry.c_library
            )
    configs = tuple(setup.name for setup in run.setups)
    return [replace(finding, configs=configs) for finding in findings], notices
