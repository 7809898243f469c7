"""Which missing symbols are faults, and which library a user's link really takes."""

import pytest
from real_linker import Package, faults

import headerlint

pytestmark = pytest.mark.usefixtures("read_in_process")


def severities(report) -> dict[str, str]:
    return {finding.subject: finding.severity for finding in report.findings}


def test_an_archive_does_not_cover_for_its_shared_twin(package: Package, check) -> None:
    package.header("ACME_API void kept(); ACME_API void lost(); ACME_API void extra();")
    package.shared("void kept() {}")
    package.static("void kept() {} void lost() {}", "lib/libacme_static.a")
    package.static("void extra() {}", "lib/libextra.a")
    said = package.link_user("int main() { lost(); extra(); }", "-lacme", "-lextra")
    assert "`lost()'" in said and "`extra()'" not in said
    (finding,) = check(package.folder).findings
    assert finding.subject == "lost" and "only `libacme_static.a` has it" in finding.message


def test_what_is_undefined_on_purpose_is_no_error(package: Package, check) -> None:
    package.header(
        """
        #define TAGGED public: void tag();
        #define STORED public: void store();
        #define GETTER(name) public: int get_##name();
        struct ACME_API A { TAGGED STORED };
        struct ACME_API B { TAGGED STORED };
        struct ACME_API C { GETTER(width) };
        struct ACME_API D { GETTER(height) };
        struct ACME_API E { protected: E(const E&); void leftover(); };
        struct ACME_API F { F(const F&); };
        #define ACME_TEST_EXPORT
        ACME_TEST_EXPORT void for_tests();
        """
    ).shared("void A::store() {}")
    assert severities(check(package.folder)) == {
        **dict.fromkeys(["B", "C::get_width", "D::get_height", "F::F"], "error"),
        **dict.fromkeys(["A::tag", "E::leftover", "for_tests"], "warning"),
    }


def test_a_function_that_the_library_looks_up_is_a_plugins(package: Package, check) -> None:
    package.header(
        'extern "C" { ACME_API void* load(); ACME_API int entry(); ACME_API int gone(); }'
    )
    package.shared('#include <dlfcn.h>\nvoid* load() { return dlsym(nullptr, "entry"); }')
    assert severities(check(package.folder)) == {"entry": "warning", "gone": "error"}
    package.shared('void* load() { return (void*)"entry"; }')
    assert severities(check(package.folder)) == {"entry": "error", "gone": "error"}


def test_an_unmarked_api_is_held_to_its_exports(package: Package, check) -> None:
    names = [f"f{number}" for number in range(20)]
    declared = "".join(f"void {name}();" for name in names)
    package.header(
        f"ACME_API void c(); {declared} void gone(); namespace detail {{ int probe(); }}"
    )
    source = "void c() {}" + "".join(f"ACME_API void {name}() {{}}" for name in names)
    package.shared(source)
    assert severities(check(package.folder)) == {"gone": "error"}
    package.shared(source.replace("ACME_API", ""))
    assert severities(check(package.folder)) == {}


def test_an_inline_function_needs_a_body_in_some_header(package: Package, check) -> None:
    package.header(
        "struct ACME_API A { A(); inline int lost(); inline int apart(); inline ~A() = default; };"
    )
    package.header("inline int A::apart() { return 1; }", "acme.inl").shared("A::A() {}")
    assert "A::lost()" in package.link_user("int main() { return A().lost(); }")
    assert faults(check(package.folder)) == [("symbol-not-exported", "A::lost")]


def test_why_compares_the_very_symbol(package: Package) -> None:
    package.header(
        """
        #include <vector>
        template <bool> struct If { using type = int; };
        template <class T, typename If<sizeof(T) != 0>::type = 0> T peek();
        ACME_API void take(std::vector<int>);
        """
    ).shared("template <> ACME_API int peek<int, 0>() { return 1; } void take(std::vector<int>) {}")

    def ask(text: str):
        return headerlint.why(text, package.folder, jobs=1).answers[0]

    assert ask("_Z4peekIiLi0EET_v").links
    newer = ask("_Z4peekIiTnN2IfIXnestT_Li0EEE4typeELi0EES1_v")
    assert not newer.links and "-fclang-abi-compat=17" in newer.help
    assert not ask("peek<char, 0>").links
    for element, links in (("int", True), ("long", False)):
        vector = f"std::vector<{element}, std::allocator<{element}> >"
        assert ask(f"undefined reference to `take({vector})'").links is links


