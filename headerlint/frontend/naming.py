"""Names files so that results do not depend on where the target or the toolchain is installed."""

import os
from collections.abc import Iterable
from pathlib import Path

from headerlint.model.setup import Origin, SearchDir

_ELSEWHERE = "<file>/"


class Naming:
    """Maps this machine's paths to the names of `model.facts`.

    A symlink is named after the file that it points to, if that lies in a known folder, so that
    one fault has one place.
    """

    def __init__(self, search: Iterable[SearchDir]) -> None:
        prefixes: dict[str, tuple[bool, str]] = {}
        for index, folder in enumerate(search):
            own = folder.origin is Origin.LIBRARY
            name = "" if own else f"<{folder.label or index}>/"
            for path in (os.path.realpath(folder.path), os.path.abspath(folder.path)):
                prefixes.setdefault(os.path.join(path, ""), (own, name))

        def precedence(prefix: str) -> tuple[bool, int]:
            # The outermost of the target's roots, else the innermost of the other folders.
            own = prefixes[prefix][0]
            return not own, len(prefix) if own else -len(prefix)

        self._prefixes = [(path, prefixes[path][1]) for path in sorted(prefixes, key=precedence)]
        self._real_folders: dict[str, str] = {}
        self._names: dict[str, str] = {}

    def name(self, path: str) -> str:
        if (known := self._names.get(path)) is None:
            real = self.real(path)
            known = self._names[path] = (
                self._under_prefix(real)
                or self._under_prefix(os.path.normpath(path))
                or f"{_ELSEWHERE}{real.replace(os.sep, '/').lstrip('/')}"
            )
        return known

    def is_stray(self, path: str, archive: Path | None) -> bool:
        """Whether a file lies outside both the unpacked archive, if any, and the search folders."""
        if archive is None or not self.name(path).startswith(_ELSEWHERE):
            return False
        return not Path(self.real(path)).is_relative_to(archive)

    def real(self, path: str) -> str:
        """`os.path.realpath`, with the work for each folder done once."""
        if os.path.islink(path):
            return os.path.realpath(path)
        folder, base = os.path.split(path)
        return os.path.join(self.real_folder(folder), base)

    def real_folder(self, folder: str) -> str:
        if (real := self._real_folders.get(folder)) is None:
            real = self._real_folders[folder] = os.path.realpath(folder)
        return real

    def scrub(self, message: str) -> str:
        """A compiler's message with names for the paths in it, as in `(lambda at /a/b.h:1:2)`."""
        if os.sep in message:
            for prefix, name in self._prefixes:
                message = message.replace(prefix, name)
        return message

    def _under_prefix(self, path: str) -> str | None:
        for prefix, name in self._prefixes:
            if path.startswith(prefix):
                return name + path[len(prefix) :].replace(os.sep, "/")
        return None
