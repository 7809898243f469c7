"""A broken file that many headers read is shared all the same, and changes no outcome."""

from dataclasses import replace

import pytest

from corpus.exactness import EAGER
from headerlint.frontend.forkserver.builds import known_build

pytestmark = pytest.mark.skipif(not known_build(None), reason="needs live layers")

ONCE = "#pragma once\n"
USERS = [f"user{n}.h" for n in range(6)]


def library(fault, **more):
    """`heavy.h` reads the broken `core.h`, and is what the users would each have to parse."""
    return {
        "first.h": ONCE + "struct First;\n",
        "cure.h": ONCE + "struct Cure {};\n",
        "core.h": f"{ONCE}#include <first.h>\n{fault}\nstruct Core {{}};\nnamespace cxx {{}}\n",
        "heavy.h": ONCE + "#include <core.h>\nstruct Heavy { Core core; };\nnamespace cxx {}\n",
        **{
            name: f"#include <heavy.h>\nHeavy {name[:-2]}();\nnamespace cxx {{}}\n"
            for name in USERS
        },
        **{f"{name}.h": text for name, text in more.items()},
    }


def holds(work, name):
    return any(f"<{name}>" in layer.unit.source for layer in work.layers)


@pytest.mark.parametrize(
    "fault",
    ["Cure broken();", "int syntax = ;", "#error unsupported", "#include <gone.h>"],
)
def test_the_users_of_a_broken_file_share_it(fault, tree, record, work):
    folder = tree(library(fault, faulty="#include <heavy.h>\nNothing of_its_own();\n"))
    fast = record(folder).outcomes
    assert holds(work, "heavy.h")
    for name in USERS:
        assert work.shared.count(f"#include <{name}>\n") == 1
        assert f"#include <{name}>\n" not in work.plain
        assert fast[name].compiles is False
    assert fast == record(folder, exact=True).outcomes


@pytest.mark.parametrize("only", [None, [*USERS, "lucky.h"]])
def test_a_header_whose_order_mends_the_fault_is_not_blamed(only, tree, record):
    lucky = "#include <cure.h>\n#include <heavy.h>\nHeavy lucky();\n"
    folder = tree(library("Cure broken();", lucky=lucky))
    fast = record(folder, only).outcomes
    assert fast["lucky.h"].compiles is True
    assert fast == record(folder, only, exact=True).outcomes


def test_a_fault_is_confirmed_even_if_its_note_lies_in_a_file_that_is_read_again(tree, record):
    files = library(
        '#include "use.inc"\nUSE',
        lucky='#include <cure.h>\n#include <heavy.h>\nHeavy lucky();\n#include "use.inc"\n',
    )
    again = "#ifdef USE\nint again();\n#else\n#define USE Cure broken();\n#endif\n"
    folder = tree(files | {"use.inc": again})
    fast = record(folder).outcomes
    assert fast["lucky.h"].compiles is True
    assert fast == record(folder, exact=True).outcomes


def test_a_header_whose_order_changes_the_fault_has_its_own(tree, record):
    other = "#include <cure.h>\n#include <heavy.h>\nHeavy other();\n"
    folder = tree(library("Cure broken = 1;", other=other))
    fast = record(folder).outcomes
    assert fast["other.h"].errors != fast["user0.h"].errors
    assert fast == record(folder, exact=True).outcomes


def test_a_fault_behind_a_missing_include_is_not_recorded(tree, record):
    folder = tree(library("Cure broken();", blind="#include <gone.h>\n#include <heavy.h>\n"))
    fast = record(folder).outcomes
    assert fast["blind.h"].errors == ()
    assert fast == record(folder, exact=True).outcomes


