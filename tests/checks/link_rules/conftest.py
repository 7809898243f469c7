from pathlib import Path

import pytest
from real_linker import Package, read_in_process  # noqa: F401


@pytest.fixture
def package(tmp_path: Path) -> Package:
    return Package(tmp_path / "acme")
