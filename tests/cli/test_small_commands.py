import re
from pathlib import Path

from headerlint.catalog.rules import load_rules
from headerlint.settings import load_settings

LIBRARY = {
    "acme/a.h": "#pragma once\n#include <acme/detail/b.h>\n#include <cstddef>\n",
    "acme/detail/b.h": "#pragma once\n#ifdef ACME_USE_TPU\n#include <tpu/rt.h>\n#endif\n",
}


def test_rules_and_explain(cli):
    listed = cli("rules").stdout
    assert all(name in listed for name in load_rules())
    assert cli("explain", "backend-type").stdout == load_rules()["backend-type"].page
    assert "Did you mean 'backend-type'?" in cli("explain", "backend-typ").stderr


def test_an_excuse_is_listed_and_explained(cli):
    text = "The missing member is protected, and no inline code needs it. This proof lowers"
    assert text in cli("explain", "protected-member").stdout
    assert f"\nprotected-member: {text}" in cli("rules", "--excuses").stdout


def test_cache_shows_and_clears_only_its_own_files(cli, tree, tmp_path):
    folder = tree({"mine.txt": "keep"}, "cache")
    cli(tree({"a.h": ""}), "--cache-dir", folder)
    assert re.search(r"entries +[1-9]", cli("cache", "--cache-dir", folder).stdout)
    assert cli("cache", "dir", "--cache-dir", folder).stdout == f"{folder}\n"
    assert cli("cache", "clear", "--cache-dir", folder).exit_code == 0
    assert [path.name for path in folder.iterdir()] == ["mine.txt"]


def test_init_writes_settings_that_work(cli, tree):
    assert cli("init", tree(LIBRARY, 'a "quoted" name/include')).exit_code == 0
    assert cli().exit_code == 0


def test_every_line_that_init_offers_can_be_switched_on(cli, tree):
    offered = cli("init", tree(LIBRARY), "--device", "tpu", "-o", "-").stdout
    Path("all.toml").write_text(re.sub(r'(?m)^# (?=\[|[\w"/-]+ = )', "", offered))
    settings = load_settings(Path("all.toml"))
    assert settings.private == ("acme/detail/**",)
    assert settings.dependencies == settings.device.headers == ("tpu/**",)
    assert settings.device.guard == "ACME_USE_TPU"


def test_init_needs_no_headers_and_replaces_nothing(cli):
    Path("pyproject.toml").write_text("[tool.headerlint]\n")
    assert "would hide" in cli("init").stderr
    Path("headerlint.toml").write_text("jobs = 1\n")
    assert "already exists" in cli("init").stderr
    assert load_settings().jobs == 1
    assert cli("init", "--force").exit_code == 0
    assert load_settings().jobs is None
