"""The rules about whole libraries, on made-up libraries."""

import pytest

from headerlint.analysis.link.libraries import Library
from headerlint.analysis.link.loading import Loader
from headerlint.analysis.link.needed import missing_libraries
from headerlint.analysis.link.undefined import undefined_symbols
from headerlint.catalog.platforms import policy_for
from headerlint.checks.symbol_version_too_new import too_new_versions
from headerlint.model.binaries import Binary, Format, Import, Role
from headerlint.model.mangling import key_of

FORMATS = {"dll": Format.PE, "pyd": Format.PE, "dylib": Format.MACHO}


def lib(path: str, *needed: str, exports=(), imports=(), role=Role.SHARED, **fields) -> Library:
    binary = Binary(
        format=FORMATS.get(path.rpartition(".")[2], Format.ELF),
        role=role,
        arch="x86_64",
        needed=needed,
        exports=tuple(exports),
        keys=tuple(map(key_of, exports)),
        imports=tuple(Import(i) if isinstance(i, str) else Import(*i) for i in imports),
        **fields,
    )
    return Library(path=path, locations=(f"/site/{path}",), binary=binary)


def judge(*libraries: Library, **policy) -> dict[str, str]:
    rules = policy_for(libraries[0].binary.format, **policy)
    loader = Loader(libraries, rules, policy.get("requires", ()))
    findings = [
        *missing_libraries(loader, libraries),
        *undefined_symbols(loader, libraries, lambda names: {"cos"} & set(names)),
        *too_new_versions(loader),
    ]
    return {finding.subject: finding.severity for finding in findings}


def test_rpath_is_inherited_and_runpath_is_not() -> None:
    rest = lib("a/libmid.so", "libleaf.so"), lib("a/libleaf.so")
    assert judge(lib("a/libtop.so", "libmid.so", rpath=("$ORIGIN",)), *rest) == {
        "libleaf.so": "warning"
    }
    assert judge(lib("a/libtop.so", "libmid.so", runpath=("${ORIGIN}",)), *rest) == {
        "libleaf.so": "error"
    }


def test_a_bundled_library_need_only_load_through_the_others() -> None:
    inner = lib("a.libs/libgraph.so", "libcore.so"), lib("a.libs/libcore.so", "libleaf.so")
    top = lib("a/libtop.so", "libgraph.so", rpath=("$ORIGIN/../a.libs",))
    assert judge(top, *inner, lib("a.libs/libleaf.so")) == {}


def test_users_link_a_library_without_the_module_that_finds_its_needs() -> None:
    module = lib("a/_C.abi3.so", "libcore.so", rpath=("$ORIGIN",))
    rest = lib("a/libcore.so", "libleaf.so"), lib("a/libleaf.so")
    assert judge(module, *rest) == {"libleaf.so": "error"}


def test_the_platform_is_its_policy_and_not_this_machine() -> None:
    library = lib("liba.so", "libc.so.6", "libz.so.1", "libmvec.so.1", "libgomp.so.1")
    assert judge(library).keys() == {"libgomp.so.1"}
    assert judge(library, tags=["manylinux2014_x86_64"]).keys() == {"libgomp.so.1", "libmvec.so.1"}
    assert "libc.so.6" in judge(library, tags=["musllinux_1_2_x86_64"])
    assert judge(library, external=["libgomp.so.*"]) == {}


def test_a_required_wheel_supplies_its_libraries_and_their_symbols() -> None:
    module = lib("vision/_C.so", "libc10.so", imports=["_ZN3c101fEv"])
    assert judge(module) == {"libc10.so": "error"}
    assert judge(module, requires=["torch"]) == {}
    other = lib("a/liba.so", "libodd.so.1", runpath=("$ORIGIN/../strange/lib",))
    assert judge(other, requires=["strange-runtime"]) == {}
    assert judge(other, requires=["numpy"]) == {"libodd.so.1": "error"}


def test_an_absent_library_explains_its_own_symbols_only() -> None:
    library = lib("liba.so", "libopenblas.so.0", imports=["sgemm_", "ncclAllReduce", "_ZN1a1fEv"])
    assert judge(library).keys() == {"libopenblas.so.0", "ncclAllReduce", "a::f()"}