def test_an_unmarked_name_in_an_internal_header_is_no_promise(package: Package, check) -> None:
    package.header('#include "internal/hooks.h"\nvoid kept(); void lost();')
    package.header("void hook();", "internal/hooks.h")
    package.shared("ACME_API void kept() {}")
    assert list(severities(check(package.folder))) == ["lost"]


def test_a_c_library_with_no_extern_c_is_one_warning(package: Package, check) -> None:
    names = ("open_file", "read_file", "close_file")
    for name in names:
        package.header(f"ACME_API int {name}(void);", f"{name}.h")
    source = "".join(f'extern "C" ACME_API int {name}() {{ return 0; }}' for name in names)
    package.header("").shared(source)
    [finding] = check(package.folder).findings
    assert (finding.severity, len(finding.members)) == ("warning", 3)
    assert "3 functions in 3 headers" in finding.message


def test_an_unmarked_module_that_was_not_built_is_one_warning(package: Package, check) -> None:
    names = [f"f{number}" for number in range(40)]
    package.header("void seal(); void unseal(); void rekey();", "cipher.h")
    package.header("".join(f"void {name}();" for name in names))
    package.shared("".join(f"ACME_API void {name}() {{}}" for name in names))
    assert severities(check(package.folder)) == {"cipher.h": "warning"}


def test_a_class_that_cannot_be_constructed_needs_no_constructor(package: Package, check) -> None:
    package.header("class Raw { Raw(); }; struct View : Raw {}; ACME_API View* view();")
    package.shared("View* view() { return nullptr; }")
    assert not check(package.folder).findings


def test_the_c_functions_of_one_header_are_one_error_though_unmarked(package: Package, check):
    package.header('extern "C" { int kept(); int also(); int too(); }')
    package.header("int log_set(); int log_reset();", "log.h")
    names = ("kept", "also", "too", "log_set", "log_reset")
    package.shared("".join(f'extern "C" ACME_API int {n}() {{ return 1; }}' for n in names))
    (finding,) = check(package.folder).findings
    assert (finding.severity, finding.members) == ("error", ("log_reset()", "log_set()"))


def test_what_a_python_extension_lacks_is_one_warning(package: Package, check) -> None:
    package.header("ACME_API void kept(); ACME_API void lost(); ACME_API void gone();")
    source = 'void kept() {} extern "C" ACME_API void* PyInit_acme() { return 0; }'
    package.shared(source, path="acme.cpython-311-x86_64-linux-gnu.so")
    (finding,) = check(package.wheel("linux_x86_64")).findings
    assert (finding.severity, finding.excuse) == ("warning", "only-python-modules")


def test_a_missing_symbol_of_a_header_that_seems_private_is_a_warning(package: Package, check):
    package.header("ACME_API void kept();")
    package.header("ACME_API void also(); ACME_API void lost();", "acme_test.h")
    package.shared('#include "acme_test.h"\nvoid kept() {} void also() {}')
    (finding,) = check(package.folder).findings
    assert (finding.severity, finding.excuse) == ("warning", "symbol-seems-private")


def test_a_header_that_has_c_linkage_only_inside_its_includer_says_so(package: Package, check):
    package.header('extern "C" {\n#include "base.h"\n}')
    package.header("ACME_API int first();\nACME_API int second();", "base.h")
    package.shared("int first() { return 1; } int second() { return 2; }")
    (finding,) = check(package.folder).findings
    assert finding.message.endswith("has them with C linkage")


def test_many_symbols_that_may_be_internal_are_one_warning(package: Package, check) -> None:
    kept, hidden = [f"kept{n}" for n in range(8)], [f"hidden{n}" for n in range(5)]
    package.header("".join(f"void {name}();\n" for name in kept + hidden))
    package.shared("".join(f"{'ACME_API' * (n in kept)} void {n}() {{}}" for n in kept + hidden))
    (finding,) = check(package.folder).findings
    assert (finding.excuse, len(finding.members)) == ("unmarked-and-hidden", 5)


def test_a_library_beside_its_user_in_a_prefix_may_be_found(package: Package, check) -> None:
    package.header("ACME_API void kept(); ACME_API void base();")
    base = package.shared("void base() {}", path="lib/libbase.so")
    package.shared("void kept() { base(); }", str(base))
    package.output("lib/pkgconfig/acme.pc").write_text(
        "Name: acme\nDescription: d\nVersion: 1\nCflags: -I${pcfiledir}/../../include\n"
    )
    assert [f.excuse for f in check(package.folder).findings] == ["found-in-system-prefix"]
