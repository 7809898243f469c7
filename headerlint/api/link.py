"""The link rules of a run."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from headerlint.api.run import Run
from headerlint.model.facts import Harvest
from headerlint.model.report import Finding, Notice


def wanted(run: Run) -> frozenset[Harvest]:
    on = run.settings.link and (run.target.libraries or run.settings.libs)
    return frozenset({Harvest.SYMBOLS}) if on else frozenset()


def link_findings(run: Run) -> tuple[list[Finding], list[Notice]]:
    return [], []


def removed_exports(old: Any, new: Run) -> tuple[list[Finding], list[Notice]]:
    return [], []


def plugin_findings(run: Run, plugins: Sequence[Path]) -> tuple[list[Finding], list[Notice]]:
    return [], []
