"""The keyword arguments that the Python API takes in place of settings."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from headerlint.settings.values import Device, Ignore

_Path = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """Each is the field of `Settings` of the same name. None means that it is not given."""

    package: str | None
    configure: bool | None
    configure_args: Sequence[str] | None
    since: str | None
    roots: Sequence[str] | None
    only: Sequence[str] | None
    exclude: Sequence[str] | None
    configs: Sequence[str] | None
    include_dirs: Sequence[_Path] | None
    with_targets: Sequence[_Path] | None
    compilers: Sequence[str] | None
    defines: Sequence[str] | None
    undefines: Sequence[str] | None
    std: str | None
    stdlib: str | None
    libclang: _Path | None
    cuda_home: _Path | None
    user_configs: Mapping[str, Mapping[str, Any]] | None
    user_backends: Mapping[str, Mapping[str, Any]] | None
    device: Device | None
    profile: str | None
    entry_points: Sequence[str] | None
    public: Sequence[str] | None
    private: Sequence[str] | None
    vendored: Sequence[str] | None
    fragments: Sequence[str] | None
    generated: Sequence[str] | None
    c_headers: Sequence[str] | None
    backend_paths: Mapping[str, Sequence[str]] | None
    guards: Mapping[str, str] | None
    dependencies: Sequence[str] | None
    external_libraries: Sequence[str] | None
    source_map: Mapping[str, str] | None
    source_line_offset: int | None
    select: Sequence[str] | None
    ignore: Sequence[str] | None
    ignores: Sequence[Ignore] | None
    severities: Mapping[str, str] | None
    fail_on: str | None
    allow: str | None
    baseline: _Path | None
    write_baseline: _Path | None
    prune_baseline: bool | None
    consumer: bool | None
    confirm_with: str | None
    suggest_patch: _Path | None
    fix: bool | None
    with_api: bool | None
    link: bool | None
    libs: Sequence[_Path] | None
    max_symbol_versions: Sequence[str] | None
    jobs: int | None
    exact: bool | None
    quick: bool | None
    cache: bool | None
    cache_dir: _Path | None
    cache_limit_mb: int | None
    timeout: float | None
    memory_limit_mb: int | None
    live_layers: bool | None
    scheduler: str | None
