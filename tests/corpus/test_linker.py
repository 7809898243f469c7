"""The comparison with the real linker must be able to fail."""

from pathlib import Path

import pytest
from real_linker import Package, read_in_process  # noqa: F401

from corpus.linker import compare
from headerlint.checks.link.exports import Exports
from headerlint.context.run import open_run
from headerlint.settings import Settings

pytestmark = pytest.mark.usefixtures("read_in_process")

HEADER = """
namespace acme {
struct ACME_API Reader { Reader(int); int read(char*) const; int lost(); static int count; };
int ticks();
inline int seconds() { return ticks(); }
struct Hook { Hook(int, Reader*) {} virtual void run(); };
}
"""
CODE = """
acme::Reader::Reader(int) {}
int acme::Reader::read(char*) const { return 0; }
int acme::Reader::count;
"""


@pytest.mark.parametrize(
    ("links", "expected"),
    [(None, ((3, 0), (3, 0))), (True, ((0, 0), (3, 1))), (False, ((2, 1), (0, 0)))],
)
def test_it_agrees_only_with_true_verdicts(tmp_path: Path, monkeypatch, links, expected) -> None:
    package = Package(tmp_path / "acme").header(HEADER)
    package.shared(CODE + ("int acme::Reader::lost() { return 0; }" if links is False else ""))
    if links is not None:
        monkeypatch.setattr(Exports, "links", lambda _self, _declaration: links)
    with open_run(package.folder, Settings(jobs=1)) as run:
        tallies = compare(run, sample=10, seed=1)
    assert tuple((tally.agreed, len(tally.disagreed)) for tally in tallies) == expected
