from pathlib import Path

import pytest

from headerlint.catalog.profiles import ConfigAdditions, Profile
from headerlint.errors import SettingsError, ToolchainError
from headerlint.model.setup import Origin
from headerlint.toolchain import default_configs


def macros(setup):
    return {word for word in setup.arguments if word[1] in "DU" and word[2] != "_"}


def test_options_win_over_the_config_and_the_config_over_the_library(resolve):
    library = {"std": "c++14", "defines": ("LEVEL=1", "KEPT", "GONE")}
    assert resolve("nocuda", on=library, profile=Profile(std="c++11")).std == "c++14"
    assert resolve("cxx20", on=library).std == "c++20"
    setup = resolve(
        "cxx20+ndebug", on=library, std="gnu++23", defines=["LEVEL=2"], undefines=["NDEBUG", "GONE"]
    )
    assert setup.std == "gnu++23"
    assert macros(setup) == {"-DLEVEL=2", "-DKEPT", "-UNDEBUG", "-UGONE"}


def test_a_c_standard_leaves_the_cxx_standard_alone(resolve):
    setup = resolve("cxx20", std="c99")
    assert (setup.std, setup.c_std) == ("c++20", "c99")


def test_macros_of_absent_backends_are_dropped(resolve, tree):
    library = {"defines": ("ACME_WITH_CUDA", "ACME_GPU", "ACME_NO_CUDA", "USE_ROCM=0", "ACME_RPC")}
    profile = Profile(backend_defines={"cuda": ("ACME_GPU",)})
    neutral = {"-DACME_NO_CUDA", "-DUSE_ROCM=0", "-DACME_RPC"}
    assert macros(resolve("nocuda", on=library, profile=profile)) == neutral
    sdk = tree({"include/cuda_runtime.h": "", "include/crt/host_config.h": ""}, under="cuda")
    with_cuda = resolve("cuda", on=library, profile=profile, cuda_home=sdk)
    assert macros(with_cuda) == neutral | {"-DACME_WITH_CUDA", "-DACME_GPU"}
    assert "-DACME_WITH_CUDA" in resolve("nocuda", defines=["ACME_WITH_CUDA"]).arguments


def test_a_profile_adds_to_a_config_and_to_those_that_extend_it(resolve, tmp_path):
    (tmp_path / "kineto").mkdir()
    added = ConfigAdditions(roots=("kineto", "not_in_this_release"), defines=("OPENMP=1",))
    profile = Profile(configs={"thirdparty": added})
    setup = resolve("npu", profile=profile, tables={"npu": {"extends": "thirdparty"}})
    roots = [folder.path for folder in setup.search if folder.origin is Origin.LIBRARY]
    assert roots == [tmp_path, tmp_path / "kineto"]
    assert macros(setup) == {"-DNDEBUG", "-DOPENMP=1"}
    assert macros(resolve("nocuda", profile=profile)) == set()


@pytest.mark.parametrize("config", ["nocuda", "aarch64", "thirdparty", "windows"])
def test_the_hosts_own_folders_are_not_searched(resolve, config):
    setup = resolve(config)
    assert "-nostdinc" in setup.command()
    for folder in setup.search:
        assert folder.path not in (Path("/usr/include"), Path("/usr/local/include"))
        assert not (folder.path / "cuda_runtime.h").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"std": "c++18"}, "Unknown standard"),
        ({"defines": ["=1"]}, "cannot name a macro"),
        ({"undefines": ["A B"]}, "cannot name a macro"),
        ({"include_dirs": ["nowhere"]}, "not a folder"),
        ({"stdlib": "msvc"}, "Unknown C.. library"),
    ],
)
def test_bad_options_are_refused(resolve, options, message):
    with pytest.raises(SettingsError, match=message):
        resolve("nocuda", **options)


def test_libstdcxx_cannot_be_pinned_for_a_platform_that_has_none(resolve):
    with pytest.raises(ToolchainError, match="arm64-apple"):
        resolve("macos", stdlib="libstdc++")


def test_another_libclang_brings_its_own_builtin_headers(resolve, tree):
    lib = tree({"libclang.so.19.1": "", "clang/19/include/stddef.h": "", "clang/20/include/a": ""})
    search = resolve("nocuda", libclang=lib / "libclang.so.19.1").search
    assert [folder.path for folder in search if folder.label == "clang"] == [
        lib / "clang/19/include"
    ]
    alone = tree({"libclang.so": ""}, under="alone/deep")
    with pytest.raises(ToolchainError, match="no builtin headers"):
        resolve("nocuda", libclang=alone / "libclang.so")


def test_what_gcc_and_newer_clangs_do_unasked_is_on(check):
    text = """
        #include <new>
        static_assert(__cpp_concepts >= 202002L);
        inline void release(int* p) { ::operator delete(p, sizeof *p); }
        """
    assert not check({"a.h": "#pragma once" + text}, std="c++20").findings


@pytest.mark.parametrize(
    "code",
    [
        "template <template <class> class> struct One {};\nusing Relaxed = One<Pair>;",
        "template <class> struct Arity;\n"
        "template <template <class> class F, class A> struct Arity<F<A>> {};\n"
        "template <template <class, class> class F, class A, class B> struct Arity<F<A, B>> {};\n"
        "inline Arity<Pair<int>> two;",
    ],
)
def test_template_template_arguments_match_as_for_gcc(check, code):
    text = f"#pragma once\ntemplate <class, class = int> struct Pair {{}};\n{code}\n"
    assert not check({"a.h": text}).findings


def test_a_profile_may_have_configs_of_its_own(resolve):
    wide = ConfigAdditions(arch="x86_64", defines=("WIDE",), arguments=("-mavx2",))
    setup = resolve("wide+cxx20", profile=Profile(configs={"wide": wide}))
    assert {"-DWIDE", "-mavx2"} <= set(setup.arguments)


def test_declared_cpu_options_and_multiarch_roots_follow_the_config(resolve, tmp_path):
    roots = (tmp_path / "aarch64-linux-gnu", tmp_path / "x86_64-linux-gnu")
    library = {"options": ("-mavx2", "-fopenmp"), "roots": roots}
    x86, arm = resolve("nocuda", on=library), resolve("aarch64", on=library)
    assert (arm.search[0].path, x86.search[0].path) == roots
    assert set(x86.arguments) - set(arm.arguments) == {"-mavx2"}
    assert "-fopenmp" in arm.arguments


def test_a_universal_wheel_is_checked_for_both_architectures(target):
    tags = ("macosx_11_0_universal2",)
    assert default_configs(target(platform_tags=tags)) == ["macos", "macos+x86_64"]
    assert default_configs(target(built_for="linux_arm64")) == ["aarch64"]


@pytest.mark.parametrize("config", ["musl+ppc64le", "musl+loongarch64", "loongarch64"])
def test_the_rarer_platforms_have_a_c_library(check, config):
    text = "#pragma once\n#include <pthread.h>\n#include <signal.h>\n#include <cmath>\n"
    assert [row.status for row in check({"a.h": text}, configs=[config]).headers] == ["clean"]
