"""Flags come from a library's CMake and pkg-config files, and else from its profile's clues."""

import pytest

from headerlint.inputs import open_target
from headerlint.model.report import Place

CONFIG = "lib/cmake/acme/acmeConfig.cmake"
HEADERS = {"include/acme/a.h": "", "include/acme/api/b.h": ""}


@pytest.fixture
def declare(tree):
    def read(files, inside="."):
        with open_target(tree({**HEADERS, **files}, "my prefix") / inside) as target:
            return target

    return read


def defining(value, before=""):
    properties = f'PROPERTIES INTERFACE_COMPILE_DEFINITIONS "{value}"'
    return f"add_library(a SHARED IMPORTED)\n{before}\nset_target_properties(a {properties})"


@pytest.mark.parametrize("inside", [".", "include"])
def test_an_exported_package(declare, inside):
    exports = r"""
        get_filename_component(_IMPORT_PREFIX "${CMAKE_CURRENT_LIST_FILE}" PATH)
        get_filename_component(_IMPORT_PREFIX "${_IMPORT_PREFIX}/../../.." ABSOLUTE)
        add_library(acme::acme SHARED IMPORTED)
        set_target_properties(acme::acme PROPERTIES  # a comment (with a bracket
          INTERFACE_COMPILE_DEFINITIONS "A;NAME=\"x y\""
          INTERFACE_COMPILE_FEATURES "cxx_lambdas;cxx_std_20"
          INTERFACE_COMPILE_OPTIONS "-fplugin=evil.so;-DB=2;-include;/etc/passwd"
          INTERFACE_INCLUDE_DIRECTORIES "${_IMPORT_PREFIX}/include/acme/api;/usr/include"
          INTERFACE_LINK_LIBRARIES "acme::needed")
        add_library(acme::needed INTERFACE IMPORTED)
        target_compile_definitions(acme::needed INTERFACE NEEDED)
        add_library(acme::optional INTERFACE IMPORTED)
        target_compile_definitions(acme::optional INTERFACE OPTIONAL)
        add_library(acme::acme_static STATIC IMPORTED)
        set_property(TARGET acme::acme_static APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS S)
    """
    config = 'INCLUDE("${CMAKE_CURRENT_LIST_DIR}/made.cmake")\ninclude(acmeConfig.cmake)'
    target = declare({CONFIG: config, "lib/cmake/acme/made.cmake": exports}, inside)
    assert target.defines == ("A", 'NAME="x y"', "B=2", "NEEDED")
    assert target.std == "gnu++20"
    assert [root.name for root in target.roots] == ["include", "api"]
    up = "../" if inside == "include" else ""
    assert target.declared_at["A"] == Place(f"{up}lib/cmake/acme/made.cmake", 4)


@pytest.mark.parametrize(
    ("condition", "taken"),
    [
        ("ON", True),
        ("NOT ON", False),
        ("UNSET", False),
        ("UNIX AND NOT (APPLE OR WIN32)", True),
        ("ON OR ON AND OFF", False),
        ('CMAKE_SYSTEM_NAME STREQUAL "Linux"', True),
        ('"${CMAKE_SYSTEM_NAME}" MATCHES "^(Darwin|Linux)$"', True),
        ("CMAKE_VERSION VERSION_LESS 3.9", False),
        ("TARGET a", True),
        ("DEFINED ENV{HOME}", False),
    ],
)
def test_conditions(declare, condition, taken):
    script = f"if({condition})\nset(X YES)\nelseif(OFF)\nset(X NEVER)\nelse()\nset(X NO)\nendif()"
    assert declare({CONFIG: defining("${X}", script)}).defines == ("YES" if taken else "NO",)


def test_lines_that_never_run_declare_nothing(declare):
    script = "set(X A)\nfunction(f)\nif(ON)\nset(X B)\nendif()\nendfunction()\n#[[\nset(X C)\n]]"
    assert declare({CONFIG: defining("${X}", script)}).defines == ("A",)


def test_generator_expressions(declare):
    value = (
        r"\$<\$<CONFIG:Debug>:DEBUG>;\$<\$<NOT:\$<BOOL:OFF>>:A;B>;\$<TARGET_PROPERTY:x,Y>;"
        r"\$<IF:\$<PLATFORM_ID:Windows>,WIN,POSIX>;\$<BUILD_INTERFACE:BUILDING>"
    )
    assert declare({CONFIG: defining(value)}).defines == ("A", "B", "POSIX", "BUILDING")
    assert "WIN" in declare({CONFIG: defining(value), "bin/a.dll": ""}).defines


