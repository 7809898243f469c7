import random

import pytest

from headerlint.gate.patterns import FamilyGlobs, Patterns


def names(pattern, count):
    return [pattern.format(chr(97 + n // 26) + chr(97 + n % 26)) for n in range(count)]


@pytest.mark.parametrize(
    ("pattern", "glob"),
    [
        ("ops/{}_native.h", "ops/*_native.h"),
        ("gen/op_{}.hpp", "gen/op_*.hpp"),
        ("gen/{}Kernel.h", "gen/*Kernel.h"),
        ("proto/{}.pb.h", "proto/*.pb.h"),
        ("ops/{}.h", "ops/*.h"),
        ("my ops/{}_ops.h", "my ops/*_ops.h"),
    ],
)
def test_families(pattern, glob):
    paths = names(pattern, 6)
    assert FamilyGlobs(paths).shorten(paths, repeats=False) == (glob,)


def test_numbered_headers_are_a_family():
    paths = [f"gen/op{number}.h" for number in range(3)]
    assert FamilyGlobs(paths).shorten(paths, repeats=False) == ("gen/op*.h",)


def test_a_few_written_headers_of_one_folder_are_no_family():
    tree = names("core/{}.h", 12)
    assert FamilyGlobs(tree).shorten(tree[:6], repeats=False) == tuple(tree[:6])


def test_each_generated_folder_keeps_its_glob():
    paths = [*names("a/{}.h", 6), *names("b/{}.h", 6), "b/x_ops.h", "b/y_ops.h"]
    assert FamilyGlobs(paths).shorten(paths, repeats=True) == ("a/*.h", "b/*.h")


def test_shortening_loses_no_header():
    patterns = ("a/{}.h", "a/{}_ops.h", "a/{}.pb.h", "a/b/{}.h", "a/b/op_{}.hpp", "c/{}", "{}.h")
    tree = [path for pattern in patterns for path in names(pattern, 25)]
    families, choices = FamilyGlobs(tree), random.Random(0)
    for _ in range(100):
        paths = choices.sample(tree, choices.randint(1, len(tree)))
        listed = Patterns(families.shorten(paths, repeats=choices.random() < 0.5))
        assert [path for path in paths if path not in listed] == []


def test_a_folder_with_glob_characters_is_listed_in_full():
    paths = names("[x]/{}_ops.h", 6)
    listed = Patterns(FamilyGlobs(paths).shorten(paths, repeats=True))
    assert all(path in listed for path in paths)
    assert "x/aa_ops.h" not in listed


def test_a_pointer_in_a_signature_is_no_wildcard():
    assert "f(char *, int, ...)" not in Patterns(["f(char *, ...)"])
