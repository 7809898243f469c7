"""Reads revisions from git. Neither the work tree nor the index is written to."""

import os
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from headerlint.errors import TargetError
from headerlint.model.scratch import scratch

# A hook runs with these set, and they would send every other repository's git to its own.
_OF_ONE_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
_OPTIONS = ("-c", "core.fsmonitor=false", "-c", "core.splitIndex=false")
_WHOLE_TREE = ("-c", "core.sparseCheckout=false", "-c", f"core.hooksPath={os.devnull}")
_SUBMODULE = "160000"
_IN_CI = "In CI, set `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab)."


def environment() -> dict[str, str]:
    """The environment for git, and for the tools that may run it."""
    return {name: value for name, value in os.environ.items() if name not in _OF_ONE_REPOSITORY}


@dataclass(frozen=True)
class Repository:
    top: Path

    @classmethod
    def around(cls, path: Path) -> "Repository":
        """The repository whose work tree holds the folder."""
        done = _git(path if os.path.isdir(path) else path.parent, ["rev-parse", "--show-toplevel"])
        if done.returncode:
            raise TargetError(
                f"A revision needs a git checkout, and git says of {path}: {_complaint(done)}",
                "Give a checkout or its build folder, or compare two targets with `diff`.",
            )
        return cls(Path(os.fsdecode(done.stdout).rstrip("\r\n")))

    def find(self, revision: str) -> str | None:
        """The commit that a branch, a tag or any other revision names."""
        named = ["rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"]
        return _git(self.top, named).stdout.decode().strip() or None

    def commit(self, revision: str) -> str:
        """As `find`, but a revision that is not there is refused, with what to fetch."""
        if found := self.find(revision):
            return found
        if self.find(f"origin/{revision}"):
            hint = f"Did you mean 'origin/{revision}'?"
        elif self.is_shallow:
            hint = f"This clone is shallow. Run `{_fetch(revision)}`. {_IN_CI}"
        else:
            hint = "Check its spelling, or run `git fetch --tags`."
        raise TargetError(f"The repository {self.top} has no revision '{revision}'.", hint)

    def merge_base(self, revision: str) -> str:
        """The commit at which the current branch left `revision`."""
        found = _git(self.top, ["merge-base", self.commit(revision), "HEAD"])
        if not found.returncode:
            return found.stdout.decode().strip()
        if self.is_shallow:
            raise TargetError(
                f"This clone is too shallow to show where HEAD left '{revision}'.",
                f"Run `git fetch --unshallow`. {_IN_CI}",
            )
        raise TargetError(f"HEAD and '{revision}' have no commit in common.")

    @property
    def is_shallow(self) -> bool:
        return _git(self.top, ["rev-parse", "--is-shallow-repository"]).stdout.strip() == b"true"

    def changes(self, commit: str) -> dict[str, str]:
        """The paths that may differ in the work tree, each with git's letter: A, M, D or T."""
        # Unlike `git diff`, this never refreshes the index.
        words = self._list(["diff-index", "-z", "--name-status", "--no-renames", commit, "--"])
        untracked = self._list(["ls-files", "-z", "--others", "--exclude-standard"])
        return dict.fromkeys(untracked, "A") | dict(zip(words[1::2], words[::2], strict=True))

    def tracks(self, folder: Path) -> bool:
        """Whether any file under the folder is under version control."""
        return bool(self._list(["ls-files", "-z", "--", f":(literal){self.relative(folder)}"]))

    def ignored(self, folder: str) -> list[str]:
        """The files under a folder that git is told to ignore."""
        listing = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"]
        return self._list([*listing, f":(literal){folder}"])

    def export(self, commit: str, into: Path, paths: Sequence[str] = (".",)) -> None:
        """Writes the commit's files under `paths`, and those of submodules that are checked out.

        `git archive` would leave out what `.gitattributes` marks as `export-ignore`.
        """
        with scratch() as folder:
            index = {"GIT_INDEX_FILE": os.path.join(folder, "index"), "GIT_LFS_SKIP_SMUDGE": "1"}
            self._list([*_WHOLE_TREE, "read-tree", "--no-recurse-submodules", commit], index)
            wanted, files = set(paths), []
            for entry in self._list(["ls-files", "-z", "--stage"], index):
                (mode, name, _), path = entry.partition("\t")[0].split(), entry.partition("\t")[2]
                is_wanted = not wanted.isdisjoint(_with_folders(path))
                if mode != _SUBMODULE:
                    files += [path] if is_wanted else []
                elif is_wanted and os.path.exists(self.top / path / ".git"):
                    inner = Repository(self.top / path)
                    inner.export(inner.commit(name), into / path)
            writing = ["checkout-index", "-z", "--stdin", f"--prefix={into.as_posix()}/"]
            self._list([*_WHOLE_TREE, *writing], index, files)

    def relative(self, path: Path) -> str | None:
        """The path from the top, if it lies in the work tree."""
        real = Path(os.path.realpath(path.parent), path.name)
        real = Path(os.path.realpath(real)) if os.path.isdir(real) else real
        return real.relative_to(self.top).as_posix() if real.is_relative_to(self.top) else None

    def _list(
        self, arguments: list[str], more: dict[str, str] | None = None, given: Iterable[str] = ()
    ) -> list[str]:
        done = _git(self.top, arguments, more, b"".join(os.fsencode(p) + b"\0" for p in given))
        if done.returncode:
            raise TargetError(f"git cannot read {self.top}: {_complaint(done)}")
        return os.fsdecode(done.stdout).split("\0")[:-1]


def _with_folders(path: str) -> list[str]:
    parts = path.split("/")
    return [".", *("/".join(parts[:end]) for end in range(1, len(parts) + 1))]


def _fetch(revision: str) -> str:
    if revision.startswith("HEAD"):
        return "git fetch --unshallow"
    return "git fetch --unshallow --tags origin '+refs/heads/*:refs/remotes/origin/*'"


def _git(
    folder: Path, arguments: list[str], more: dict[str, str] | None = None, given: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            ["git", "-C", folder, *_OPTIONS, *arguments],
            input=given,
            capture_output=True,
            env=environment() | {"GIT_OPTIONAL_LOCKS": "0"} | (more or {}),
            check=False,
        )
    except OSError as error:
        raise TargetError(f"A revision needs git, which cannot run: {error.strerror}.") from error


def _complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    return " ".join(done.stderr.decode(errors="replace").split())
