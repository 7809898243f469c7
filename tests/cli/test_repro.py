import shutil
import subprocess

import pytest

from headerlint.toolchain.driver import find_clang

FILES = {
    "acme/simd.h": "#pragma once\n#include <xmmintrin.h>\n__m128 twice(__m128);\n",
    "acme/it's odd.h": "#pragma once\n#include <nlohmann/json.hpp>\n",
    "acme/good.h": "#pragma once\n#include <acme/simd.h>\n",
}
needs_clang = pytest.mark.skipif(find_clang() is None, reason="needs clang++")


def run(result):
    assert result.exit_code == 0, result.stderr
    return subprocess.run(result.stdout, shell=True, capture_output=True, text=True, check=False)


@needs_clang
def test_the_command_gives_the_configs_verdict(tree, cli):
    include = tree(FILES)
    assert run(cli("repro", include, "acme/simd.h")).returncode == 0
    assert "x86" in run(cli("repro", include, "acme/simd.h:3", "--config", "aarch64")).stderr


@needs_clang
def test_the_command_ignores_cpath_as_a_check_does(tree, cli, monkeypatch):
    monkeypatch.setenv("CPATH", str(tree({"nlohmann/json.hpp": ""}, under="stray")))
    assert "file not found" in run(cli("repro", tree(FILES), "acme/it's odd.h")).stderr


@needs_clang
def test_an_archives_headers_outlive_the_command(tree, cli, tmp_path):
    archive = shutil.make_archive(tmp_path / "acme", "zip", tree(FILES, "acme/include").parent)
    result = cli("repro", archive, "acme/good.h", "--unpack-to", tmp_path / "kept")
    assert str(tmp_path / "kept") in result.stderr
    assert run(result).returncode == 0
    assert cli("repro", archive, "acme/good.h", "--unpack-to", tmp_path / "kept").exit_code == 2


def test_an_unknown_header_gets_a_suggestion(tree, cli):
    result = cli("repro", tree(FILES), "other/simd.h")
    assert result.exit_code == 2
    assert "acme/simd.h" in result.stderr
