import io
import sys

import pytest
from real_linker import Package, program, read_in_process  # noqa: F401

pytestmark = pytest.mark.usefixtures("read_in_process")

HEADER = """

namespace acme {
struct ACME_API Reader { int open(int mode); int open(); int lost(long) const; };
int ticks();
inline int seconds() { return ticks(); }
struct Hook { Hook() {} virtual void run(); };
}
"""
CODE = """
int acme::Reader::open(int) { return 0; }
int acme::Reader::open() { return 0; }
int acme::ticks() { return 0; }
void acme::Hook::run() {}
"""
USER = "int main() { acme::Hook hook; return acme::Reader().lost(1) + acme::seconds(); }"


@pytest.fixture(scope="module")
def acme(tmp_path_factory: pytest.TempPathFactory) -> Package:
    package = Package(tmp_path_factory.mktemp("why") / "acme").header(HEADER)
    package.shared(CODE)
    return package


def ask(cli, question: str, package: Package) -> dict[str, dict]:
    result = cli("why", question, package.folder, "-j1", "--format", "json")
    answers = {answer["name"]: answer for answer in result.json["answers"]}
    assert result.exit_code == (0 if all(a["links"] for a in answers.values()) else 1)
    return answers


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_it_explains_the_errors_of_a_real_linker(acme: Package, cli, linker: str) -> None:
    if linker == "lld":
        (acme.scratch / "ld.lld").symlink_to(program("ld.lld"))
    errors = acme.link_user(USER, "-lacme", f"-fuse-ld={linker}", f"-B{acme.scratch}")
    answers = ask(cli, errors, acme)
    assert {name: answer["reason"] for name, answer in answers.items()} == {
        "acme::Reader::lost(long) const": (
            "It is declared with `ACME_API`, but it is absent from `libacme.so`."
        ),
        "acme::ticks()": "It is not marked for export, and `libacme.so` keeps it hidden.",
        "vtable for acme::Hook": "It is not marked for export, and `libacme.so` keeps it hidden.",
    }
    declared, needed = answers["acme::ticks()"]["declared"]
    assert (declared["source"], needed["message"]) == (
        "int ticks();",
        "inline `acme::seconds` needs it",
    )


def test_it_takes_a_windows_error_and_the_platform_of_the_libraries(tmp_path, cli) -> None:
    package = Package(tmp_path / "acme").header("ACME_API int here(); ACME_API int lost(int);")
    package.dll("int here() { return 0; }")
    errors = package.link_windows_user("int main() { return lost(1); }")
    assert "export table of `acme.dll`" in ask(cli, errors, package)["lost(int)"]["reason"]


def test_a_symbol_that_links_comes_with_the_option_to_add(acme: Package, cli) -> None:
    (answer,) = ask(cli, "_ZN4acme6Reader4openEi", acme).values()
    assert (answer["links"], answer["libraries"]) == (True, ["lib/libacme.so"])
    assert "`-Llib -lacme`" in answer["help"]


@pytest.mark.parametrize(
    ("question", "names"),
    [
        ("Reader::open", {"acme::Reader::open(int)", "acme::Reader::open()"}),
        ("acme::Reader::open(int)", {"acme::Reader::open(int)"}),
        ("lost", {"acme::Reader::lost(long) const"}),
    ],
)
def test_a_plain_name_stands_for_its_overloads(acme: Package, cli, question, names) -> None:
    assert ask(cli, question, acme).keys() == names


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("_ZN4acme6Reader4openEl", "another signature: `acme::Reader::open()` and"),
        ("acme::seconds", "it is inline"),
        ("acme::nothing", "No header of the target declares it"),
        ("libz.so.1: cannot open shared object file", "No shipped library needs it"),
    ],
)
def test_what_no_header_promises(acme: Package, cli, question: str, reason: str) -> None:
    (answer,) = ask(cli, question, acme).values()
    assert reason in answer["reason"]


def test_it_sees_that_the_user_has_the_other_abi(tmp_path, cli) -> None:
    package = Package(tmp_path / "acme").header(
        "#include <string>\nACME_API void log(std::string&);"
    )
    package.shared("void log(std::string&) {}")
    (answer,) = ask(cli, "undefined reference to `log(std::string&)'", package).values()
    assert answer["help"] == "Compile with `-D_GLIBCXX_USE_CXX11_ABI=1`."


def test_text_from_standard_input(acme: Package, cli, monkeypatch) -> None:
    pasted = "a.o: undefined reference to `acme::ticks()'\r\n".encode("utf-8-sig")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(pasted)))
    result = cli("why", "-", acme.folder, "-j1")
    assert result.exit_code == 1
    assert result.stdout.startswith("does not link: `acme::ticks()`\n  --> acme.h:")


def test_standard_input_in_utf_16_is_refused(tmp_path, cli, monkeypatch) -> None:
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("acme::ticks".encode("utf-16"))))
    result = cli("why", "-", tmp_path)
    assert result.exit_code == 2 and "not UTF-8" in result.stderr


def test_bad_questions_and_targets_are_refused(acme: Package, cli) -> None:
    result = cli("why", "collect2: error: ld returned 1 exit status", acme.folder)
    assert result.exit_code == 2 and "names no symbol" in result.stderr
    result = cli("why", "acme::ticks", acme.folder / "include")
    assert result.exit_code == 2 and "--lib" in result.stderr
