"""The rules about whole libraries, on made-up libraries."""

from pathlib import Path

import pytest

from headerlint.catalog.platforms import policy_for
from headerlint.checks.link.libraries import Library
from headerlint.checks.link.library_undefined_symbol import undefined_symbols
from headerlint.checks.link.loading import Loader
from headerlint.checks.link.needed_library_missing import assumed_libraries, missing_libraries
from headerlint.checks.link.symbol_version_too_new import too_new_versions
from headerlint.model.binaries import Binary, Format, Import, Role
from headerlint.model.mangling import key_of
from headerlint.model.report import Place
from headerlint.model.target import Dependency, Target, TargetKind
from headerlint.triage.stage import triage

FORMATS = {"dll": Format.PE, "pyd": Format.PE, "dylib": Format.MACHO}


def lib(path: str, *needed: str, exports=(), imports=(), role=Role.SHARED, **fields) -> Library:
    binary = Binary(
        format=FORMATS.get(path.rpartition(".")[2], Format.ELF),
        role=role,
        arch=fields.pop("arch", "x86_64"),
        needed=needed,
        exports=tuple(exports),
        keys=tuple(map(key_of, exports)),
        imports=tuple(Import(i) if isinstance(i, str) else Import(*i) for i in imports),
        **fields,
    )
    return Library(path=path, locations=(f"/site/{path}",), binary=binary)


def loader_for(*libraries, kind=TargetKind.WHEEL, requires=(), declared=(), supplied=(), **policy):
    binary = libraries[0].binary
    target = Target(
        name="a", folder=Path("/site"), roots=(), files={}, headers=(), kind=kind,
        requires=tuple(requires),
        dependencies=tuple(Dependency(name=name, place=Place(at, 1)) for name, at in declared),
    )  # fmt: skip
    rules = policy_for(binary.format, binary.arch, kind, **policy)
    return Loader(libraries, rules, target, {each.name: each for each in supplied}.get)


def judge(*libraries: Library, **tree) -> dict[str, str]:
    loader = loader_for(*libraries, **tree)
    evidence = list(missing_libraries(loader))
    for library in libraries:
        evidence += undefined_symbols(loader, library, lambda names: {"cos"} & set(names))
        evidence += too_new_versions(loader, library)
    return {finding.subject: finding.severity for finding in triage(evidence)}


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
    both = {"exports": ["f"], "versions": ("B_1", "B_2")}
    assert judge(user, lib("libb.so", **both, versioned=("f@B_1",))) == {"f": "error"}
    assert judge(user, lib("libb.so", **both, versioned=("f@B_1", "f@B_2"))) == {}
    assert judge(user, lib("libb.so", **both)) == {}


def test_an_archive_is_judged_by_its_own_names() -> None:
    imports = ["_ZN1a1B1gEv", "_ZN5other1fEv", "inflate"]
    archive = lib("liba.a", role=Role.STATIC, exports=["_ZN1a1B1fEv"], imports=imports)
    assert judge(archive) == {"a::B::g()": "error"}


def test_inline_copies_and_specializations_do_not_make_a_scope_an_archives_own() -> None:
    copy, special = "_ZN5other1C4fastEv", "_ZN5other1C4makeIiEEvv"
    fields = {"exports": [copy, special], "weak": (copy,), "imports": ["_ZN5other1C4slowEv"]}
    assert judge(lib("liba.a", role=Role.STATIC, **fields)) == {}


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
        "libc.so.6": ("GLIBC_2.28", "GLIBC_ABI_DT_RELR"),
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
    assert judge(mingw, kind=TargetKind.PREFIX) == {}
    assert judge(mingw, tags=["win_amd64"]) == {"libstdc++-6.dll": "warning"}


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


def test_a_dylib_finds_the_systems_libraries_through_its_search_path() -> None:
    needs = "@rpath/libc++.1.dylib", "@rpath/Python3.framework/Versions/3.9/Python3"
    library = lib("a.dylib", *needs, "@rpath/libodd.dylib", rpath=("/usr/lib",))
    assert judge(library).keys() == {"libodd.dylib"}
    assert judge(lib("a.dylib", *needs)).keys() == {"libc++.1.dylib"}


