from pathlib import Path

import pytest

from headerlint.errors import SettingsError
from headerlint.model.report import Severity
from headerlint.settings import Device, Ignore, load_settings

TEXT = """\
version = 1
config = ["nocuda", "mine"]
include-dirs = ["deps/include"]
defines = ["A=1"]
fail_on = "warning"
public = "acme/**"
timeout = 20

[severities]
macro-leak = "error"

[[ignores]]
paths = ["acme/old/**"]
reason = '''Goes
soon.'''

[configs.mine]
defines = ["MINE"]

[device]
name = "npu"
include-dirs = ["../sdk"]
"""


@pytest.fixture
def load(tmp_path):
    def read(text, name="headerlint.toml", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_settings(tmp_path / name, **options)

    return read


def test_values_are_typed_and_paths_start_at_the_file(load, tmp_path):
    settings = load(TEXT)
    assert settings.configs == ("nocuda", "mine")
    assert settings.include_dirs == (tmp_path / "deps/include",)
    assert settings.fail_on is Severity.WARNING
    assert settings.public == ("acme/**",)
    assert settings.severities == {"macro-leak": Severity.ERROR}
    assert settings.ignores == (Ignore(paths=("acme/old/**",), reason="Goes\nsoon."),)
    assert settings.user_configs == {"mine": {"defines": ["MINE"]}}
    assert settings.device == Device(name="npu", include_dirs=(tmp_path / "../sdk",))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_how_it_was_saved_makes_no_difference(load, encoding, newline):
    assert load(TEXT.replace("\n", newline).encode(encoding)) == load(TEXT)


@pytest.mark.parametrize("name", ["headerlint.toml", "pyproject.toml"])
def test_a_file_in_utf_16_is_refused_and_not_passed_over(isolated, name):
    (isolated / name).write_text("[tool.headerlint]\njobs = 2\n", encoding="utf-16")
    with pytest.raises(SettingsError, match=f"{name}: line 1 is not UTF-8"):
        load_settings()


def test_options_win_and_macros_add_up(load, tmp_path):
    settings = load(TEXT, configs=["aarch64"], defines=["A=2"], include_dirs=["x"], timeout=None)
    assert settings.configs == ("aarch64",)
    assert settings.defines == ("A=1", "A=2")
    assert settings.include_dirs == (Path("x"), tmp_path / "deps/include")
    assert settings.timeout == 20


def test_configs_may_be_chosen_in_the_plural(load):
    assert load('configs = ["aarch64"]').configs == ("aarch64",)


def test_the_nearest_file_with_our_settings_is_found(tree, monkeypatch):
    top = tree(
        {
            "pyproject.toml": "[tool.headerlint]\njobs = 1\n",
            "a/pyproject.toml": "[tool.other]\n",
            "a/b/pyproject.toml": "not TOML",
            "c/pyproject.toml": "[tool.headerlint]\njobs = 2\n",
            "c/headerlint.toml": "jobs = 3\n",
        }
    )
    for folder, jobs in (("a/b", 1), ("c", 3)):
        monkeypatch.chdir(top / folder)
        assert load_settings().jobs == jobs


@pytest.mark.parametrize(
    ("text", "cause", "hint"),
    [
        ("exlude = []", "unknown key 'exlude'", "'exclude'"),
        ('[device]\nname = "x"\ndefnes = []', "unknown key 'device.defnes'", "'defines'"),
        ('jobs = "2"', "'jobs' must be a whole number, not '2'", ""),
        ("jobs = true", "'jobs' must be a whole number", ""),
        ("jobs = 0", "'jobs' must be above 0", ""),
        ("timeout = nan", "'timeout' must be above 0", ""),
        ("only = [1]", r"'only\[1\]' must be text", ""),
        ('severities = ["x"]', "'severities' must be a table", ""),
        ('fail-on = "warn"', "'fail-on' cannot be 'warn'", "'warning'"),
        ('fail-on = "note"\nfail_on = "note"', "given twice", ""),
        ('[[ignores]]\npaths = ["a"]', r"'ignores\[1\].reason' is missing", ""),
        ('[[ignores]]\npaths = ["a"]\nreason = " "', "is blank", "why"),
        ('[[ignores]]\nreason = "noise"', "would hide every finding", "paths"),
        ('[[ignore]]\npaths = ["a"]\nreason = "x"', "'ignore' lists rules", "[[ignores]]"),
        ("version = 2\nfuture = 1", "version 2", "Upgrade"),
        ("a = = 1", "not valid TOML.*line 1", ""),
        ('cache-dir = "C:\\cache"', "not valid TOML", "'/'"),
        (b'\nstd = "\xe9"', "line 2 is not UTF-8", "UTF-8"),
    ],
)
def test_mistakes_are_refused_by_name(load, text, cause, hint):
    with pytest.raises(SettingsError, match=cause) as raised:
        load(text)
    assert hint in (raised.value.hint or "")


def test_a_broken_pyproject_with_our_table_is_not_passed_over(tree, monkeypatch):
    monkeypatch.chdir(tree({"pyproject.toml": "[tool.headerlint]\njobs = \n"}))
    with pytest.raises(SettingsError, match="not valid TOML"):
        load_settings()


def test_a_missing_file_and_an_unknown_option(tmp_path):
    with pytest.raises(SettingsError, match="Cannot read"):
        load_settings(tmp_path / "absent.toml")
    with pytest.raises(SettingsError, match="Unknown option 'define'"):
        load_settings(define=["A"])


def test_settings_that_are_nested_too_deeply_are_refused(cli, isolated):
    (isolated / "headerlint.toml").write_text("only = " + "[" * 5000 + "]" * 5000)
    result = cli(".")
    assert (result.exit_code, "nested too deeply" in result.stderr) == (2, True)
