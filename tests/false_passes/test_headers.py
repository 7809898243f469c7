"""Attempts to get a pass for headers that g++ shows to be broken for a user."""

import os

import pytest
from real_compiler import build

import headerlint

pytestmark = pytest.mark.usefixtures("shared_cache")


def acme(files):
    return {f"acme/{name}": f"#pragma once\n{text}\n" for name, text in files.items()}


INSIDE = "#ifndef ACME_INSIDE\n#error Only <acme/acme.h> can be included directly.\n#endif\n"
FOR_CXX = '#ifdef __cplusplus\n#define ACME_EXTERN extern "C"\n#else\n#define ACME_EXTERN\n#endif'

# Each has the library's files, a user's source that must not build, and the run's options.
ATTEMPTS = {
    "a part under #elif": (
        {
            "map.hpp": "struct Map {};\n#if !defined(ACME_LEVEL)\n#elif ACME_LEVEL >= 2\n"
            '#include "map-inl.hpp"\n#endif',
            "map-inl.hpp": "inline int size(Map m) { return m.count; }",
        },
        "#define ACME_LEVEL 2\n#include <acme/map.hpp>",
        {},
    ),
    "a part of a part that is off": (
        {
            "set.h": 'struct Set {};\n#ifdef ACME_INLINE\n#include "set_impl.h"\n#endif',
            "set_impl.h": 'inline Set make() { return {}; }\n#include "set_hash-inl.h"',
            "set_hash-inl.h": "inline int hash(Set s) { return s.seed; }",
        },
        "#define ACME_INLINE\n#include <acme/set.h>",
        {},
    ),
    "a part that the umbrella forgot": (
        {
            "acme.h": "#define ACME_INSIDE\n#include <acme/list.h>\n#undef ACME_INSIDE",
            "list.h": INSIDE + "struct List {};",
            "tree.h": INSIDE + "struct Tree { Lst children; };",
        },
        "#include <acme/acme.h>\n#define ACME_INSIDE\n#include <acme/tree.h>",
        {},
    ),
    "a header that its umbrella includes late": (
        {
            "all.h": "#include <string>\nint version();\n#include <acme/user.h>",
            "id.h": "struct Id {};",
            "user.h": "#include <acme/id.h>\nstruct User { Id id; std::string name; };",
        },
        "#include <acme/user.h>",
        {},
    ),
    "a selected part of an unselected parent": (
        {
            "box.h": 'struct Box { Lid lid; int size(); };\n#include "box-inl.h"',
            "box-inl.h": "inline int Box::size() { return 1; }",
        },
        "#include <acme/box.h>",
        {"only": ["acme/box-inl.h"]},
    ),
    "a selected header that a namespace wraps": (
        {"v1.h": "namespace v1 {\n#include <acme/top.h>\n}", "top.h": "Unknown top();"},
        "#include <acme/v1.h>",
        {"only": ["acme/top.h"]},
    ),
    "C++ users, two includes away": (
        {
            "linkage.h": FOR_CXX,
            "base.h": "#include <acme/linkage.h>",
            "node.h": "#include <acme/base.h>\nACME_EXTERN int node_kind(int class);",
        },
        "#include <acme/node.h>",
        {},
    ),
    "C++ users, by the C library's macro": (
        {
            "bytes.h": "#include <stdlib.h>\n__BEGIN_DECLS\n"
            "static inline char* grab(void) { return malloc(1); }\n__END_DECLS"
        },
        "#include <acme/bytes.h>",
        {},
    ),
    "C++ users, by an unselected includer": (
        {"raw.h": "int copy(int* old, int* new);", "raw.hpp": 'extern "C" {\n#include "raw.h"\n}'},
        "#include <acme/raw.hpp>",
        {"only": ["acme/raw.h"]},
    ),
    "a mark on a missing sibling": (
        {"metal/alloy.h": '#include "alloy_table.h"', "wood/oak.h": ""},
        "#include <acme/metal/alloy.h>",
        {},
    ),
    "a mark on a plain mistake": (
        {"cuda/limits.h": "inline std::size_t warp() { return 32; }"},
        "#include <acme/cuda/limits.h>",
        {},
    ),
    "a marked header that misses only a neutral file": (
        {"cuda/stream.h": "#include <acme/version.h>"},
        "#include <acme/cuda/stream.h>",
        {},
    ),
    "an umbrella that reaches a refusal": (
        {"acme.h": "#include <acme/old.h>", "old.h": "#error This header is obsolete."},
        "#include <acme/acme.h>",
        {},
    ),
    "this platform's variant": (
        {
            "os.h": "#ifdef _WIN32\n#include <acme/os/windows.h>\n#else\n"
            "#include <acme/os/posix.h>\n#endif",
            "os/windows.h": "#include <windows.h>",
            "os/posix.h": "pid_t spawn();",
        },
        "#include <acme/os.h>",
        {"only": ["acme/os/*"]},
    ),
    "an adaptor's name on a mistake of its own": (
        {
            "grid.h": "struct Grid {};",
            "stl_support.h": "#include <vector>\nGrid of(std::vector<int>);",
        },
        "#include <acme/stl_support.h>",
        {},
    ),
    "a misspelt header of the standard library": (
        {"a.h": "", "b.h": "", "c.h": "", "table.h": "#include <unorderd_map>"},
        "#include <acme/table.h>",
        {},
    ),
    "an internal header that a selected run sees alone": (
        {"pool.h": "#include <acme/detail/slab.h>", "detail/slab.h": "struct Slab { Page p; };"},
        "#include <acme/pool.h>",
        {"only": ["acme/detail/**"]},
    ),
}


