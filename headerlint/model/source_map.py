"""Where an installed file comes from in the project's repository."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from headerlint.model.report import Place


@dataclass(frozen=True)
class SourceMap:
    """Turns installed paths into source paths, since CI shows annotations only on those."""

    prefixes: Mapping[str, str] = field(default_factory=dict)
    """Installed folder or file to its source, such as `ATen/` to `aten/src/ATen/`.

    The longest match wins, and the empty prefix matches every path.
    """
    line_offset: int = 0
    """How many lines installing adds at the top of each header."""

    def locate(self, path: str, line: int) -> Place:
        """The place in the repository. Line 0, the whole file, stays 0."""
        return Place(self._source_of(path), max(1, line - self.line_offset) if line else 0)

    def _source_of(self, path: str) -> str:
        parts = _parts(path)
        for installed in sorted(self.prefixes, key=lambda prefix: -len(_parts(prefix))):
            folders = _parts(installed)
            if parts[: len(folders)] == folders:
                return "/".join(_parts(self.prefixes[installed]) + parts[len(folders) :])
        return path


def _parts(path: str) -> list[str]:
    return [part for part in path.split("/") if part not in ("", ".")]