@pytest.mark.parametrize(
    ("properties", "std"),
    [
        ("CXX_STANDARD 14", "c++14"),
        ("INTERFACE_COMPILE_FEATURES cxx_std_11", None),
        ("INTERFACE_COMPILE_OPTIONS -std=gnu++2a", "gnu++20"),
        ("CXX_STANDARD ${UNSET}", None),
    ],
)
def test_standards(declare, properties, std):
    assert declare({CONFIG: f"set_target_properties(a PROPERTIES {properties})"}).std == std


def test_a_package_of_variables(declare):
    assert declare({CONFIG: 'set(ACME_DEFINITIONS "-DA -DB=1")'}).defines == ("A", "B=1")


def test_a_blank_abi_macro_is_dropped(declare):
    assert declare({CONFIG: defining("_GLIBCXX_USE_CXX11_ABI=;API=")}).defines == ("API=",)


@pytest.mark.parametrize(
    "script", ['set(X "', "endif()\nelse()\n)))(", "set(X a)\n" + "set(X ${X}${X})\n" * 60, "\0"]
)
def test_a_broken_file_declares_nothing(declare, script):
    assert declare({CONFIG: script}).defines == ()


@pytest.mark.parametrize("prefix", ["/where/it/was/built", "${pcfiledir}/../.."])
def test_pkgconfig(declare, prefix):
    text = (
        f"\ufeffprefix={prefix}\r\nincludedir=${{prefix}}/include # comment\r\n"
        "Cflags: -I${includedir}/acme/api -D A -DS='\"x y\"' \\\r\n -std=c++20 -pthread\r\n"
        "Cflags.private: -DSTATIC\r\n"
    )
    target = declare({"lib/pkgconfig/acme.pc": text.encode()})
    assert target.defines == ("A", 'S="x y"')
    assert target.std == "c++20"
    assert [root.name for root in target.roots] == ["include", "api"]


TORCH = {
    "include/c10/macros/Macros.h": "",
    "include/ATen/ATen.h": "#if !defined(TORCH_STABLE_ONLY)\n#endif\n",
    "include/torch/csrc/api/include/torch/torch.h": "",
    "include/torch/csrc/distributed/c10d/ProcessGroup.hpp": "",
    "include/torch/headeronly/version.h": "#define TORCH_VERSION_MINOR 13\n",
    "include/pybind11/pybind11.h": "",
    "include/pybind11/detail/common.h": "",
}


def test_torch_is_recognised_from_its_headers_alone(declare):
    target = declare(TORCH, "include")
    assert (target.profile, target.std, target.line_offset) == ("torch", "c++20", 1)
    assert "USE_DISTRIBUTED" in target.defines
    assert target.roots[1] == target.roots[0] / "torch/csrc/api/include"


def test_a_librarys_own_word_beats_the_clues(declare):
    script = defining("OWN", "set_target_properties(a PROPERTIES CXX_STANDARD 17)")
    target = declare({**TORCH, CONFIG: script})
    assert (target.defines, target.std) == (("OWN",), "c++17")


@pytest.mark.parametrize(
    ("value", "defines"),
    [
        (r"\$<\$<NOT:\$<TARGET_PROPERTY:X>>:A>", ()),
        (r"\$<IF:\$<BOOL:\$<TARGET_PROPERTY:X>>,A,B>", ("B",)),
        (r"A=\$<TARGET_PROPERTY:X>", ("A=",)),
        (r"A=\$<TARGET_PROPERTY:other,X>", ()),
        (r"\$<\$<OR:\$<TARGET_PROPERTY:X>,1>:A>", ("A",)),
    ],
)
def test_users_set_no_property_and_an_unknown_value_defines_nothing(declare, value, defines):
    assert declare({CONFIG: defining(value)}).defines == defines


def test_only_harmless_options_are_taken(declare):
    script = """
        target_compile_options(a INTERFACE -mavx2 -march=native -Xclang -load -Werror)
        target_link_libraries(a INTERFACE OpenMP::OpenMP_CXX)
    """
    assert declare({CONFIG: script}).options == ("-mavx2", "-fopenmp")


def test_the_base_of_a_file_set_is_a_root(declare):
    base = '"${CMAKE_CURRENT_LIST_DIR}/../../../include/acme"'
    script = f'target_sources(a INTERFACE FILE_SET "HEADERS" BASE_DIRS {base} FILES "a.h")'
    assert [root.name for root in declare({CONFIG: script}).roots] == ["include", "acme"]
