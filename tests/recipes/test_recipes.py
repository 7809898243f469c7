"""Runs the recipes as the docs and action.yml give them."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tomllib
import zipfile
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
OLD_FAULT = {"acme/old.h": "Unknown f();\n"}
NEW_FAULT = {"acme/new.h": "Other g();\n"}

pytestmark = pytest.mark.skipif(os.name == "nt" or not shutil.which("bash"), reason="needs bash")


def recipe(name):
    text = (ROOT / "docs" / "recipes.md").read_text()
    return re.search(rf"```\w+\n(# {re.escape(name)}\n.*?)```", text, re.DOTALL)[1]


def shell(script, **variables):
    command = ["bash", "-eo", "pipefail", "-c", script]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def wheel(files, version="1.0"):
    path = Path(f"dist/acme-{version}-py3-none-any.whl")
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(f"acme/include/{name}", text)
    return path


@pytest.fixture(autouse=True)
def project(on_path, cli):
    """A working directory with a wheel and its baseline."""
    assert cli(wheel(OLD_FAULT), "--write-baseline", "headerlint-baseline.json").exit_code == 0


@pytest.fixture
def action(tmp_path):
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    (script,) = (step["run"] for step in steps if step.get("id") == "check")
    defaults = {
        "HEADERLINT": "headerlint",
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_OUTPUT": "output",
        "GITHUB_STEP_SUMMARY": "summary",
        "TARGET": "dist/*.whl",
        "BASELINE": "headerlint-baseline.json",
        "CONFIG": "",
        "SINCE": "",
        "PREVIOUS": "",
        "ARGS": "",
    }
    return lambda **inputs: shell(script, **defaults | inputs)


def test_the_action_checks_every_wheel_and_keeps_the_worst_code(action):
    assert action(ARGS="-j1\n--only 'acme/*'").returncode == 0
    wheel(OLD_FAULT | NEW_FAULT, version="0.9")
    result = action()
    assert result.returncode == 1
    assert "::error file=acme/new.h" in result.stdout
    assert "acme/new.h" in Path("summary").read_text()
    reports = Path(Path("output").read_text().splitlines()[-1].removeprefix("reports="))
    assert len(list(reports.glob("*.sarif"))) == 2


@pytest.mark.parametrize("inputs", [{"TARGET": "none/*.whl"}, {"TARGET": ""}, {"ARGS": "-D 'x"}])
def test_the_action_never_passes_without_checking(action, inputs):
    assert action(**inputs).returncode == 2


CMAKE = (
    "cmake_minimum_required(VERSION 3.18)\nproject(acme NONE)\n"
    'install(DIRECTORY include/ DESTINATION include PATTERN "detail" EXCLUDE)\n'
)


@pytest.mark.skipif(not shutil.which("cmake"), reason="needs CMake")
def test_the_action_fetches_what_a_shallow_clone_lacks(action, tree, monkeypatch):
    files = {"CMakeLists.txt": CMAKE, "include/acme/api.h": "int gone();\n"}
    origin = tree(files | {f"include/{p}": text for p, text in OLD_FAULT.items()}, under="origin")
    commit = "git add . && git -c user.name=a -c user.email=a@example.org commit -qm c"
    steps = f"""cd {origin} && git init -q && {commit} && git tag v1.0 && git rev-parse HEAD
        echo 'Other g();' > include/acme/new.h && echo 'int kept();' > include/acme/api.h
        {commit}
        cd .. && git clone -q --depth 1 --no-tags file://{origin} clone"""
    base = shell(steps).stdout.strip()
    monkeypatch.chdir(origin.parent / "clone")
    assert shell("cmake -S . -B build").returncode == 0
    for inputs in ({"SINCE": base}, {"PREVIOUS": "v1.0"}):
        result = action(TARGET="build", BASELINE="", **inputs)
        assert (result.returncode, result.stderr) == (1, "")
        assert "::error file=include/acme/new.h" in result.stdout
        assert "`gone` was removed" in result.stdout
        assert "file=include/acme/old.h" not in result.stdout


def test_gitlab():
    job = yaml.safe_load(recipe(".gitlab-ci.yml"))["headerlint"]
    assert any("merge_request_event" in each["if"] for each in job["rules"])
    wheel(OLD_FAULT | NEW_FAULT)
    assert shell(job["script"][-1]).returncode == 1
    reports = job["artifacts"]["reports"]
    assert "acme/new.h" in json.dumps(json.loads(Path(reports["codequality"]).read_text()))
    assert "acme/new.h" in Path(reports["junit"]).read_text()
    assert any(Path(job["cache"]["paths"][0]).iterdir())


def test_cibuildwheel():
    command = tomllib.loads(recipe("pyproject.toml"))["tool"]["cibuildwheel"]["audit-command"]
    assert shell(command.format(wheel=wheel(OLD_FAULT))).returncode == 0
    assert shell(command.format(wheel=wheel(NEW_FAULT))).returncode == 1


def test_pre_commit(tree):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    (used,) = yaml.safe_load(recipe(".pre-commit-config.yaml"))["repos"][0]["hooks"]
    assert (used["id"], hook["require_serial"]) == (hook["id"], True)
    assert re.search(hook["files"], "include/acme/new.h")
    command = f"{hook['entry']} {shlex.join(used['args'])}"
    shutil.copytree(tree(OLD_FAULT | NEW_FAULT | {"acme/good.h": "#pragma once\n"}), "include")
    assert shell(f"{command} include/acme/good.h").returncode == 0
    assert shell(f"{command} include/acme/good.h include/acme/new.h").returncode == 1


@pytest.mark.skipif(not shutil.which("ctest"), reason="needs CMake")
def test_ctest_finds_a_header_that_is_not_installed(tree):
    Path("CMakeLists.txt").write_text(CMAKE + recipe("CMakeLists.txt"))
    shutil.copytree(tree({"acme/good.h": "#pragma once\n", "acme/detail/impl.h": ""}), "include")
    test = "cd build && ctest --output-on-failure"
    assert shell(f"cmake -S . -B build && {test}").returncode == 0
    Path("include/acme/api.h").write_text("#include <acme/detail/impl.h>\n")
    result = shell(test)
    assert result.returncode != 0
    assert "unshipped-include" in result.stdout
