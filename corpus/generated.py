"""Random libraries, made to trap an engine that shares parses."""

from pathlib import Path
from random import Random

LIBRARIES = 15
FILES = 11


def statement(rng: Random, library: int, index: int, included: list[int], depth: int = 0) -> str:
    """A line or a block. Most are harmless, so that the traps are not lost among failures."""
    other = rng.randrange(FILES)
    known = rng.choice(included) if included else index
    macro = f"L{library}_M{rng.randrange(2)}"
    name = f"l{library}_{index}_{rng.getrandbits(30)}"
    choices = [
        (30, "include"),
        (2, f"#include <l{library}/h{other}.h>"),
        (0.3, f"#include <l{library}/gone.h>"),
        (5, f"L{library}_S{known}* {name}();"),
        (1.5, f"L{library}_S{other}* {name}();"),
        (0.7, f"inline int {name}() {{ return sizeof(L{library}_S{other}); }}"),
        (2, f"#undef {macro}\n#define {macro} L{library}_S{other}"),
        (1, f"#undef {macro}"),
        (0.4, f"{macro}* {name}();"),
        (0.2, "#error refused"),
        (0.3, f"namespace {name} {{\n#include <l{library}/h{rng.randrange(index or 1)}.h>\n}}"),
        (0 if depth else 4, "block"),
    ]
    [chosen] = rng.choices([text for _, text in choices], [weight for weight, _ in choices])
    if chosen == "include":
        if not index:
            return ""
        included.append(rng.randrange(min(index, rng.choice([3, 5, FILES]))))
        return f"#include <l{library}/h{included[-1]}.h>"
    if chosen == "block":
        test = rng.choice(
            [f"#ifdef {macro}", f"#ifndef {macro}", f"#if __has_include(<l{library}/h{other}.h>)"]
        )
        one, two = (statement(rng, library, index, list(included), 1) for _ in range(2))
        return f"{test}\n{one}\n#else\n{two}\n#endif"
    return chosen


def header(rng: Random, library: int, index: int) -> str:
    included: list[int] = []
    lines = [statement(rng, library, index, included) for _ in range(rng.randrange(1, 5))]
    place = len(lines) if rng.random() < 0.85 else rng.randrange(len(lines))
    lines.insert(place, f"struct L{library}_S{index} {{ int value; }};")
    lines.append(f"namespace L{library}_{index} {{}}")
    body, guard = "\n".join(lines), f"L{library}_H{index}"
    styles = [
        f"#pragma once\n{body}\n",
        f"#ifndef {guard}\n#define {guard}\n{body}\n#endif\n",
        f"#if !defined(STABLE)\n#pragma once\n{body}\n#endif\n",
    ]
    return rng.choice(styles)


def write(folder: Path, rng: Random, library: int, index: int) -> None:
    path = folder / f"l{library}" / f"h{index}.h"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(header(rng, library, index))


def write_tree(folder: Path, rng: Random) -> None:
    for library in range(LIBRARIES):
        for index in range(FILES):
            write(folder, rng, library, index)


def edit(folder: Path, rng: Random) -> None:
    for library in range(LIBRARIES):
        index, chance = rng.randrange(FILES), rng.random()
        if chance < 0.6:
            write(folder, rng, library, index)
        elif chance < 0.65:
            (folder / f"l{library}" / f"h{index}.h").unlink(missing_ok=True)
        elif chance < 0.7:
            (folder / f"l{library}" / "gone.h").write_text("#pragma once\n")


