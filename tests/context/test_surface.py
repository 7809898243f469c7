"""What each header is for, and what its failure then means."""

import pytest

from headerlint.model.report import Severity

ONCE = "#pragma once\n"
FORGOT = "std::string name();\n"
UNKNOWN = "Text name();\n"
TEXT = {"acme/text.h": ONCE + "struct Text;\n"}
NEEDS_ZINC = (
    "Name: acme\nDescription: a\nVersion: 1\nRequires: zinc\nCflags: -I${pcfiledir}/../../include\n"
)


def acme(**texts):
    return {f"acme/{name.replace('__', '/')}.h": ONCE + text for name, text in texts.items()}


def roles(report):
    return {row.path.removeprefix("acme/"): row.role for row in report.surface}


def severities(report):
    return [finding.severity for finding in report.findings]


def row(report, name):
    return next(each for each in report.headers if each.path == f"acme/{name}")


@pytest.mark.parametrize(
    ("files", "entry_points"),
    [
        (["acme/acme.h", "acme/list.h"], ["acme/acme.h"]),
        (["acme-cpp/acme.h", "acme-cpp/list.h"], ["acme-cpp/acme.h"]),
        (["ACME2/ACME.h", "ACME2/list.h"], ["ACME2/ACME.h"]),
        (["acme/api.h", "acme/list.h", "acme/detail/all.h"], ["acme/api.h"]),
        (["acme/net.h", "acme/net/port.h", "acme/list.h"], ["acme/net.h"]),
        (["acme/list.h", "acme/tree.h"], []),
    ],
)
def test_entry_points_are_inferred_from_names(check, files, entry_points):
    report = check(dict.fromkeys(files, ONCE))
    assert [each.path for each in report.surface if each.role == "entry-point"] == entry_points


@pytest.mark.parametrize(
    ("name", "role", "severity"),
    [
        ("detail__pool", "internal", "note"),
        ("pool_p", "internal", "warning"),
        ("testing__clock", "test-support", "warning"),
        ("third_party__hash", "vendored", "note"),
    ],
)
def test_a_fault_that_no_public_header_reaches_is_no_error(check, name, role, severity):
    report = check(acme(list="", **{name: UNKNOWN}))
    assert roles(report) == {name.replace("__", "/") + ".h": role}
    assert severities(report) == [severity]


@pytest.mark.parametrize("name", ["pool_p", "testing__clock"])
@pytest.mark.parametrize("fault", [FORGOT, "struct Pool { int size }\n"])
def test_no_guess_excuses_a_standard_include_or_a_syntax_error(check, name, fault):
    assert severities(check(acme(list="", **{name: fault}))) == [Severity.ERROR]


def test_a_letter_at_the_end_of_a_name_is_no_word(check):
    assert severities(check(acme(list="", log1p=UNKNOWN))) == [Severity.ERROR]


def test_a_run_with_no_public_header_does_not_pass(check):
    report = check(acme(pool_p="", list_internal=""))
    assert report.exit_code == 3
    assert "No header seems to be public" in report.notices[0].message


def test_an_internal_fault_that_a_public_header_reaches_is_an_error(check):
    report = check(acme(list="#include <acme/detail/pool.h>\n", detail__pool=FORGOT))
    [finding] = report.failing
    assert (finding.path, finding.subject) == ("acme/detail/pool.h", "std::string")
    assert "acme/list.h" in finding.affected


def test_an_internal_header_is_checked_through_the_public_one_that_prepares_it(check):
    report = check(acme(list="#include <string>\n#include <acme/impl/x.h>\n", impl__x=FORGOT))
    assert not report.findings
    assert (row(report, "impl/x.h").status, row(report, "impl/x.h").checked) == ("fragment", True)


def test_the_settings_overrule_names(check):
    files = acme(list="", detail__pool=FORGOT)
    assert severities(check(files, public=("acme/**",))) == [Severity.ERROR]
    assert severities(check(files, entry_points=("acme/detail/pool.h",))) == [Severity.ERROR]


def test_an_umbrella_excuses_parts_that_are_all_alike_and_not_one_that_forgot(check):
    names = ("first", "second", "third", "fourth")
    umbrella = "".join(f"#include <acme/{name}.h>\n" for name in ("text", *names))
    alike = check(TEXT | acme(acme=umbrella, **{name: f"Text {name}();\n" for name in names}))
    [finding] = alike.findings
    assert (finding.rule, finding.severity) == ("needs-includer", "warning")
    assert (finding.subject, len(finding.affected)) == ("acme/acme.h", 4)
    assert roles(alike)["third.h"] == "part"
    one = check(acme(acme=umbrella, **dict.fromkeys(names, "") | {"third": UNKNOWN}))
    assert [finding.path for finding in one.failing] == ["acme/third.h"]


@pytest.mark.parametrize("name", ["zinc_glue", "openzinc", "contrib__glue"])
def test_an_adaptor_may_need_the_library_that_it_adapts(check, name):
    report = check(acme(list="", **{name: "#include <zinc/plate.h>\n"}))
    assert severities(report) == [Severity.WARNING]
    assert list(roles(report).values()) == ["adaptor"]


