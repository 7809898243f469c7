from pathlib import Path

import pytest

from headerlint.catalog.configs import read_configs
from headerlint.catalog.profiles import Profile
from headerlint.model.target import Target
from headerlint.toolchain import resolve_setup


@pytest.fixture
def target(tmp_path):
    def make(**fields):
        empty = {"roots": (tmp_path,), "files": {}, "headers": ()}
        return Target(name="acme", folder=tmp_path, **empty | fields)

    return make


@pytest.fixture
def resolve(target):
    """`resolve("a+b", on={fields of the target}, tables={the user's configs}, **options)`."""

    def run(name, on=None, profile=None, tables=None, **options):
        configs = read_configs(tables or {}, "settings", Path.cwd())
        profile = profile or Profile()
        return resolve_setup(name, target(**on or {}), profile, user_configs=configs, **options)

    return run
