"""Every option of a run. A field's key in the settings file is its name, with `-` for `_`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from headerlint.catalog.tables import key
from headerlint.errors import SettingsError, suggest
from headerlint.model.report import Severity, Step

ALLOWANCES = (*(step.value for step in Step), "declared")


@dataclass(frozen=True, kw_only=True)
class Ignore:
    """Findings that the user has chosen to live with. An empty list matches everything."""

    paths: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()
    reason: str


@dataclass(frozen=True, kw_only=True)
class Device:
    """A vendor's own device. Its name is both a config and a backend."""

    name: str
    target: str | None = None
    """The triple of its host; the `thirdparty` config's if None."""
    defines: tuple[str, ...] = ()
    include_dirs: tuple[Path, ...] = ()
    """Its SDK's include folders."""
    headers: tuple[str, ...] = ()
    """Globs for its SDK's headers, as included."""
    names: tuple[str, ...] = ()
    """Globs for the names that its SDK declares."""
    marks: tuple[str, ...] = ()
    """Words that mark a path as this backend's, beside its name."""
    guard: str | None = None
    """The macro under which the vendor keeps the device's code."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The command line overrides the settings file, which overrides the defaults here."""

    file: Path | None = field(default=None, metadata=key(None))
    """The settings file that was read."""

    # What is checked
    target: Path | None = None
    package: str | None = None
    configure: bool = False
    """Configure a checkout in a scratch folder, which runs its build files."""
    configure_args: tuple[str, ...] = field(default=(), metadata=key("configure-arg"))
    since: str | None = field(default=None, metadata=key(None))
    """A git revision. Only what is new since the merge base with it counts."""
    roots: tuple[str, ...] = ()
    """Include roots, relative to the target, in place of those that would be found."""
    only: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    # How it is compiled
    configs: tuple[str, ...] = field(default=(), metadata=key("config"))
    """If this is empty, the target's default config is used."""
    include_dirs: tuple[Path, ...] = ()
    with_targets: tuple[Path, ...] = field(default=(), metadata=key("with"))
    """Prefixes, packages or wheels that supply dependencies."""
    compilers: tuple[str, ...] = field(default=(), metadata=key("compiler"))
    """Commands of real compilers, with which every header must compile too."""
    defines: tuple[str, ...] = ()
    undefines: tuple[str, ...] = ()
    std: str | None = None
    stdlib: str | None = None
    libclang: Path | None = None
    cuda_home: Path | None = None
    user_configs: Mapping[str, Mapping[str, Any]] = field(
        default_factory=dict, metadata=key("configs")
    )
    """Tables as written, for `catalog.configs`. Their paths are relative to `folder`."""
    user_backends: Mapping[str, Mapping[str, Any]] = field(
        default_factory=dict, metadata=key("backends")
    )
    """Tables as written, for `catalog.backends`."""
    device: Device | None = None

    # What is known about the library. These add to the profile's fields of the same names.
    profile: str | None = None
    entry_points: tuple[str, ...] = ()
    public: tuple[str, ...] = ()
    private: tuple[str, ...] = ()
    vendored: tuple[str, ...] = ()
    fragments: tuple[str, ...] = ()
    generated: tuple[str, ...] = ()
    c_headers: tuple[str, ...] = ()
    backend_paths: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    guards: Mapping[str, str] = field(default_factory=dict)
    dependencies: tuple[str, ...] = ()
    external_libraries: tuple[str, ...] = ()
    source_map: Mapping[str, str] = field(default_factory=dict)
    source_line_offset: int | None = None

    # Rules and the gate
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    """Rules that are switched off."""
    ignores: tuple[Ignore, ...] = ()
    severities: Mapping[str, Severity] = field(default_factory=dict)
    fail_on: Severity = Severity.ERROR
    allow: str | None = None
    """The largest step that `diff` lets a release need: patch, minor, major or declared."""
    baseline: Path | None = None
    write_baseline: Path | None = field(default=None, metadata=key(None))
    prune_baseline: bool = field(default=False, metadata=key(None))
    consumer: bool = False
    """Build a program against the package with the real tools, which runs the package's files."""
    confirm_with: str | None = None
    suggest_patch: Path | None = field(default=None, metadata=key(None))
    fix: bool = field(default=False, metadata=key(None))
    with_api: bool = False

    # Link rules
    link: bool = True
    libs: tuple[Path, ...] = ()
    max_symbol_versions: tuple[str, ...] = ()

    # The engine
    jobs: int | None = None
    exact: bool = False
    quick: bool = False
    cache: bool = True
    cache_dir: Path | None = None
    cache_limit_mb: int = 1024
    timeout: float = 300
    memory_limit_mb: int | None = None
    live_layers: bool = True
    scheduler: str | None = None

    def __post_init__(self) -> None:
        for name in ("jobs", "timeout", "cache_limit_mb", "memory_limit_mb"):
            value = getattr(self, name)
            if value is not None and not 0 < value < math.inf:
                raise SettingsError(f"'{name.replace('_', '-')}' must be above 0, not {value:g}.")
        if self.allow is not None and self.allow not in ALLOWANCES:
            raise SettingsError(
                f"{self.source}: 'allow' cannot be '{self.allow}'.", suggest(self.allow, ALLOWANCES)
            )
        for number, ignore in enumerate(self.ignores, 1):
            if not ignore.reason.strip():
                raise SettingsError(
                    f"{self.source}: 'ignores[{number}].reason' is blank.",
                    "Say why these findings are acceptable.",
                )
            if not (ignore.paths or ignore.rules or ignore.subjects):
                raise SettingsError(
                    f"{self.source}: 'ignores[{number}]' would hide every finding.",
                    "Give it paths, rules or subjects.",
                )

    @property
    def source(self) -> str:
        """What an error calls these settings."""
        return str(self.file or "Settings")

    @property
    def folder(self) -> Path:
        """Where the settings file's relative paths start."""
        return self.file.parent if self.file else Path.cwd()
