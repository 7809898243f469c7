from pathlib import Path

import pytest

from headerlint.catalog.configs import compose, load_configs, read_configs
from headerlint.errors import SettingsError


def configs(**tables):
    return load_configs(read_configs(tables, "headerlint.toml", Path("/project")))


def test_the_later_part_wins_where_two_disagree():
    known = configs(
        debug={"undefines": ["NDEBUG"], "defines": ["LEVEL=1"]}, b={"defines": "LEVEL=2"}
    )
    config = compose("cxx17+ndebug+debug+b+cxx20", known)
    assert (config.std, config.defines, config.undefines) == ("c++20", ("LEVEL=2",), ("NDEBUG",))
    assert compose("debug+ndebug", known).undefines == ()


def test_a_config_has_all_that_it_extends():
    known = configs(npu={"extends": "thirdparty+aarch64", "include-dirs": ["sdk"], "std": "c++20"})
    config = compose("npu", known)
    assert config.parts == ("thirdparty", "aarch64", "npu")
    assert (config.arch, config.defines) == ("aarch64", ("NDEBUG",))
    assert config.include_dirs == (Path("/project/sdk"),)


def test_a_table_with_a_built_in_name_adds_to_it():
    config = compose("thirdparty", configs(thirdparty={"extends": "thirdparty", "defines": ["X"]}))
    assert config.defines == ("NDEBUG", "X")


def test_flags_keep_their_repeats():
    known = configs(a={"arguments": ["-include", "a.h"]}, b={"arguments": ["-include", "b.h"]})
    assert compose("a+b", known).arguments == ("-include", "a.h", "-include", "b.h")


@pytest.mark.parametrize(
    ("name", "tables", "message", "hint"),
    [
        ("nocdua", {}, "Unknown config 'nocdua'", "nocuda"),
        ("nocuda+", {}, "Unknown config 'nocuda+'", "aarch64"),
        ("a", {"a": {"extends": "b"}, "b": {"extends": "a"}}, "a > b > a", ""),
        ("a", {"a": {"define": ["X"]}}, "unknown key 'configs.a.define'", "defines"),
        ("a", {"a": {"std": 20}}, "'configs.a.std' must be text", ""),
        ("a", {"a+b": {}}, "cannot name a config", "letters"),
    ],
)
def test_bad_configs_are_refused_by_name(name, tables, message, hint):
    with pytest.raises(SettingsError) as refused:
        compose(name, configs(**tables))
    assert message in refused.value.message
    assert hint in (refused.value.hint or "")
