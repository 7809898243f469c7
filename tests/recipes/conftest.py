import os
import shlex
import sys

import pytest


@pytest.fixture
def on_path(isolated, tmp_path, monkeypatch, request):
    """Puts this checkout's `headerlint` on the PATH."""
    program = tmp_path / "bin" / "headerlint"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m headerlint "$@"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(request.config.rootpath))