def test_a_missing_include_in_a_layer_hides_no_earlier_error(tree, record):
    files = library(
        "#include <gone.h>",
        needy=ONCE + "Cure needy();\n",
        early="#include <needy.h>\n#include <heavy.h>\n",
        twice="#include <absent.h>\n#include <heavy.h>\n",
    )
    fast = record(folder := tree(files)).outcomes
    assert [error.position.path for error in fast["early.h"].errors] == ["needy.h"]
    assert [line.written for line in fast["twice.h"].missing] == ["absent.h", "gone.h"]
    assert fast == record(folder, exact=True).outcomes


@pytest.mark.parametrize(
    "fault", ["namespace open {", "struct Open {", "#include <gone.h>\nint f("]
)
def test_a_declaration_that_is_left_open_is_not_shared(fault, tree, record):
    folder = tree(library(fault))
    assert record(folder).outcomes == record(folder, exact=True).outcomes


@pytest.mark.parametrize("only", [None, USERS])
def test_sharing_is_given_up_once_failing_layers_cost_too_much(only, tree, record, work):
    late = "template <class T> int get() { return T::none; }\n"
    late += "inline int use() { return get<int>(); }"
    folder = tree(library(late))
    record(folder, only)
    with_patience = len(work.layers)
    work.clear()
    fast = record(folder, only, prices=replace(EAGER, failures=0, failure_share=0)).outcomes
    assert 0 < len(work.layers) < with_patience
    assert fast == record(folder, only, exact=True).outcomes


def test_a_fault_that_the_cache_knows_is_shared_after_an_edit(tree, record, work, tmp_path):
    folder = tree(library("Cure broken();"))
    cache = {"use_cache": True, "cache_dir": tmp_path / "cache"}
    record(folder, **cache)
    with (folder / "heavy.h").open("a") as file:
        file.write("struct More;\n")
    work.clear()
    fast = record(folder, **cache).outcomes
    assert holds(work, "heavy.h")
    assert fast == record(folder, **cache).outcomes == record(folder, exact=True).outcomes


def test_headers_that_start_alike_have_one_reproducer(tree, record, work):
    wrappers = {
        f"wraps{n}": f"{ONCE}#include <libc.h>\n#include <heavy.h>\nnamespace w{n} {{}}\n"
        for n in range(4)
    }
    users = {f"uses{n}": f"#include <wraps{n}.h>\nnamespace cxx {{}}\n" for n in range(4)}
    files = library("Cure broken();", **wrappers, **users) | {"system/libc.h": ONCE + "int c();\n"}
    assert not record(tree(files)).outcomes["uses0.h"].compiles
    reproducers = [source for source in work.shared + work.plain if source.count("\n") > 1]
    assert reproducers.count("#include <libc.h>\n#include <core.h>\n") == 1
    assert "#include <wraps0.h>\n" not in work.plain


def read_again(tail):
    """`core.h` has code after its guard, and each user reads it again at its end."""
    core = f"#ifndef CORE\n#define CORE\nstruct Core {{}};\nnamespace cxx {{}}\n#endif\n{tail}\n"
    users = {
        name: f"#include <heavy.h>\n#include <{name}.inc>\n#include <core.h>\nnamespace cxx {{}}\n"
        for name in USERS
    }
    parts = {f"{name}.inc": f"{ONCE}Heavy {name[:-2]}();\n" for name in USERS}
    return library("") | users | parts | {"core.h": core}


def test_a_fault_outside_a_guard_is_confirmed_where_it_is_first_read(tree, record, work):
    folder = tree(read_again("Cure broken();"))
    fast = record(folder).outcomes
    assert not [each for each in work.shared + work.plain if ".inc>\n#include <core.h>" in each]
    assert not {f"#include <{name}>\n" for name in USERS} & set(work.plain)
    assert fast == record(folder, exact=True).outcomes


def test_a_fault_that_only_a_second_reading_has_is_found(tree, record):
    folder = tree(read_again("struct Twice {};"))
    fast = record(folder).outcomes
    assert (fast["heavy.h"].compiles, fast["user0.h"].compiles) == (True, False)
    assert fast == record(folder, exact=True).outcomes
