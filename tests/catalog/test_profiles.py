import re

import pytest

from headerlint.catalog.backends import load_backends
from headerlint.catalog.configs import load_configs
from headerlint.catalog.profiles import detect_profile, get_profile, load_profiles


@pytest.mark.parametrize("name", load_profiles())
def test_a_profile_is_found_by_its_files_and_names_only_what_exists(name):
    profile = get_profile(name)
    assert detect_profile(profile.detect) is profile
    assert detect_profile(profile.detect[1:]).name == "none"
    assert {*profile.guards, *profile.backend_paths, *profile.backend_defines} <= {*load_backends()}
    # A config of the profile's own has to set something that a built-in one could not.
    assert {n for n, each in profile.configs.items() if not each.arguments} <= load_configs().keys()
    assert all(re.compile(clue.holds) for clue in profile.clues)


def test_two_libraries_in_one_folder_get_the_profile_of_the_one_that_bundles_the_other():
    torch, pybind11, numpy = (get_profile(name).detect for name in ("torch", "pybind11", "numpy"))
    assert detect_profile(torch + pybind11).name == "torch"
    assert detect_profile(numpy + pybind11).name == "none"
