"""Tells whether the C++ headers that a library installs work for its users.

>>> report = headerlint.check("torch/include", configs=["nocuda", "aarch64"])
>>> [finding.message for finding in report.failing]
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from headerlint.commands.check import check
    from headerlint.commands.diff import diff
    from headerlint.commands.vendor import vendor
    from headerlint.commands.why import why
    from headerlint.errors import HeaderlintError, SettingsError, TargetError, ToolchainError
    from headerlint.model.report import (
        Answer,
        Answers,
        Finding,
        HeaderRow,
        Report,
        Severity,
        Status,
    )
    from headerlint.output import render
    from headerlint.output.json import read_report
    from headerlint.settings import Settings, load_settings

    __version__: str

__all__ = [
    "Answer",
    "Answers",
    "Finding",
    "HeaderRow",
    "HeaderlintError",
    "Report",
    "Settings",
    "SettingsError",
    "Severity",
    "Status",
    "TargetError",
    "ToolchainError",
    "check",
    "diff",
    "load_settings",
    "read_report",
    "render",
    "vendor",
    "why",
]

# Every worker process imports this package, and needs none of these.
_HOMES = {
    "commands.check": ("check",),
    "commands.diff": ("diff",),
    "commands.vendor": ("vendor",),
    "commands.why": ("why",),
    "errors": ("HeaderlintError", "SettingsError", "TargetError", "ToolchainError"),
    "model.report": ("Answer", "Answers", "Finding", "HeaderRow", "Report", "Severity", "Status"),
    "output": ("render",),
    "output.json": ("read_report",),
    "settings": ("Settings", "load_settings"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module(f"{__name__}.model.report").VERSION
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
