import hashlib
import zipfile
from pathlib import Path

import pytest

from corpus import wheels
from headerlint.errors import HeaderlintError


@pytest.fixture
def published(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """A pinned wheel `acme` that pip finds in a local folder."""
    file = tmp_path / "acme-1.0-py3-none-any.whl"
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("acme/include/a.h", "int a();\n")
        archive.writestr(
            "acme-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: acme\nVersion: 1.0\n"
        )
        archive.writestr("acme-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    digest = hashlib.sha256(file.read_bytes()).hexdigest()
    wheel = wheels.Wheel(name="acme", file=file.name, platform="any", sha256=digest)
    monkeypatch.setattr(wheels, "load_wheels", lambda: {"acme": wheel})
    monkeypatch.setenv("HEADERLINT_CORPUS", str(tmp_path / "kept"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    return file


def test_a_wheel_is_fetched_once_and_refused_when_its_hash_differs(published: Path) -> None:
    pytest.importorskip("pip")
    kept = wheels.fetch("acme")
    published.unlink()
    assert (wheels.unpacked("acme") / "acme/include/a.h").read_text() == "int a();\n"
    kept.write_bytes(b"other")
    with pytest.raises(HeaderlintError, match="pinned hash"):
        wheels.fetch("acme")
