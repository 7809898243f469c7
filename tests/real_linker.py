"""Small libraries built with real toolchains, and a user's program linked against them."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from headerlint.inputs.binaries import formats
from headerlint.inputs.binaries.reader import Reader

API = """
#pragma once
#if defined(_WIN32) && defined(BUILDING)
#define ACME_API __declspec(dllexport)
#elif defined(_WIN32)
#define ACME_API __declspec(dllimport)
#else
#define ACME_API __attribute__((visibility("default")))
#endif
"""
LINK_RULES = {
    "abi-mismatch",
    "export-removed",
    "inline-needs-hidden-symbol",
    "library-undefined-symbol",
    "needed-library-missing",
    "symbol-in-backend-library",
    "symbol-not-exported",
    "symbol-version-too-new",
}
MSVC = ("--target=x86_64-pc-windows-msvc", "-fno-rtti", "-fno-exceptions")
APPLE = ("--target=arm64-apple-macos13", "-nostdinc", "-fno-rtti", "-fno-exceptions")


def program(name: str) -> str:
    """Debian numbers LLVM's programs. The newest of each is taken, so that they fit together."""
    for candidate in (
        *(f"{name}-{n}" for n in range(24, 13, -1) if name != "g++"),
        name,
        f"{name}-posix",
    ):
        if path := shutil.which(candidate):
            return path
    pytest.skip(f"needs {name}")


@pytest.fixture
def read_in_process(monkeypatch: pytest.MonkeyPatch) -> None:
    """Starting the reader's process takes longer than all else in a small check."""
    monkeypatch.setattr(Reader, "contents", lambda _, path: formats.read_contents(path))
    monkeypatch.setattr(Reader, "local_symbols", lambda _, path: formats.read_local_symbols(path))
    monkeypatch.setattr(Reader, "strings", lambda _, path: formats.read_strings(path))


def faults(report) -> list[tuple[str, str]]:
    return [(f.rule, f.subject) for f in report.findings if f.rule in LINK_RULES]


@dataclass(frozen=True)
class Package:
    """`include/acme.h` and what is built under `lib/`."""

    folder: Path

    @property
    def scratch(self) -> Path:
        path = self.folder.with_name(self.folder.name + "-build")
        path.mkdir(parents=True, exist_ok=True)
        return path

    def header(self, text: str, name: str = "acme.h") -> "Package":
        path = self.folder / "include" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(API + text + "\n")
        return self

    def run(self, *words: object, must_pass: bool = True) -> str:
        """The errors of a tool; empty if it succeeds."""
        done = subprocess.run(
            list(map(str, words)), cwd=self.folder, capture_output=True, text=True, check=False
        )
        assert not (must_pass and done.returncode), done.stdout + done.stderr
        return done.stdout + done.stderr if done.returncode else ""

    def compile(self, compiler: str, source: str, *flags: str, name: str = "part") -> Path:
        file = self.scratch / f"{name}.cpp"
        file.write_text(f"#include <acme.h>\n{source}\n")
        self.run(program(compiler), "-c", "-Iinclude", *flags, file, "-o", file.with_suffix(".o"))
        return file.with_suffix(".o")

    def output(self, path: str) -> Path:
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / path

    def shared(self, source: str, *link: str, path: str = "lib/libacme.so") -> Path:
        part = self.compile("g++", source, "-fPIC", "-fvisibility=hidden")
        soname = f"-Wl,-soname,{Path(path).name}"
        self.run("g++", "-shared", part, "-Llib", soname, *link, "-o", self.output(path))
        return self.folder / path

    def static(self, source: str, path: str = "lib/libacme.a", mode: str = "rcs") -> Path:
        part = self.compile("g++", source, "-fvisibility=hidden")
        self.run(program("ar"), mode, self.output(path), part)
        return self.folder / path

    def link_user(self, source: str, *flags: str) -> str:
        part = self.compile("g++", source, name="user")
        words = (part, "-Llib", *(flags or ["-lacme"]), "-o", self.scratch / "user")
        return self.run("g++", *words, must_pass=False)

    def dll(self, source: str, *link: object, name: str = "acme") -> Path:
        """With Microsoft's ABI, and with no C runtime, which only Windows has."""
        part = self.compile("clang++", source, *MSVC, "-DBUILDING")
        output = self.output(f"lib/{name}.dll")
        words = ("/dll", "/noentry", "/nodefaultlib", f"/out:{output}", part, *link)
        self.run(program("lld-link"), *words)
        return output

    def link_windows_user(self, source: str) -> str:
        part = self.compile("clang++", source, *MSVC, name="user")
        words = ("/entry:main", "/subsystem:console", "/nodefaultlib", part, "lib/acme.lib")
        output = f"/out:{self.scratch / 'user.exe'}"
        return self.run(program("lld-link"), *words, output, must_pass=False)

    def _ld64(self, *words: object, must_pass: bool = True, arch: str = "arm64") -> str:
        platform = ("-arch", arch, "-platform_version", "macos", "13", "13", "-fixup_chains")
        return self.run(program("ld64.lld"), *platform, "-dylib", *words, must_pass=must_pass)

    def dylib(
        self, source: str, *link: str, path: str = "lib/libacme.dylib", arch: str = "arm64"
    ) -> Path:
        target = f"--target={arch}-apple-macos13"
        part = self.compile("clang++", source, *APPLE, target, "-fvisibility=hidden")
        name = ("-install_name", f"@rpath/{Path(path).name}")
        self._ld64(part, *name, *link, "-o", self.output(path), arch=arch)
        return self.folder / path

    def link_apple_user(self, source: str) -> str:
        part = self.compile("clang++", source, *APPLE, name="user")
        return self._ld64(part, "lib/libacme.dylib", "-o", self.scratch / "user", must_pass=False)

    def wheel(self, tag: str, requires: str = "") -> Path:
        """The package as `acme/` in a wheel."""
        root = self.scratch / "wheel"
        shutil.rmtree(root, ignore_errors=True)
        shutil.copytree(self.folder, root / "acme")
        info = root / "acme-1.0.dist-info"
        info.mkdir()
        (info / "WHEEL").write_text(f"Wheel-Version: 1.0\nTag: py3-none-{tag}\n")
        needs = f"Requires-Dist: {requires}\n" if requires else ""
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: acme\nVersion: 1.0\n{needs}")
        archive = Path(shutil.make_archive(str(self.scratch / "acme"), "zip", root))
        return archive.replace(self.scratch / f"acme-1.0-py3-none-{tag}.whl")