# Each is a base file, and two files that compile alone and in this order, but not in the other.
# `@` stands for a number.
ORDERED = {
    "packing": (
        "",
        "struct W@ { char c; int i; }; static_assert(sizeof(W@) == 8);",
        "#pragma pack(1)",
    ),
    "pragma operator": (
        "",
        "struct W@ { char c; int i; }; static_assert(sizeof(W@) == 8);",
        '_Pragma("pack(2)")',
    ),
    "pragma in a macro": (
        "#define DO_PRAGMA@(x) _Pragma(#x)\n#define TIGHT@ DO_PRAGMA@(pack(push, 1))",
        "struct W@ { char c; int i; }; static_assert(sizeof(W@) == 8);",
        "TIGHT@",
    ),
    "poison": ("", "int risky@();", "#pragma GCC poison risky@"),
    "spliced macro": ("", "int f@(int word@) { return word@; }", "#define wo\\\nrd@ 1"),
    "optional arguments": (
        "#define SOME@(...) (0 __VA_OPT__(+ 1))",
        "int f@(int word@) { return word@; }",
        "#if SOME@(a) && !SOME@()\n#define word@ 1\n#endif",
    ),
    "linkage": ("", 'extern "C" { void start@(); }', "void start@();"),
    "overload": (
        "namespace n@ { void put(long); }",
        "namespace n@ { inline void f() { put(0); } }",
        "namespace n@ { void put(char); }",
    ),
    "hiding": (
        "struct Size@ { int n; };",
        "namespace n@ { inline int f(Size@ s) { return s.n; } }",
        "namespace n@ { using Size@ = int; }",
    ),
    "operator": (
        "struct Sum@ {};",
        "Sum@ operator*(Sum@, long);\ninline Sum@ twice(Sum@ s) { return s * 2; }",
        "Sum@ operator*(Sum@, double);",
    ),
    "overload by a macro": (
        "#define PUT@(type) void pu##t@(type);\nPUT@(long)",
        "inline void f@() { put@(0); }",
        "PUT@(char)",
    ),
    "hiding by a macro": (
        "struct Size@ { int n; };\n#define ALIAS@(a, b) using a##b = int;",
        "namespace n@ { inline int f(Size@ s) { return s.n; } }",
        "namespace n@ { ALIAS@(Si, ze@) }",
    ),
    "class specialization": (
        "template <class T> struct Of@ {};\nusing Key@ = unsigned;",
        "template <> struct Of@<unsigned> {};",
        "Of@<Key@> made@;",
    ),
    "partial specialization": (
        "template <class T> struct Of@ {};",
        "template <class T> struct Of@<T*> { char two[2]; };\n"
        "static_assert(sizeof(Of@<int*>) == 2);",
        "Of@<int*> made@;",
    ),
    "function specialization": (
        "template <class T> void run@(T) {}",
        "template <> inline void run@(int) {}",
        "inline void f@() { run@(1); }",
    ),
}
# Each is a file with a template, and code behind which its instantiation fails.
LATE = {
    "later overload": (
        "namespace n@ { struct K {}; void emit(K, bool = true); }\n"
        "template <class T> void pass@(T t) { emit(t); }\ninline void f@() { pass@(n@::K{}); }",
        "namespace n@ { void emit(K); }",
    ),
    "later operator": (
        "namespace n@ { struct K {}; void operator+(K, long); }\n"
        "template <class T> void add@(T t) { t + 1; }\ninline void f@() { add@(n@::K{}); }",
        "namespace n@ { void operator+(K, char); }",
    ),
    "later overload by a macro": (
        "#define EMIT@ void em##it(K);\nnamespace n@ { struct K {}; void emit(K, int = 0); }\n"
        "template <class T> void pass@(T t) { emit(t); }\ninline void f@() { pass@(n@::K{}); }",
        "namespace n@ { EMIT@ }",
    ),
    "later specialization": (
        "template <class T> struct Use@ { static void go() {} };\n"
        "template <class T> void run@() { Use@<T>::go(); }\ninline void f@() { run@<int>(); }",
        "template <> struct Use@<int> {};",
    ),
    "later definition": (
        "class Body@;\ntemplate <class T> void end@(T* p) { delete p; }\n"
        "inline void f@(Body@* p) { end@(p); }",
        "class Body@ { ~Body@(); };",
    ),
}


def trap(kind: str, number: int = 0, good: int = 4, bad: int = 1) -> dict[str, str]:
    """A library in which only the headers named `bad` fail. They look much like the `good` ones."""
    if kind in ORDERED:
        base, first, second = ORDERED[kind]
        fine, broken = (
            "#include <first@.h>\n#include <second@.h>",
            "#include <second@.h>\n#include <first@.h>",
        )
    else:
        base, (first, second) = "", LATE[kind]
        fine, broken = "#include <first@.h>", "#include <first@.h>\n#include <second@.h>"
    files = {
        "base@.h": base,
        "first@.h": f"#include <base@.h>\n{first}",
        "second@.h": f"#include <{'base' if kind in ORDERED else 'first'}@.h>\n{second}",
        **{f"good@_{n}.h": fine for n in range(good)},
        **{f"bad@_{n}.h": broken for n in range(bad)},
    }
    return {
        name.replace("@", str(number)): f"#pragma once\n{text}\nnamespace cxx {{}}\n".replace(
            "@", str(number)
        )
        for name, text in files.items()
    }


def write_traps(folder: Path, rng: Random, count: int = 8) -> None:
    """Traps of random kinds, and headers that reach a few of them through each other."""
    files: dict[str, str] = {}
    for number in range(count):
        files |= trap(rng.choice([*ORDERED, *LATE]), number, rng.randrange(2, 6), rng.randrange(3))
    for number in range(count * 4):
        lines = (f"#include <{name}>\n" for name in rng.sample(sorted(files), rng.randrange(1, 4)))
        files[f"mix{number}.h"] = f"#pragma once\n{''.join(lines)}namespace cxx {{}}\n"
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