def test_an_adaptor_that_an_ordinary_header_includes_is_no_longer_optional(check):
    report = check(acme(list="#include <acme/zinc_glue.h>\n", zinc_glue="#include <zinc/a.h>\n"))
    assert [finding.rule for finding in report.failing] == ["external-include"]


def test_a_backend_leak_in_an_entry_point_is_an_error(check):
    files = acme(acme="#include <acme/detail/run.h>\n", detail__run="#include <cuda_runtime.h>\n")
    assert [finding.rule for finding in check(files).failing] == ["backend-include"]


def test_a_variant_for_another_platform_is_no_finding_unless_it_is_ours(check):
    def report(test):
        pick = f"#if {test}\n#include <acme/ports.h>\n#endif\n"
        return check(acme(os=pick, ports="port_event_t next();\n"))

    assert not report("defined(__HAIKU__)").findings
    assert roles(report("defined(__HAIKU__)")) == {"ports.h": "other-platform"}
    assert report("defined(__linux__)").failing


def test_a_refusal_is_obeyed_and_the_code_behind_it_checked(check):
    refusal = "#ifndef ACME_BETA\n#\terror Define ACME_BETA before including this.\n#endif\n"
    sound = check(acme(list="", beta=refusal))
    assert not sound.findings
    assert roles(sound) == {"beta.h": "refuses"}
    [finding] = check(acme(list="", beta=refusal + FORGOT)).failing
    assert "-DACME_BETA" in finding.message


def test_an_error_directive_that_gives_no_way_out_is_a_fault(check):
    assert check(acme(list="", broken="#error oops\n")).failing


@pytest.mark.parametrize(("user", "complete"), [("acme", False), ("extra", True)])
def test_a_missing_declared_dependency_matters_if_an_entry_point_needs_it(
    check, tree, user, complete
):
    headers = acme(list="", tree="", **{user: "#include <zinc/plate.h>\n"})
    files = {f"include/{name}": text for name, text in headers.items()}
    report = check(tree(files | {"lib/pkgconfig/acme.pc": NEEDS_ZINC}, under="prefix"))
    assert not report.findings
    assert report.complete is complete
    assert not row(report, f"{user}.h").checked
    assert any("--with" in notice.message for notice in report.notices)


def test_init_shows_the_roles(cli, tree):
    text = cli("init", tree(acme(acme="", list="", detail__pool="")), "-o", "-").stdout
    assert "#   1 entry-point\n#   1 public\n#   1 internal\n" in text
    assert '# entry-points = ["acme/acme.h"]' in text
    assert '# private = ["acme/detail/**"]' in text


def test_a_library_that_is_part_of_an_sdk_may_need_that_sdk(check):
    report = check({"cutlass/gemm.h": ONCE + "#include <cuda_runtime.h>\n"})
    assert [row.status for row in report.headers] == ["backend"]


def test_a_macro_that_stands_for_an_include_or_a_cpu_is_not_guessed_at(check):
    asks = (
        "#ifndef ZINC_VERSION\n#error Include zinc.h before this.\n#endif\nzinc::Plate plate();\n"
    )
    wide = "struct Lanes {};\n#if ACME_AVX2\n#include <acme/lanes-inl.h>\n#endif\n"
    files = acme(glue=asks, lanes=wide, **{"lanes-inl": "Lanes of(__m256i);\n"})
    assert [f.excuse for f in check(files).findings] == ["refuses-on-purpose"]


@pytest.mark.parametrize(("parent", "errors"), [("list", 0), ("acme", 1)])
def test_a_header_named_after_its_only_includer_is_a_part_unless_that_is_the_umbrella(
    check, parent, errors
):
    includes = f"#include <acme/text.h>\n#include <acme/{parent}_node.h>\n"
    files = TEXT | acme(**{parent: includes, f"{parent}_node": UNKNOWN})
    assert len(check(files).failing) == errors


@pytest.mark.parametrize(("list_h", "errors"), [("", 0), ("#include <acme/pack.h>\n", 1)])
def test_a_private_dependency_may_be_needed_by_a_header_that_no_other_includes(
    check, tree, list_h, errors
):
    headers = acme(list=list_h, pack="#include <zinc.h>\n")
    files = {f"include/{name}": text for name, text in headers.items()}
    files["lib/pkgconfig/acme.pc"] = NEEDS_ZINC.replace("Requires: zinc", "Libs.private: -lzinc")
    assert len(check(tree(files, under="prefix")).failing) == errors


@pytest.mark.parametrize(("under", "errors"), [("root/usr", 0), ("prefix", 1)])
def test_an_unpacked_system_package_may_depend_on_a_well_known_project(check, tree, under, errors):
    headers = acme(list="", tree="", secure="#include <openssl/ssl.h>\n")
    report = check(tree({f"include/{name}": text for name, text in headers.items()}, under=under))
    assert len(report.failing) == errors
    assert row(report, "secure.h").status != "clean"


def test_the_inline_half_of_another_platforms_header_is_that_platforms(check):
    files = acme(
        console="#ifdef __HAIKU__\n#include <acme/tint.h>\n#endif\n",
        tint="#ifdef ACME_HEADER_ONLY\n#include <acme/tint-inl.h>\n#endif\n",
        **{"tint-inl": "#include <acme/tint.h>\n#include <Screen.h>\n"},
    )
    assert not check(files).findings
