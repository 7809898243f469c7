"""Follows the tutorial, and the links of the manual."""

import re
import shutil
from pathlib import Path

import pytest

from tests.recipes.test_recipes import ROOT, shell

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("*/README.md")]
AUTHOR = {
    f"GIT_{who}_{what}": value
    for who in ("AUTHOR", "COMMITTER")
    for what, value in (("NAME", "a"), ("EMAIL", "a@example.org"))
}


@pytest.mark.skipif(not all(map(shutil.which, ("cmake", "git", "c++"))), reason="needs tools")
@pytest.mark.usefixtures("on_path")
def test_each_command_exits_and_prints_as_the_tutorial_says(tmp_path):
    shutil.copytree(ROOT / "examples" / "shapes", tmp_path / "clone" / "examples" / "shapes")
    text = (ROOT / "docs" / "tutorial.md").read_text()
    folder, printed = tmp_path / "clone", ""
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if kind == "text":
            assert [line for line in block.splitlines() if line not in printed] == []
            continue
        printed = ""
        for line in block.splitlines():
            result = shell(f"cd {folder} && {{ {line}\n}} && pwd")
            assert result.returncode == int(line.endswith("# exits 1")), (line, result)
            printed += result.stdout
            if result.returncode == 0:
                folder = result.stdout.splitlines()[-1]


@pytest.fixture(autouse=True)
def author(monkeypatch):
    for name, value in AUTHOR.items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page: Path):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        place = page.parent / path if path else page
        assert place.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", place.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_bash_completes_commands_and_options(on_path):
    text = (ROOT / "docs" / "usage.md").read_text()
    setup = re.search(r'^eval ".*"', text, re.MULTILINE)[0]

    def offered(*words):
        script = f"""{setup}
            COMP_WORDS=(headerlint {" ".join(words)}) COMP_CWORD={len(words)}
            _headerlint_completion headerlint
            echo "${{COMPREPLY[@]}}\""""
        return shell(script).stdout.split()

    assert offered("ven") == ["vendor"]
    assert offered("check", "--si") == offered("build", "--si") == ["--since"]
