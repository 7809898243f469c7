from headerlint.checks.api.moved import Move, Moves

TRACE = "#pragma once\nstruct Trace {\n  long identifier;\n  long started_at;\n};\n"
OTHER = "#pragma once\nint unrelated_function();\n"


def find(path, old, new):
    return Moves(new, old, new.__getitem__, old.__getitem__).find(path)


def test_a_renamed_header_is_found_by_its_text():
    move = find("a/trace.h", {"a/trace.h": TRACE}, {"b/span.hpp": TRACE, "b/trace.h": OTHER})
    assert move == Move("b/span.hpp", "the same code")


def test_a_namesake_with_other_text_is_no_move():
    assert find("a/utils.h", {"a/utils.h": TRACE}, {"b/utils.h": OTHER}) is None


def test_by_name_the_closest_path_wins():
    moves = Moves(["x/jit/utils.h", "y/utils.h", "z/cpu/utils.h"])
    assert moves.find("old/cpu/utils.h") == Move("z/cpu/utils.h", "same file name")
    assert moves.find("old/gpu/utils.h") is None
    assert moves.find("old/none.h") is None


def test_by_name_a_file_that_was_there_before_is_no_move():
    assert Moves(["b/utils.h"], earlier=["a/utils.h", "b/utils.h"]).find("a/utils.h") is None
    assert Moves(["a/tracer.h"], earlier=["a/trace.h"]).find("a/trace.h").path == "a/tracer.h"
