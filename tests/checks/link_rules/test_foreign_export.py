import pytest
from real_linker import Package

pytestmark = pytest.mark.usefixtures("shared_cache", "read_in_process")
OWN = "namespace acme { ACME_API int level(); }"


def functions(*names):
    return "".join(f'extern "C" ACME_API int {name}() {{ return 1; }}\n' for name in names)


def namespace(name, size):
    body = "".join(f"ACME_API int f{n}() {{ return 1; }}\n" for n in range(size))
    return f"namespace {name} {{\n{body}}}\n"


def large_class(name):
    members = "".join(f"int f{n}();" for n in range(60))
    bodies = "".join(f"int {name}::f{n}() {{ return 1; }}\n" for n in range(60))
    return f"struct ACME_API {name} {{ {name}(); {members} }};\n{name}::{name}() {{}}\n{bodies}"


def exported(check, folder):
    report = check(folder, select=["foreign-export"])
    return {f.subject: f for f in report.findings if f.rule == "foreign-export"}


def test_other_projects_are_told_from_the_librarys_own_internals(check, tmp_path):
    package = Package(tmp_path / "package").header(
        OWN + '\nextern "C" ACME_API int uv_run();\n// Compare ZSTD_compress(data).'
    )
    package.shared(
        functions("ZSTD_compress", "ZSTD_decompress", "pebble_version", "pebble_open")
        + functions("uv_run", "uv_stop", "hash_open", "hash_close", "get_version", "acme_version")
        + namespace("moss", 50)
        + namespace("helpers", 3)
        + namespace("moss_acme", 50)
        + large_class("Engine")
        + "namespace absl { template <class> int f(); template <> ACME_API int f<int>() "
        "{ return 1; } }"
    )
    found = exported(check, package.folder)
    assert set(found) == {"Zstandard", "pebble_*", "moss::*"}
    assert found["pebble_*"].members == ("pebble_open", "pebble_version")


def test_the_pages_fix_mends_it(check, tmp_path):
    package = Package(tmp_path / "package").header(OWN)
    archive = package.static(functions("inflate"), path="../libz.a")
    source = 'extern "C" int inflate();\nint acme::level() { return inflate(); }'
    package.shared(source, str(archive))
    assert set(exported(check, package.folder)) == {"zlib"}
    package.shared(source, str(archive), "-Wl,--exclude-libs,ALL")
    assert not exported(check, package.folder)


def test_a_projects_own_library_and_an_extension_may_export_it(check, tmp_path):
    package = Package(tmp_path / "package").header(OWN)
    for path in ("lib/libz.so.1", "lib/fast.abi3.so", "lib/liba.so", "lib/libb.so"):
        package.shared(functions("inflate"), path=path)
    [finding] = exported(check, package.folder).values()
    assert [finding.path, *(r.path for r in finding.related)] == ["lib/liba.so", "lib/libb.so"]
