"""Python's own headers, which the headers of extension libraries include."""

import sysconfig
from pathlib import Path

from headerlint.model.setup import Origin, SearchDir
from headerlint.toolchain.platforms import Platform


def python_dirs(platform: Platform) -> list[SearchDir]:
    folder = Path(sysconfig.get_path("include"))
    return [SearchDir(folder, Origin.SYSTEM, "python")] if folder.is_dir() else []
