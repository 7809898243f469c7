"""What is known about rules, backends, configs and libraries: the data under `rules/`."""

from pathlib import Path


def data_folder() -> Path:
    """Finds `rules/`: inside the package when installed, and beside it in a checkout."""
    package = Path(__file__).resolve().parent.parent
    installed = package / "rules"
    return installed if installed.is_dir() else package.parent / "rules"
