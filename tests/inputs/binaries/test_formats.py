"""Each format, whole and damaged."""

import random
import sys
from collections.abc import Callable
from pathlib import Path

import pytest
from real_linker import APPLE, MSVC, Package, program

from headerlint.inputs.binaries.formats import read_contents, read_local_symbols
from headerlint.inputs.binaries.reader import Reader, ReaderLostError
from headerlint.model.binaries import Format, Role

CODE = 'extern "C" { int hidden() { return 0; } ACME_API int shown() { return hidden(); } }'


def archive(package: Package, flags: tuple[str, ...], mode: str = "rcs") -> Path:
    part = package.compile("clang++", CODE, *flags, "-DBUILDING")
    package.run(program("llvm-ar"), mode, package.output("lib/liba.a"), part)
    return package.folder / "lib/liba.a"


def universal(package: Package) -> Path:
    thin = [package.dylib(CODE, path=f"{arch}.dylib", arch=arch) for arch in ("arm64", "x86_64")]
    package.run(program("llvm-lipo"), "-create", *thin, "-output", "both.dylib")
    return package.folder / "both.dylib"


BUILDS: dict[str, tuple[Callable[[Package], Path], Format, Role]] = {
    "so": (lambda p: p.shared(CODE), Format.ELF, Role.SHARED),
    "a": (lambda p: p.static(CODE), Format.ELF, Role.STATIC),
    "a with no index": (lambda p: p.static(CODE, mode="rcS"), Format.ELF, Role.STATIC),
    "dll": (lambda p: p.dll(CODE), Format.PE, Role.SHARED),
    "import library": (lambda p: p.dll(CODE).with_suffix(".lib"), Format.PE, Role.IMPORT),
    "lib": (lambda p: archive(p, MSVC), Format.PE, Role.STATIC),
    "dylib": (lambda p: p.dylib(CODE), Format.MACHO, Role.SHARED),
    "universal": (universal, Format.MACHO, Role.SHARED),
    "Apple a": (lambda p: archive(p, APPLE), Format.MACHO, Role.STATIC),
    "bitcode": (lambda p: archive(p, ("-flto",)), Format.BITCODE, Role.STATIC),
}


@pytest.mark.parametrize("kind", BUILDS)
def test_a_format_is_read_whole_and_refused_when_cut(kind: str, tmp_path: Path) -> None:
    build, format_, role = BUILDS[kind]
    path = build(Package(tmp_path / "acme").header(""))
    binaries = read_contents(path).binaries
    exports = ("hidden", "shown") if role is Role.STATIC else ("shown",)
    assert {(b.format, b.role, b.exports) for b in binaries} == {(format_, role, exports)}
    assert len({binary.arch for binary in binaries}) == (2 if kind == "universal" else 1)
    if role is Role.SHARED and format_ is not Format.PE:
        assert "hidden" in read_local_symbols(path) and "shown" not in read_local_symbols(path)

    whole = path.read_bytes()
    for size in {
        0,
        3,
        20,
        70,
        len(whole) - 2,
        *random.Random(kind).sample(range(9, len(whole) - 1), 12),
    }:
        path.write_bytes(whole[:size])
        assert read_contents(path).problem, f"cut to {size} of {len(whole)} bytes"


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"!<thin>\n", "thin archive"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (b"\0asm\1\0\0\0", "not an ELF"),
        (b"\xca\xfe\xba\xbe\0\0\0\x41", "not an ELF"),
    ],
)
def test_a_foreign_file_is_told_apart(content: bytes, problem: str, tmp_path: Path) -> None:
    (tmp_path / "liba.so").write_bytes(content)
    assert problem in read_contents(tmp_path / "liba.so").problem


def test_a_reader_that_hangs_is_stopped(tmp_path: Path) -> None:
    hanging = (sys.executable, "-c", "import time; time.sleep(60)")
    with Reader(0.1, hanging) as reader, pytest.raises(ReaderLostError, match="took over"):
        reader.contents(tmp_path)
