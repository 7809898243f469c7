import pytest

from headerlint.catalog.standard_names import load_standard_names
from headerlint.model.setup import Language
from scripts.standard_names import holes


@pytest.mark.parametrize(
    ("written", "language", "expected"),
    [
        ("std::vector", Language.CXX, ("std::vector", "vector")),
        ("std::string::npos", Language.CXX, ("std::string", "string")),
        ("std::chrono::seconds", Language.CXX, ("std::chrono::seconds", "chrono")),
        ("std::is_same_v", Language.CXX, ("std::is_same_v", "type_traits")),
        ("std::is_sorted", Language.CXX, ("std::is_sorted", "algorithm")),
        ("std::memcpy", Language.CXX, ("std::memcpy", "cstring")),
        ("std::lerp", Language.CXX, ("std::lerp", "cmath")),
        ("uint8_t", Language.CXX, ("uint8_t", "cstdint")),
        ("uint8_t", Language.C, ("uint8_t", "stdint.h")),
        ("PyObject", Language.CXX, ("PyObject", "Python.h")),
        ("std::ssize_t", Language.CXX, None),
        ("vector", Language.CXX, None),
    ],
)
def test_a_name_leads_to_its_header(written: str, language: Language, expected: object) -> None:
    found = load_standard_names().find(written, language, exact=False)
    assert (found and (found.name, found.header)) == expected


@pytest.mark.parametrize(
    ("std", "is_newer"), [("c++98", True), ("gnu++17", True), ("c++2a", False), ("c++23", False)]
)
def test_a_name_knows_its_standard(std: str, is_newer: bool) -> None:
    span = load_standard_names().find("std::span", Language.CXX, exact=True)
    assert span.is_newer_than(std) is is_newer


def test_the_table_has_the_names_that_libcxx_lists() -> None:
    of_every_container = "erase erase_if"
    not_available = "gets div_sat mul_sat saturate_cast sub_sat runtime_format"
    too_large = "quecto quetta ronna ronto yocto yotta zepto zetta"
    misread = (
        "ErrorCodeEnum acq_rel acquire consume is reference relaxed release seq_cst std store "
        "stream xxx_error ext type"
    )
    expected = f"{of_every_container} {not_available} {too_large} {misread}".split()
    assert {name for names in holes().values() for name in names} == set(expected)