def test_what_every_process_has_is_not_undefined() -> None:
    ambient = ["PyLong_FromLong", "_Py_NoneStruct", "cos", "_Znwm", "_ZSt9terminatev", "_ZTIi"]
    assert (
        judge(lib("liba.so", "libc.so.6", imports=[*ambient, ("f", "libc.so.6", "GLIBC_2.3")]))
        == {}
    )


def test_a_std_symbol_that_libstdcxx_did_not_offer_is_undefined() -> None:
    versions = {"libstdc++.so.6": ("GLIBCXX_3.4",)}
    library = lib("liba.so", *versions, needed_versions=versions, imports=["_ZSt3newv"])
    assert judge(library) == {"std::new()": "error"}


def test_many_functions_of_one_library_are_one_finding() -> None:
    assert judge(lib("liba.so", imports=[f"nccl{name}" for name in "ABCDEF"])).keys() == {"nccl*"}


def test_a_shipped_library_must_have_the_version_that_is_asked_for() -> None:
    user = lib("liba.so", "libb.so", runpath=("$ORIGIN",), imports=[("f", "libb.so", "B_2")])
    assert judge(user, lib("libb.so", exports=["f"], versions=("B_1",))) == {"f": "error"}
    assert judge(user, lib("libb.so", retired=("f",), versions=("B_2",))) == {}


def test_an_archive_is_judged_by_its_own_names() -> None:
    imports = ["_ZN1a1B1gEv", "_ZN5other1fEv", "inflate"]
    archive = lib("liba.a", role=Role.STATIC, exports=["_ZN1a1B1fEv"], imports=imports)
    assert judge(archive) == {"a::B::g()": "error"}


@pytest.mark.parametrize(
    ("tags", "too_new"),
    [
        ([], set()),
        (["manylinux_2_28_x86_64"], {"GLIBC_ABI_DT_RELR"}),
        (
            ["manylinux_2_28_x86_64", "manylinux2014_x86_64"],
            {"GLIBC_ABI_DT_RELR", "GLIBCXX_3.4.21"},
        ),
        (["manylinux_2_36_x86_64"], set()),
    ],
)
def test_versions_are_limited_by_the_oldest_tag(tags: list[str], too_new: set[str]) -> None:
    versions = {
        "libc.so.6": ("GLIBC_2.28", "GLIBC_ABI_DT_RELR", "GLIBC_PRIVATE"),
        "libstdc++.so.6": ("GLIBCXX_3.4.9", "GLIBCXX_3.4.20", "GLIBCXX_3.4.21", "CXXABI_1.3.7"),
    }
    assert judge(lib("liba.so", *versions, needed_versions=versions), tags=tags).keys() == too_new


def test_a_dll_is_found_in_any_case_and_must_hold_what_is_asked_of_it() -> None:
    user = lib(
        "a/a.dll", "KERNEL32.dll", "B.DLL", "c.dll", imports=[("f", "B.DLL"), ("g", "B.DLL")]
    )
    found = judge(user, lib("a/b.dll", exports=["f"]), lib("a/d.dll", exports=["g"]))
    assert found == {"c.dll": "error", "g": "error"}
    assert judge(lib("a/_C.pyd", "b.dll", "python311.dll"), lib("a/lib/b.dll")) == {}
    mingw = lib("a.dll", "libstdc++-6.dll")
    assert (judge(mingw), judge(mingw, tags=["win_amd64"])) == ({}, {"libstdc++-6.dll": "warning"})


def test_a_dylib_may_pass_on_another_and_may_not_need_homebrew() -> None:
    inner, outer, brewed = "@loader_path/i.dylib", "@rpath/o.dylib", "/opt/homebrew/lib/b.dylib"
    user = lib(
        "a.dylib",
        outer,
        brewed,
        "/usr/lib/libc++.1.dylib",
        rpath=("@loader_path",),
        imports=[("f", outer)],
    )
    rest = lib("o.dylib", inner, reexported=(inner,)), lib("i.dylib", exports=["f"])
    assert judge(user, *rest) == {"b.dylib": "error"}