@pytest.mark.parametrize("name", ATTEMPTS)
def test_a_broken_header_does_not_pass(tree, check, name):
    files, user, options = ATTEMPTS[name]
    include = tree(acme(files))
    assert "error" in build(include, user)
    assert check(include, **options).exit_code != 0


REQUIRES_MOSS = (
    "Name: acme\nDescription: a\nVersion: 1\nRequires: moss\nCflags: -I${pcfiledir}/../../include\n"
)


@pytest.mark.parametrize(
    ("code", "supplied"),
    [
        ("#include <moss/latch.h>\nstruct Lock { moss::Ltch l; };", True),
        ("#include <moss/latch.h>\nstruct Lock { moss::Ltch l; };", False),
        ("#include <moss/gone.h>", True),
        ("#include <acme/moss_config.h>", False),
    ],
    ids=["behind it", "behind its absence", "not in it", "named after it"],
)
def test_a_declared_dependency_hides_nothing(tree, check, code, supplied):
    moss = {"include/moss/latch.h": "namespace moss { struct Latch {}; }\n"}
    own = {f"include/{path}": text for path, text in acme({"lock.h": code}).items()}
    assert "error" in build(tree(moss | own, "both") / "include", "#include <acme/lock.h>")
    prefix = tree(own | {"lib/pkgconfig/acme.pc": REQUIRES_MOSS}, "acme")
    assert check(prefix, with_targets=[tree(moss, "moss")] if supplied else []).exit_code != 0


@pytest.mark.parametrize(
    ("before", "change"),
    [
        (
            {"acme/a.h": '#include "cfg.h"\nId a();\n', "cfg.h": "using Id = int;\n"},
            {"acme/cfg.h": ""},
        ),
        (
            {"acme/a.h": "#if __has_include(<acme/x.def>)\nId a();\n#endif\nint b();\n"},
            {"acme/x.def": ""},
        ),
        ({"acme/a.h": "int a();\n"}, {"acme/a.h": "Int a();\n"}),
    ],
    ids=["a new file shadows", "a file appears", "same size and time"],
)
def test_the_cache_hides_no_change(tree, check, before, change):
    include = tree(before)
    times = (include / "acme/a.h").stat()
    assert check(include).exit_code == 0
    tree(change)
    os.utime(include / "acme/a.h", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert "error" in build(include, "#include <acme/a.h>")
    assert check(include).exit_code == 1


def test_the_cache_hides_no_change_of_a_dependency(tree, check):
    own = acme({"lock.h": "#include <moss/latch.h>\nLatch lock();"})
    for name, code in (("Latch", 0), ("Catch", 1)):
        moss = {"moss/latch.h": f"struct {name} {{}};\n"}
        assert bool(build(tree(own | moss, "both/include"), "#include <acme/lock.h>")) == code
        supplier = tree(moss, "moss/include").parent
        assert check(tree(own), with_targets=[supplier]).exit_code == code


@pytest.mark.parametrize(
    "victim",
    [
        "#include <vector>\nusing namespace std;\n#include <acme/base.h>",
        "#include <vector>\n#include <acme/dirty.h>\n#include <acme/base.h>",
    ],
    ids=["a using-directive", "a macro that is popped"],
)
def test_shared_parses_hide_nothing(tree, check, victim):
    heavy = "#include <map>\n#include <string>\n#include <vector>\n"
    files = {f"op{n}.h": "#include <acme/base.h>\n#include <acme/dirty.h>" for n in range(300)}
    files["base.h"] = heavy + "struct map {};\ninline map make(int width) { return {}; }"
    files["dirty.h"] = (
        '#define width 8\n#pragma push_macro("width")\n#undef width\n'
        '_Pragma("pop_macro(\\"width\\")")'
    )
    include = tree(acme(files | {"victim.h": victim}))
    assert "error" in build(include, "#include <acme/victim.h>")
    rows = check(include).headers
    assert [row.path for row in rows if not row.compiles] == ["acme/victim.h"]


@pytest.mark.parametrize(
    "change",
    [
        {"io.h": "#error Use <acme/stream.h> instead."},
        {"io.h": "#include <zstd_seekable.h>\nint read();"},
        {"detail/buffer.h": "std::size_t capacity();"},
    ],
    ids=["refuses", "becomes an adaptor", "is internal"],
)
def test_a_diff_passes_no_header_that_stopped_compiling(tree, change):
    files = {"io.h": "int read();", "stream.h": "", "a.h": "", "detail/buffer.h": "int capacity();"}
    old, new = tree(acme(files), "old/include"), tree(acme(files | change), "new/include")
    user = f"#include <acme/{next(iter(change))}>"
    assert (build(old, user), "error" in build(new, user)) == ("", True)
    assert headerlint.diff(old, new, jobs=1).exit_code == 1


@pytest.mark.parametrize(
    "source",
    [
        "#define FROM(name) <acme/name.h>\n#include FROM(gone)",
        "#if __has_include(<acme/part-inl.h>)\n#include <acme/part-inl.h>\n#endif",
        "#define ACME_FAST\n#include <acme/core.h>",
    ],
    ids=["by a macro", "a fragment", "under its own macro"],
)
def test_a_vendor_is_told_of_what_it_includes(tree, source):
    files = {
        "core.h": "#ifdef ACME_FAST\n#include <acme/fast.h>\n#endif",
        "part.h": 'struct Part {};\n#include "part-inl.h"',
        "part-inl.h": "inline Part make() { return {}; }",
    }
    include = tree(acme(files), "release/include")
    assert "error" in build(include, source)
    sources = tree({"plugin.cpp": source + "\n"}, "plugin")
    assert headerlint.vendor(sources, against=[include.parent], jobs=1).exit_code != 0
