"""The reader's own process, and the cache in front of it."""

import sys

from real_linker import Package, faults

from headerlint.inputs.binaries import reader


def test_a_crash_of_the_reader_costs_one_library(package: Package, check, monkeypatch) -> None:
    package.header("ACME_API int lost();").shared("")
    package.shared("", path="lib/liba_fatal.so")
    crashing = """
import os
from headerlint.inputs.binaries import worker
read = worker.read_contents
worker._READERS["contents"] = lambda path: os._exit(139) if "fatal" in path.name else read(path)
worker.main()
"""
    with monkeypatch.context() as patch:
        patch.setattr(reader, "WORKER", (sys.executable, "-c", crashing))
        report = check(package.folder)
    assert report.exit_code == 3
    assert "`lib/liba_fatal.so` is unreadable: it crashed the reader" in report.notices[0].message
    assert faults(report) == [("symbol-not-exported", "lost")]
    assert check(package.folder).complete, "a crash must not be remembered"


def test_a_library_is_read_once_wherever_it_moves(package: Package, check, monkeypatch) -> None:
    package.header("ACME_API int lost();").shared("")
    first = check(package.folder)
    monkeypatch.setattr(reader, "WORKER", (sys.executable, "-c", "raise SystemExit(1)"))
    moved = package.folder.rename(package.folder.with_name("moved"))
    second = check(moved)
    assert second.complete and second.findings == first.findings
