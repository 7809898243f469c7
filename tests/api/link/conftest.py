from pathlib import Path

import pytest
from real_linker import Package


@pytest.fixture
def package(tmp_path: Path) -> Package:
    return Package(tmp_path / "acme")
