import re
import shutil
import subprocess

import pytest

SHAPE = "#pragma once\nstruct Shape { int rank() const; long elements() const; };\n"
X86_ONLY = "#pragma once\n#include <xmmintrin.h>\n"


def test_several_releases_give_a_table_by_configs(tree, cli):
    sources = tree({"a.cpp": "#include <acme/shape.h>\n#include <acme/simd.h>\n"}, under="plugin")
    tree({"acme/shape.h": SHAPE, "acme/simd.h": "#pragma once\n"}, under="home/1.0/include")
    new = tree({"acme/dims.h": SHAPE, "acme/simd.h": X86_ONLY}, under="home/2.0/include").parent
    arguments = ("vendor", sources, "--against", new.parent / "1.0", "--against", new)
    arguments += ("--config", "nocuda,aarch64", "-j", "1")
    result = cli(*arguments)
    assert result.exit_code == 1
    assert re.search(r"1\.0 +includes ok +includes ok", result.stdout)
    assert re.search(r"2\.0 +1 error +2 errors", result.stdout)
    findings = {f["rule"]: f for f in cli(*arguments, "--format", "json").json["findings"]}
    assert findings["header-removed"]["used_at"] == [{"path": "a.cpp", "line": 1}]
    assert "acme/dims.h" in findings["header-removed"]["help"]


def test_a_baseline_lets_known_findings_pass(tree, cli):
    sources = tree({"a.cpp": "#include <acme/shape.h>\n#include <acme/gone.h>\n"}, under="plugin")
    arguments = ("vendor", sources, "--against", tree({"acme/shape.h": SHAPE}), "-j", "1")
    assert cli(*arguments, "--write-baseline", "known").exit_code == 0
    assert cli(*arguments, "--baseline", "known").exit_code == 0
    tree({"b.cpp": "#include <acme/also_gone.h>\n"}, under="plugin")
    assert cli(*arguments, "--baseline", "known").exit_code == 1


@pytest.mark.skipif(shutil.which("g++") is None, reason="needs g++")
def test_a_plugins_imports_are_checked_against_the_releases_exports(tree, cli):
    def release(name, *methods):
        body = "".join(f"{method} const {{ return 0; }}\n" for method in methods)
        folder = tree({"include/acme/shape.h": SHAPE, "lib/a.cpp": SHAPE + body}, under=name)
        build(folder / "lib", "a.cpp", "-o", "libacme.so", "-Wl,-soname,libacme.so")
        return folder

    def build(folder, *words):
        subprocess.run(["g++", "-w", "-shared", "-fPIC", *words], cwd=folder, check=True)

    old = release("old", "int Shape::rank()", "long Shape::elements()")
    new = release("new", "int Shape::rank()")
    code = "#include <acme/shape.h>\nlong f(Shape s) { return s.rank() + s.elements(); }\n"
    sources = tree({"a.cpp": code}, under="plugin")
    build(sources, "a.cpp", f"-I{old}/include", f"-L{old}/lib", "-lacme", "-o", "plugin.so")
    arguments = ("vendor", sources, "--lib", sources / "plugin.so", "--format", "json", "--against")
    assert cli(*arguments, old).exit_code == 0
    (finding,) = cli(*arguments, new).json["findings"]
    assert finding["rule"] == "export-removed"
    assert "Shape" in finding["subject"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere", "--against", "{library}"], "do not exist"),
        ([".", "--against", "{library}"], "holds no C or C++ sources"),
        (["{sources}"], "--against"),
        (["{sources}", "--against", "nowhere"], "does not exist"),
        (["{sources}", "--against", "{library}", "--lib", "no.so"], "no.so"),
        (["{sources}", "--against", "{library}", "--compile-commands", "no.json"], "no.json"),
    ],
)
def test_bad_input_is_refused_with_its_cause(tree, cli, arguments, message):
    places = {"sources": tree({"a.cpp": ""}, "plugin"), "library": tree({"acme/a.h": SHAPE})}
    result = cli("vendor", *(word.format(**places) for word in arguments))
    assert result.exit_code == 2
    assert message in result.stderr


def test_an_only_that_matches_nothing_included_is_refused(tree, cli):
    sources = tree({"a.cpp": "#include <acme/a.h>\n"}, "plugin")
    library = tree({"acme/a.h": SHAPE, "acme/b.h": SHAPE})
    assert cli("vendor", sources, "--against", library, "--only", "acme/b.h").exit_code == 2
