import pytest

from headerlint.model.report import SourceMap

PREFIXES = {"ATen/": "aten/src/ATen/", "ATen/ops": "./gen", "version.h": "version.h.in", "": "inc"}


@pytest.mark.parametrize(
    ("installed", "source"),
    [
        ("ATen/Context.h", "aten/src/ATen/Context.h"),
        ("ATen/ops/abs.h", "gen/abs.h"),
        ("ATen/opsx/abs.h", "aten/src/ATen/opsx/abs.h"),
        ("version.h", "version.h.in"),
        ("c10/Half.h", "inc/c10/Half.h"),
    ],
)
def test_the_longest_prefix_of_whole_names_wins(installed, source):
    assert SourceMap(PREFIXES).path(installed) == source


def test_a_path_with_no_prefix_stays():
    assert SourceMap({"ATen/": "src/"}).path("c10/Half.h") == "c10/Half.h"


def test_the_offset_moves_no_line_off_the_file():
    assert [SourceMap(line_offset=1).line(line) for line in (0, 1, 2, 9)] == [0, 1, 1, 8]
