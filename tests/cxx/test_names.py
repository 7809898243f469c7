import random
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headerlint.cxx import name_index as names_module
from headerlint.cxx.branches import with_branches
from headerlint.cxx.file_queries import Exchange, Memo
from headerlint.cxx.lexer import lex
from headerlint.cxx.name_index import NameIndex
from headerlint.cxx.outline import Outline
from headerlint.model.target import Target


def index(root: Path, *nested: str, exchange: Exchange | None = None) -> NameIndex:
    files = {p.relative_to(root).as_posix(): p for p in root.rglob("*") if p.is_file()}
    roots = (root, *(root / folder for folder in nested))
    return NameIndex(Target(name="t", folder=root, roots=roots, files=files, headers=()), exchange)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("namespace a::b { struct API Name final : Base<int> {}; }", "type a::b::Name"),
        ("namespace a { inline namespace v1 { class Name {}; } }", "type a::Name"),
        ('extern "C" { int Name(void); }', "value Name"),
        ("template <class T = X<int>> struct alignas(8) Name {};", "type Name"),
        ("struct ALIGN(8) Name {};", "type Name"),
        ("class API Name;", "forward Name"),
        ("enum class Name : int;", "forward Name"),
        ("typedef struct Name Name;", "forward Name"),
        ("typedef struct tag { int x; } Other, *Name;", "type Name"),
        ("typedef int (CALL *Name)(int);", "type Name"),
        ("template <class T> using Name = T*;", "type Name"),
        ("namespace a { using b::Name; }", "using a::Name"),
        ("namespace Name = a::b;", "namespace Name"),
        ("enum { first = f(1, 2), Name };", "value Name"),
        ("enum class E { Name };", "value E::Name"),
        ("constexpr std::array<int, 2> Name{1, 2};", "value Name"),
        ("int first = 1, Name[2];", "value Name"),
        ("PUSH_WARNINGS(1)\n[[nodiscard]] API_FUNC(int) Name(int x) noexcept;", "value Name"),
        ("struct Other* Name(int x) { return 0; }", "value Name"),
        ("struct S { S() : a{1}, b{2} {} };\nint Name;", "value Name"),
        ("auto f = g([] { int inner; });\nint Name;", "value Name"),
        ("#  define Name(x) x", "macro Name"),
        ("#if A\nnamespace a {\n#else\nnamespace a {\n#endif\n}\nint Name;", "value Name"),
        ("void f(int Name) { int Name; }", ""),
        ("void Other::Name() {}", ""),
        ("template <> struct Name<int> {};", ""),
        ("struct S { friend class Name; };", ""),
        ('// struct Name {};\nauto text = "struct Name {};";', ""),
        ("#if 0\nstruct Name {};\n#endif", ""),
    ],
)
def test_declarations(tree, source: str, expected: str) -> None:
    names = index(tree({"a.h": source}))
    found = [*names.declarations("Name"), *names.namespaces("Name")]
    assert ", ".join(f"{d.kind} {d.qualified}" for d in found) == expected


def test_conditions_leave_out_the_include_guard(tree) -> None:
    source = """
        #ifndef A_CUDA_H
        #define A_CUDA_H
        #ifdef X
        int x;
        #elif Y > 1
        int x;
        #else
        int x;
        #endif
        #endif
    """
    assert [d.conditions for d in index(tree({"a.h": source})).declarations("x")] == [
        ("defined(X)",),
        ("!defined(X)", "Y > 1"),
        ("!defined(X)", "!(Y > 1)"),
    ]


def test_includes_resolve_beside_the_file_and_under_nested_roots(tree) -> None:
    files = {
        "a/main.h": '#include "../a/part-inl.h"\nint x;\n#include <b/api.h>\n#include <gone.h>\n',
        "a/part-inl.h": "",
        "a/include/b/api.h": "",
    }
    names = index(tree(files), "a/include")
    assert [(line.resolved, line.after_code) for line in names.includes("a/main.h")] == [
        ("a/part-inl.h", False),
        ("a/include/b/api.h", True),
        (None, True),
    ]
    assert [line.path for line in names.includers("a/part-inl.h")] == ["a/main.h"]
    assert names.spelling("a/include/b/api.h") == "b/api.h"
    assert names.ignoring_case("a/main.h", "B/API.h") == "a/include/b/api.h"


