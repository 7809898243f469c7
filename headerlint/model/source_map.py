"""Where an installed file comes from in the project's repository."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class SourceMap:
    """Turns installed paths into source paths, since CI shows annotations only on those."""

    prefixes: Mapping[str, str] = field(default_factory=dict)
    """Installed folder or file to its source, such as `ATen/` to `aten/src/ATen/`.

    The longest match wins, and the empty prefix matches every path.
    """
    line_offset: int = 0
    """How many lines installing adds at the top of each header."""

    def path(self, installed: str) -> str:
        parts = _parts(installed)
        for prefix in sorted(self.prefixes, key=lambda prefix: -len(_parts(prefix))):
            folders = _parts(prefix)
            if parts[: len(folders)] == folders:
                return "/".join(_parts(self.prefixes[prefix]) + parts[len(folders) :])
        return installed

    def line(self, installed: int) -> int:
        """Line 0, the whole file, stays 0."""
        return max(1, installed - self.line_offset) if installed else 0


def _parts(path: str) -> list[str]:
    return [part for part in path.split("/") if part not in ("", ".")]