def test_windows_has_more_than_its_best_known_dlls() -> None:
    assert judge(lib("a.dll", "CRYPTUI.dll", "httpapi.dll", "tdh.dll", "libpypy3.10-c.dll")) == {}


@pytest.mark.parametrize(
    ("tag", "arch", "version", "is_allowed"),
    [
        ("manylinux_2_26", "x86_64", "GLIBCXX_3.4.22", True),
        ("manylinux_2_26", "x86_64", "GLIBCXX_3.4.24", False),
        ("manylinux2014", "aarch64", "GLIBC_2.18", True),
        ("manylinux2014", "x86_64", "GLIBC_2.18", False),
        ("manylinux2014", "powerpc64le", "GLIBCXX_LDBL_3.4.21", False),
        ("manylinux2014", "x86_64", "ZLIB_1.2.9", False),
        ("manylinux2014", "x86_64", "LIBATOMIC_1.0", False),
        ("manylinux_2_28", "x86_64", "GCC_12.0.0", False),
        ("manylinux_2_28", "x86_64", "GLIBC_PRIVATE", False),
        ("manylinux_2_29", "x86_64", "GLIBC_2.29", True),
        ("manylinux_2_29", "x86_64", "GLIBC_2.30", False),
        ("manylinux_2_99", "x86_64", "GLIBCXX_3.4.99", True),
    ],
)
def test_limits_are_auditwheels_for_each_architecture(tag, arch, version, is_allowed) -> None:
    library = lib("liba.so", "libc.so.6", needed_versions={"libc.so.6": (version,)}, arch=arch)
    assert judge(library, tags=[f"{tag}_{arch}"]) == ({} if is_allowed else {version: "error"})


def test_a_policy_refuses_some_symbols_of_a_version_that_it_allows() -> None:
    wanted = ("__cxa_thread_atexit_impl", "libc.so.6", "GLIBC_2.18")
    library = lib("liba.so", "libc.so.6", imports=[wanted], arch="aarch64")
    assert judge(library, tags=["manylinux2014_aarch64"]) == {wanted[0]: "error"}
    assert judge(library, tags=["manylinux_2_28_aarch64"]) == {}


def test_a_requirement_vouches_only_for_what_it_is_known_to_ship() -> None:
    needs = "libprotobuf.so.99", "libtorch_odd.so", "libcufft.so.11", "libmesh.so"
    library = lib("a/liba.so", *needs, runpath=("$ORIGIN/../torch/lib",))
    assert judge(library, requires=["protobuf", "nvidia-cublas-cu12", "libmesh-cu12"]) == {
        **dict.fromkeys(needs, "error"),
        "libmesh.so": "warning",
    }
    assert "libtorch_odd.so" in judge(library, requires=["torch"])


def test_a_dependency_does_not_hold_a_librarys_own_symbols() -> None:
    imports = ["_ZN3c101fEv", "_ZN6vision1fEv", "_ZN3ops1gEv", "_ZN7unknown1fEv"]
    library = lib("libvision.so", "libc10.so", imports=imports, exports=["_ZN3ops1fEv"])
    assert judge(library, requires=["torch"]).keys() == {"vision::f()", "ops::g()"}


def test_two_underscores_do_not_make_a_symbol_the_runtimes() -> None:
    imports = ["__cxa_atexit", "__udivti3", "__memcpy_chk", "__acme_init", "__atomic_load_16"]
    assert judge(lib("liba.so", imports=imports)).keys() == {"__acme_init", "__atomic_load_16"}


def test_musl_passes_a_runpath_on() -> None:
    rest = lib("a.libs/libmid.so", "libleaf.so"), lib("a.libs/libleaf.so")
    top = lib("a/libtop.so", "libmid.so", runpath=("$ORIGIN/../a.libs",))
    assert judge(top, *rest, tags=["musllinux_1_2_x86_64"]) == {}
    assert judge(top, *rest, tags=["manylinux2014_x86_64"]) == {"libleaf.so": "error"}


