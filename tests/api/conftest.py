import pytest


@pytest.fixture
def shared_cache(isolated, tmp_path_factory, monkeypatch):
    """One result cache for all tests that ask, so that each config's canary is compiled once."""
    monkeypatch.setenv("HEADERLINT_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "shared-cache"))
