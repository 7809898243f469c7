"""`--compile`: the vendor's own files against a release."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial

from headerlint.commands.downstream.build import file_of
from headerlint.commands.downstream.project import HOST_SUFFIXES, Project
from headerlint.commands.downstream.scan import Trace
from headerlint.commands.downstream.source_findings import judge_source
from headerlint.context.run import Run
from headerlint.gate.matching import listed
from headerlint.model.facts import Facts, Probe
from headerlint.model.report import Finding, Notice, Severity
from headerlint.model.setup import Language, Setup


def compile_units(
    traces: Sequence[Trace],
    project: Project,
    run: Run,
    facts: Facts,
    known: Sequence[Finding],
    foreign: Collection[str],
) -> tuple[list[Finding], list[Notice]]:
    """`known` is what the includes alone have shown, and `foreign` the files of others missing."""
    errors = [finding for finding in known if finding.severity is Severity.ERROR]
    broken = {header for finding in errors for header in finding.affected} & facts.outcomes.keys()
    explained = {error.position for header in broken for error in facts.outcomes[header].errors}
    failing = {place for finding in errors for place in finding.used_at}
    by_setup: dict[Setup, list[Trace]] = defaultdict(list)
    for trace in traces:
        if trace.unit.file.suffix in HOST_SUFFIXES:
            by_setup[trace.setup].append(trace)

    def source_line(path: str, line: int) -> str:
        if path in run.target.files:
            return run.context.names.source_line(path, line)
        return project.line(path, line)

    findings: list[Finding] = []
    unfinished: dict[str, list[str]] = defaultdict(list)
    lacking: set[str] = set()
    for setup, alike in by_setup.items():
        probes = [Probe(source=trace.source, language=_language(trace)) for trace in alike]
        for trace, outcome in zip(alike, run.engine.compile(setup, probes), strict=True):
            name = trace.unit.file.relative_to(project.root).as_posix()
            own_name = partial(_own_name, project, setup)
            findings += judge_source(outcome, name, setup.name, explained, own_name, source_line)
            absent = {include.written for include in outcome.missing}
            if any(step.place in failing for step in trace.steps):
                absent.intersection_update(foreign)
            lacking |= absent
            if outcome.lost or absent:
                unfinished[outcome.lost or ""].append(name)
    notices = [
        Notice(
            message=f"--compile could not finish {listed(names)}: "
            + (why or f"{listed(lacking)} could not be found")
            + ".",
            incomplete=True,
        )
        for why, names in unfinished.items()
    ]
    if device := [
        unit.file.name for unit in project.units if unit.file.suffix not in HOST_SUFFIXES
    ]:
        notices.append(Notice(message=f"--compile leaves out device code: {listed(device)}."))
    if not by_setup:
        notices.append(Notice(message="--compile found no C or C++ file.", incomplete=True))
    return findings, notices


def _language(trace: Trace) -> Language:
    is_c = trace.unit.file.suffix == ".c" and "++" not in (trace.unit.flags.std or "")
    return Language.C if is_c else Language.CXX


def _own_name(project: Project, setup: Setup, recorded: str) -> str | None:
    file = file_of(recorded, setup)
    return project.name(file) if file else None
