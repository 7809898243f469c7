# ruff: noqa: E501
import pytest

from headerlint.checks.link.questions import Topic, read_questions

ERRORS = {
    "main.cpp:(.text+0x1a): undefined reference to `acme::f(int)'": "acme::f(int)",
    "main.o:main.cpp:(.text+0x9): undefined reference to \u2018acme::f(int)\u2019": "acme::f(int)",
    "ld: libx.so: undefined reference to `acme::f(int)@ACME_2.0'": "acme::f(int)",
    "ld: a.o: undefined reference to symbol '_ZN4acme1fEi'": "acme::f(int)",
    "a.o:(.text+0x1): undefined reference to `__imp__ZN4acme1fEi'": "acme::f(int)",
    "ld.lld: \x1b[0;31merror: \x1b[0mundefined symbol: acme::f(int)\n>>> referenced by a.o": "acme::f(int)",
    "ld.lld: error: undefined reference: acme::f(int)": "acme::f(int)",
    "lld-link: error: undefined symbol: __declspec(dllimport) public: void __cdecl acme::A::f(int)": "acme::A::f(int)",
    'a.obj : error LNK2019: unresolved external symbol "__declspec(dllimport) void __cdecl acme::f(int)"'
    ' (__imp_?f@acme@@YAXH@Z) referenced in function "void __cdecl g(void)" (?g@@YAXXZ)': "acme::f(int)",
    'a.obj : error LNK2001: Nicht aufgel\u00f6stes externes Symbol ""void __cdecl acme::f(int)" (?f@acme@@YAXH@Z)".': "acme::f(int)",
    'a.obj : error LNK2001: unresolved external symbol "public: virtual void __cdecl acme::A::f(int)"': "acme::A::f(int)",
    "a.obj : error LNK2019: unresolved external symbol __imp_acme_f referenced in function main": "acme_f",
    'Undefined symbols for architecture arm64:\n  "acme::f(int)", referenced from:\n      _main in a.o': "acme::f(int)",
    "dyld[1]: Symbol not found: __ZN4acme1fEi": "acme::f(int)",
    "ImportError: /x/_C.so: undefined symbol: _ZN4acme1fEi, version ACME_2": "acme::f(int)",
    "`acme::f(int)'": "acme::f(int)",
    "acme::f (int);": "acme::f(int)",
    "acme::error": "acme::error",
}  # fmt: skip


@pytest.mark.parametrize(("text", "name"), ERRORS.items())
def test_the_missing_symbol_is_found_in_each_linkers_words(text: str, name: str) -> None:
    (question,) = read_questions(text)
    assert (question.topic, str(question.signature)) == (Topic.SYMBOL, name)


def test_a_log_gives_each_question_once_and_in_order() -> None:
    log = """
    /usr/bin/ld: warning: libopenblas.so.0, needed by lib/libacme.so, not found (try using -rpath)
    a.o: undefined reference to `f()'
    b.o: undefined reference to `f()'
    b.o: more undefined references to `f()' follow
    ./a.out: /lib/libstdc++.so.6: version `GLIBCXX_3.4.30' not found (required by libacme.so)
    collect2: error: ld returned 1 exit status
    """
    assert [(question.topic, question.text) for question in read_questions(log)] == [
        (Topic.LIBRARY, "libopenblas.so.0"),
        (Topic.SYMBOL, "f()"),
        (Topic.VERSION, "GLIBCXX_3.4.30"),
    ]
