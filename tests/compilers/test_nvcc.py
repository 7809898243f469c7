import shutil
import subprocess
import tempfile
from dataclasses import replace

import pytest

from headerlint.context.run import open_run
from headerlint.frontend.compilers.compiler import Compiler, Invocation
from headerlint.frontend.compilers.nvcc import through_files
from headerlint.frontend.compilers.process import Runner
from headerlint.model.setup import Language
from headerlint.settings import Settings

FOLDER = "in $(touch MARKER) `touch MARKER`, 'a\" \\b"
FLAGS = (
    '-DTEXT="$(touch MARKER)`touch MARKER`"',
    "-DSUM(a,b)=a+b",
    "-DGONE",
    "-UGONE",
    "-DONE",
    "-fmacro-prefix-map=; touch MARKER;=x",
    "-include",
    "$(touch MARKER).h",
)
SOURCE = """\
#include <wren/a.h>
static_assert(sizeof(TEXT) == 30 && SUM(ONE, FROM_FOLDER) == FORCED, "");
#ifdef GONE
#error
#endif
#undef ONE
int ONE;
"""


@pytest.fixture
def folder(gcc, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / FOLDER / "wren").mkdir(parents=True)
    (tmp_path / FOLDER / "wren/a.h").write_text("#define FROM_FOLDER 2\n")
    (tmp_path / FLAGS[-1]).write_text("enum { FORCED = 3 };\n")
    return tmp_path / FOLDER


def test_the_host_compiler_gets_every_option_from_files(folder, tmp_path):
    response = f"@{tmp_path / 'options'}"
    assert through_files(["-I", str(folder), *FLAGS], tmp_path) == [
        "-Xcompiler",
        f'\\"{response}\\"',
    ]
    command = ["g++", "-D__NVCC__", response, "-fsyntax-only", "-xc++", "-"]
    said = subprocess.run(command, input=SOURCE, text=True, capture_output=True, check=False)
    assert (said.returncode, said.stderr) == (0, "")


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_nvcc_runs_no_text_of_a_package(folder, tmp_path, monkeypatch):
    with open_run(folder, Settings()) as run:
        setup = replace(run.setups[0], arguments=FLAGS)
    (tmp_path / "scratch space").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch space"))
    invocation = Invocation(Compiler.find("nvcc", "--compiler"), setup)
    said = Runner().run(invocation.check(Language.CXX), SOURCE)
    assert (said.status, invocation.dropped) == (0, []), said.output
    assert not list(tmp_path.rglob("MARKER"))
