"""The architectures and operating systems that configs can name."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from headerlint.catalog import data_folder
from headerlint.catalog.tables import read_table, read_toml

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Architecture:
    name: str
    aliases: tuple[str, ...] = ()
    """Its other names in triples and wheel tags."""
    backend: str | None = None
    bits: int = 64
    big_endian: bool = False
    musl_name: str
    """Its name among musl's folders."""
    kernel_name: str
    abi: str = ""
    """The end of its Linux triples, such as `eabihf`."""


@dataclass(frozen=True, kw_only=True)
class ToolchainGap:
    """Headers that real machines have and this toolchain does not."""

    name: str
    headers: tuple[str, ...]
    reason: str
    """Follows "it needs HEADER,"."""
    systems: tuple[str, ...] = ()
    """The systems that lack the headers. If this is empty, all do."""
    unless: str | None = None
    """The label of a search folder that supplies the headers, if the setup has it."""
    not_in_libcxx: bool = False
    """Another C++ library has them. They are a gap only where libc++ stands in for that one."""


@dataclass(frozen=True, kw_only=True)
class System:
    name: str
    triple: str
    """This and `folders` may name `{arch}`, `{abi}`, `{musl}` and `{kernel}`."""
    marks: tuple[str, ...]
    """Words that identify it in a triple."""
    tags: tuple[str, ...]
    """How its wheel tags start."""
    architectures: tuple[str, ...]
    """The first is the default."""
    folders: tuple[str, ...]
    """The bundled C library's, in search order."""
    shims: tuple[str, ...] = ()
    """Folders of our own headers that go before the compiler's."""
    backends: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()
    libcxx_arguments: tuple[str, ...] = ()
    ignore_case: bool = False


def _read(kind: type[T], name: str) -> dict[str, T]:
    path = data_folder() / "configs" / "platforms" / name
    return {
        title: read_table(kind, table, str(path), at=title, name=title)
        for title, table in read_toml(path).items()
    }


@cache
def load_architectures() -> Mapping[str, Architecture]:
    return _read(Architecture, "architectures.toml")


@cache
def load_systems() -> Mapping[str, System]:
    return _read(System, "systems.toml")


@cache
def load_gaps() -> tuple[ToolchainGap, ...]:
    return tuple(_read(ToolchainGap, "gaps.toml").values())
