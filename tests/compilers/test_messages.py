from pathlib import Path

import pytest

from headerlint.frontend.compilers.compiler import Family
from headerlint.frontend.compilers.messages import Reader
from headerlint.frontend.compilers.process import Exit
from headerlint.frontend.diagnostics import Kind
from headerlint.frontend.naming import Naming
from headerlint.model.facts import Position
from headerlint.model.setup import Language, Origin, SearchDir


def read(family, output, status=1):
    reader = Reader(family, Naming([SearchDir(Path("/lib root"), Origin.LIBRARY)]), lambda *_: "")
    return reader.outcome(Exit(status, output), Language.CXX)


def test_nvccs_errors_have_clangs_words_and_their_instantiation():
    (error,) = read(
        Family.NVCC,
        '/lib root/a.h(4): error: namespace "std" has no member "map"\n  std::map m;\n       ^\n'
        '          detected during instantiation of "int f(T)" at line 9 of /lib root/b.h\n',
    ).errors
    assert error.message == "no member named 'map' in namespace 'std'"
    assert [(n.position, Kind.IN_INSTANTIATION.matches(n)) for n in error.notes] == [
        (Position("b.h", 9, 1), True)
    ]


def test_gccs_error_in_a_macro_stands_where_the_macro_is_used():
    (error,) = read(
        Family.GCC,
        "/lib root/m.h:1:9: error: no match\n/lib root/a.h:7:3: note: in expansion of macro 'M'\n",
    ).errors
    assert (error.position, error.notes[0].position.path) == (Position("a.h", 7, 3), "m.h")


def test_only_standard_names_are_trusted_after_an_unknown_name():
    names = ("Unknown", "member_", "uint32_t")
    output = "".join(f"/lib root/a.h:1:1: error: '{n}' does not name a type\n" for n in names)
    assert [e.message.split("'")[1] for e in read(Family.GCC, output).errors] == [
        "Unknown",
        "uint32_t",
    ]


@pytest.mark.parametrize(
    ("text", "message", "flag"),
    [
        ("bad format [-Wformat=]", "bad format", "-Wformat"),
        ("extension [-Wgnu-anonymous-struct,-Wpedantic]", "extension", "-Wgnu-anonymous-struct"),
        ("declared as int a [n]", "declared as int a [n]", ""),
    ],
)
def test_a_warnings_flag(text, message, flag):
    (warning,) = read(Family.GCC, f"/lib root/a.h:1:1: warning: {text}\n", 0).warnings
    assert (warning.message, warning.flag) == (message, flag)
