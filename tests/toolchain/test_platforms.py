import pytest

from headerlint.errors import SettingsError, TargetError
from headerlint.toolchain import default_config


@pytest.mark.parametrize(
    ("tag", "config", "triple"),
    [
        ("manylinux_2_28_x86_64", "nocuda", "x86_64-linux-gnu"),
        ("linux_x86_64", "nocuda", "x86_64-linux-gnu"),
        ("manylinux2014_aarch64", "aarch64", "aarch64-linux-gnu"),
        ("manylinux2014_ppc64le", "ppc64le", "powerpc64le-linux-gnu"),
        ("manylinux_2_31_armv7l", "armv7", "armv7-linux-gnueabihf"),
        ("musllinux_1_2_x86_64", "musl", "x86_64-linux-musl"),
        ("musllinux_1_2_aarch64", "musl+aarch64", "aarch64-linux-musl"),
        ("macosx_11_0_arm64", "macos", "arm64-apple-macos13"),
        ("macosx_10_9_universal2", "macos", "arm64-apple-macos13"),
        ("macosx_10_9_x86_64", "macos+x86_64", "x86_64-apple-macos13"),
        ("win_amd64", "windows", "x86_64-pc-windows-msvc"),
        ("win_arm64", "windows+aarch64", "aarch64-pc-windows-msvc"),
        ("win32", "windows+i686", "i686-pc-windows-msvc"),
        ("any", "nocuda", "x86_64-linux-gnu"),
    ],
)
def test_a_wheels_tag_picks_the_platform(target, resolve, tag, config, triple):
    wheel = {"platform_tags": (tag,)}
    assert default_config(target(**wheel)) == config
    assert resolve(config, on=wheel).triple == triple
    assert resolve("thirdparty", on=wheel).triple == triple


def test_a_wheel_for_an_unknown_platform_is_not_taken_for_linux(target):
    with pytest.raises(TargetError, match="pyodide_2024_0_wasm32"):
        default_config(target(platform_tags=("pyodide_2024_0_wasm32",)))


@pytest.mark.parametrize(
    ("config", "triple"),
    [
        ("nocuda", "x86_64-linux-gnu"),
        ("aarch64+nocuda", "aarch64-linux-gnu"),
        ("nocuda+aarch64", "aarch64-linux-gnu"),
        ("aarch64+musl", "aarch64-linux-musl"),
        ("macos+nocuda", "arm64-apple-macos13"),
        ("x86_64+macos", "x86_64-apple-macos13"),
        ("board", "aarch64-unknown-linux-musl"),
        ("board+x86_64", "x86_64-linux-musl"),
        ("x86_64+board", "aarch64-unknown-linux-musl"),
    ],
)
def test_a_named_platform_wins_over_the_wheels(resolve, config, triple):
    tables = {"board": {"target": "aarch64-unknown-linux-musl"}}
    assert resolve(config, on={"platform_tags": ("win_arm64",)}, tables=tables).triple == triple


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"target": "wasm32-wasi"}, "no system headers"),
        ({"target": "aarch64-linux-android"}, "no system headers"),
        ({"target": "aarch46-linux-gnu"}, "Unknown architecture"),
        ({"extends": "macos+s390x"}, "macos on s390x"),
    ],
)
def test_a_platform_without_headers_is_refused(resolve, table, message):
    with pytest.raises(SettingsError, match=message):
        resolve("mine", tables={"mine": table})