def test_a_system_searches_its_own_folders_and_its_packages_bring_the_rest() -> None:
    folder = "lib/x86_64-linux-gnu"
    needs = "libb.so.1", "libc2.so.1", "libd.so.1", "libodd.so.3"
    top = lib(f"{folder}/liba.so.1", *needs)
    rest = lib(f"{folder}/libb.so.1"), lib(f"{folder}/a/libc2.so.1"), lib(f"{folder}/libd.so.2")
    assert judge(top, *rest, kind=TargetKind.SYSTEM).keys() == {"libc2.so.1", "libd.so.1"}
    assert assumed_libraries(loader_for(top, *rest, kind=TargetKind.SYSTEM)) == {"libodd.so.3"}
    top = lib(f"{folder}/liba.so.1", "libc2.so.1", runpath=(f"/usr/{folder}/a",))
    assert judge(top, *rest, kind=TargetKind.SYSTEM) == {}


@pytest.mark.parametrize("kind", [TargetKind.SYSTEM, TargetKind.CONDA])
def test_a_package_that_accounts_for_all_its_dependencies_has_no_others(kind) -> None:
    library = lib("lib/liba.so", "libicuuc.so.72", "libcrypto.so.3", "libodd.so.1")
    declared = [(name, "control") for name in ("libgcc-s1", "icu", "openssl")]
    assert judge(library, kind=kind, declared=declared) == {"libodd.so.1": "error"}
    assert judge(library, kind=kind, declared=[*declared, ("oddities", "control")]) == {}


def test_a_prefix_needs_what_it_declares() -> None:
    library = lib("lib/liba.so", "libmoss.so.1", "libmossy.so.1", "libzstd.so.1", "libgomp.so.1")
    assert judge(library, kind=TargetKind.PREFIX, declared=[("-lmoss", "a.pc")]) == {
        "libmossy.so.1": "error",
        "libzstd.so.1": "warning",
    }


def test_a_supplied_library_is_held_to_its_symbols_and_not_checked() -> None:
    library = lib("liba.so", "libmoss.so", imports=["there", "gone"])
    moss = lib("libmoss.so", exports=["there"], imports=["its_own_fault"])
    assert judge(library, supplied=[moss]) == {"gone": "error"}


def test_the_imports_that_one_forgotten_library_would_meet_are_one_finding() -> None:
    names = ["alpha", "beta_run", "gamma_stop"]
    user = lib("a/libuser.so", imports=[(name,) for name in names])
    assert judge(user, lib("a/libbase.so", exports=names)) == {"alpha": "error"}


def test_an_import_that_whoever_loads_the_library_brings_is_a_warning() -> None:
    def excuses(*libraries: Library) -> list[str | None]:
        found = undefined_symbols(loader_for(*libraries), libraries[0], lambda names: set())
        return [each.excuse for each in triage(found)]

    base = lib("a/libbase.so", exports=["alpha"])
    user = lib("a/libuser.so", imports=["alpha"])
    top = lib("a/libtop.so", "libuser.so", "libbase.so", rpath=("$ORIGIN",))
    module = lib("a/_a.cpython-311-x86_64-linux-gnu.so", imports=["alpha"], exports=["PyInit__a"])
    assert excuses(user, base) == [None]
    assert excuses(user, base, top) == ["defined-when-loaded-indirectly"]
    assert excuses(module, base) == ["rtld-global"]


def test_a_lowered_finding_names_its_excuse() -> None:
    def excuses(*libraries: Library, **tree) -> list[str | None]:
        return [each.excuse for each in triage(missing_libraries(loader_for(*libraries, **tree)))]

    needy = lib("a/liba.so", "libodd.so.1")
    assert excuses(needy) == [None]
    assert excuses(needy, requires=["libodd-cu12"]) == ["requirement-of-that-name"]
    assert excuses(lib("a/liba.so", "libodd.so"), requires=["odd"]) == ["requirement-of-that-name"]
    assert excuses(lib("a/liba.so", "libodd.so"), requires=["x-odd"]) == [
        "requirement-of-that-name"
    ]
    native = {"requires": ["base"], "declared": [("base", "a.pc")]}
    assert excuses(needy, **native) == ["native-wheel-not-given"]
    assert excuses(lib("a/a.dll", "b.dll"), lib("b/b.dll")) == ["dll-search-path"]
    top = lib("a/libtop.so", "liba.so", rpath=("$ORIGIN",))
    assert excuses(top, needy, lib("a/libodd.so.1")) == ["found-when-loaded-indirectly"]
