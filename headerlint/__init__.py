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
        ApiChange,
        ConfigRow,
        Finding,
        HeaderRow,
        Notice,
        Place,
        Related,
        Report,
        Severity,
        Status,
        Step,
    )
    from headerlint.output import render
    from headerlint.output.json import read_report
    from headerlint.settings import Device, Ignore, Settings, load_settings
    from headerlint.settings.options import Options

    __version__: str

__all__ = [
    "Answer",
    "Answers",
    "ApiChange",
    "ConfigRow",
    "Device",
    "Finding",
    "HeaderRow",
    "HeaderlintError",
    "Ignore",
    "Notice",
    "Options",
    "Place",
    "Related",
    "Report",
    "Settings",
    "SettingsError",
    "Severity",
    "Status",
    "Step",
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
# A name that is not listed is in `model.report`.
_HOMES = {
    "commands.check": ("check",),
    "commands.diff": ("diff",),
    "commands.vendor": ("vendor",),
    "commands.why": ("why",),
    "errors": ("HeaderlintError", "SettingsError", "TargetError", "ToolchainError"),
    "output": ("render",),
    "output.json": ("read_report",),
    "settings": ("Device", "Ignore", "Settings", "load_settings"),
    "settings.options": ("Options",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in (*__all__, "__version__"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = next((m for m, names in _HOMES.items() if name in names), "model.report")
        attribute = "VERSION" if name == "__version__" else name
        return getattr(import_module(f"{__name__}.{module}"), attribute)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
