"""Fixtures for all tests: trees on disk, and runs that see nothing of this machine's own setup."""

import json
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> Path:
    """A working directory with empty settings and a cache of its own."""
    home = tmp_path_factory.mktemp("home")
    (home / "headerlint.toml").touch()
    work = home / "work"
    work.mkdir()
    monkeypatch.chdir(work)
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))
    monkeypatch.setenv("HEADERLINT_CACHE_DIR", str(home / "cache" / "headerlint"))
    monkeypatch.setenv("COLUMNS", "120")
    for name in ("FORCE_COLOR", "NO_COLOR", "GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY"):
        monkeypatch.delenv(name, raising=False)
    return work


@pytest.fixture
def tree(tmp_path: Path) -> Callable[..., Path]:
    """`tree({"a/b.h": "text"}, under="include")` writes files and returns their folder."""

    def write(files: Mapping[str, str | bytes], under: str = "include") -> Path:
        folder = tmp_path / under
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                content = textwrap.dedent(content).removeprefix("\n").encode()
            path.write_bytes(content)
        return folder

    return write


@pytest.fixture
def check(tree: Callable[..., Path]) -> Callable[..., Any]:
    """`check(files or a path, **options)` gives the Report. Options are the fields of Settings."""
    import headerlint

    def run(target: Mapping[str, str | bytes] | Path, **options: Any) -> Any:
        options.setdefault("jobs", 1)
        return headerlint.check(tree(target) if isinstance(target, Mapping) else target, **options)

    return run


@dataclass(frozen=True)
class Result:
    exit_code: int
    stdout: str
    stderr: str

    @property
    def json(self) -> Any:
        return json.loads(self.stdout)


@pytest.fixture
def cli(capsys: pytest.CaptureFixture[str]) -> Callable[..., Result]:
    """`cli(target, "--format", "json")` runs the command line in this process."""
    from headerlint.cli import run

    def invoke(*arguments: object) -> Result:
        capsys.readouterr()
        exit_code = run([str(argument) for argument in arguments])
        return Result(exit_code, *capsys.readouterr())

    return invoke


@pytest.fixture
def shared_cache(isolated, tmp_path_factory, monkeypatch):
    """One result cache for all tests that ask, so that each config's canary is compiled once."""
    monkeypatch.setenv("HEADERLINT_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "shared-cache"))