def test_encodings_and_line_ends_keep_line_numbers(tree) -> None:
    names = index(tree({"a.h": b"\xef\xbb\xbf// caf\xe9\r\n\r\nstruct Name {};\r\n"}))
    assert [d.line for d in names.declarations("Name")] == [3]
    assert names.source_line("a.h", 3) == "struct Name {};"


_SOUP = (
    "{ } ( ) < > >> [ ] ; , : :: = * a B_API namespace class enum typedef using template extern "
    'operator inline concept "C" \n \n#if\tA\n \n#else\n \n#endif\n \n#define\n'
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(_SOUP.split(" ")), max_size=25))
def test_any_text_has_an_outline(words: list[str]) -> None:
    text = " ".join(words)
    outline = Outline("a.h", with_branches(lex(text)))
    lines = text.split("\n")
    assert all(d.name in lines[d.line - 1] for d in outline.declarations)
    for line in range(1, len(lines) + 1):
        around = [d for d in outline.declarations if d.line <= line <= d.last_line]
        assert outline.around(line) == around


def test_a_word_is_found_whole_and_only_in_its_own_files(tree) -> None:
    files = {f"{n:03}.h": f"int word{n}, words;" + " " * 1000 for n in range(120)}
    names = index(tree(files))
    assert names.mentioning("word11") == ["011.h"]
    assert names.mentioning("word") == []
    assert names.mentioning("word11", "") == ["011.h"]
    assert names.mentioning("word11", "other") == []
    assert names.is_everyday("words")
    assert not names.is_everyday("word11")


def remembering() -> Exchange:
    """Gives each run the memo of the one before, as it comes out of a cache."""
    memos = [Memo()]

    def exchange(memo: Memo) -> Memo:
        memos.append(memo)
        return msgspec.msgpack.decode(msgspec.msgpack.encode(memos[-2]), type=Memo)

    return exchange


def answers(names: NameIndex) -> object:
    return (
        (names.declarations("Name"), names.namespaces("Name"), names.using_directives()),
        (names.mentioning("Name"), names.is_everyday("Name"), names.includers("a.h")),
        [names.includes(f"{name}.h") for name in "abcdef"],
    )


_CONTENTS = (
    *(None, "", "struct Name {};", "\nnamespace Name {}", "void f(Name);"),
    *("using namespace b;", '#include "a.h"\n', "#include <a.h>\nint Name;"),
)


def test_an_earlier_runs_memo_changes_no_answer(tree, monkeypatch) -> None:
    monkeypatch.setattr(names_module, "_EVERYDAY_FILES", 2)
    root, exchange, rng = tree({}), remembering(), random.Random(1)
    for _ in range(300):
        for name in rng.sample("abcdef", rng.randint(0, 2)):
            (root / f"{name}.h").unlink(missing_ok=True)
            if (content := rng.choice(_CONTENTS)) is not None:
                (root / f"{name}.h").write_text(content)
        assert answers(index(root, exchange=exchange)) == answers(index(root))


def test_a_run_that_asks_less_keeps_the_memos_other_answers(tree, monkeypatch) -> None:
    root = tree({"a.h": "struct Name {};", "b.h": "#include <a.h>\n"})
    exchange = remembering()
    expected = answers(index(root, exchange=exchange))
    assert index(root, exchange=exchange).declarations("Other") == []
    monkeypatch.setattr(names_module, "lex", lambda _: pytest.fail("a file was read again"))
    assert answers(index(root, exchange=exchange)) == expected


def test_a_remembered_include_leads_to_a_file_that_came_later(tree) -> None:
    root = tree({"a.h": "", "sub/b.h": '#include "a.h"\n'})
    exchange = remembering()
    assert [line.path for line in index(root, exchange=exchange).includers("a.h")] == ["sub/b.h"]
    (root / "sub/a.h").write_text("")
    names = index(root, exchange=exchange)
    assert names.includers("a.h") == []
    assert [line.path for line in names.includers("sub/a.h")] == ["sub/b.h"]


def test_with_a_memo_only_changed_files_are_outlined(tree, monkeypatch) -> None:
    root, exchange = tree({"a.h": "struct Name {};", "b.h": "struct Name;"}), remembering()
    index(root, exchange=exchange).declarations("Name")
    (root / "b.h").write_text("\nstruct Name;")
    outlined = []
    monkeypatch.setattr(
        names_module, "Outline", lambda path, pieces: outlined.append(path) or Outline(path, pieces)
    )
    found = index(root, exchange=exchange).declarations("Name")
    assert [(d.path, d.line) for d in found] == [("a.h", 1), ("b.h", 2)]
    assert outlined == ["b.h"]
