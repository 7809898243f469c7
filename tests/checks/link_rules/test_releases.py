"""export-removed, between two releases and for a vendor's plugin."""

from pathlib import Path

import pytest
from real_linker import Package, faults

import headerlint
from headerlint.checks.vendor.built_plugins import plugin_contexts
from headerlint.context.run import open_run
from headerlint.settings import Settings
from headerlint.triage.stage import run_rules

pytestmark = pytest.mark.usefixtures("read_in_process")

OLD = "namespace acme { ACME_API void keep(); ACME_API void hide(); ACME_API void drop(int); }"
NEW = "namespace acme { ACME_API void keep(); void hide(); ACME_API void drop(long); void own(); }"
CODE = "namespace acme { void keep() {} void hide() {} void drop(%s) {} void own() {} }"


def releases(tmp_path: Path) -> tuple[Package, Package]:
    old, new = Package(tmp_path / "old").header(OLD), Package(tmp_path / "new").header(NEW)
    old.shared(CODE % "int")
    new.shared(CODE % "long")
    return old, new


def test_diff_reports_what_is_still_declared_and_no_longer_exported(tmp_path: Path) -> None:
    old, new = releases(tmp_path)
    user = "int main() { acme::hide(); }"
    assert old.link_user(user) == "" and "acme::hide()" in new.link_user(user)
    report = headerlint.diff(old.folder, new.folder, jobs=1)
    assert faults(report) == [("export-removed", "acme::hide")]
    assert report.exit_code == 1


def test_a_marked_symbol_that_goes_is_one_finding(tmp_path: Path) -> None:
    old, new = releases(tmp_path)
    new.header(OLD).shared("void acme::keep() {} void acme::drop(int) {}")
    assert faults(headerlint.diff(old.folder, new.folder, jobs=1)) == [
        ("export-removed", "acme::hide")
    ]


def test_a_plugin_is_checked_against_the_exports_of_a_release(tmp_path: Path) -> None:
    old, new = releases(tmp_path)
    vendor = Package(tmp_path / "vendor").header(OLD + 'extern "C" ACME_API void npuLaunch();')
    sdk = vendor.shared("void npuLaunch() {}", path="sdk/libnpu.so")
    code = "ACME_API void init() { acme::keep(); acme::hide(); acme::drop(1); npuLaunch(); }"
    plugin = vendor.shared(
        code, str(old.folder / "lib/libacme.so"), str(sdk), path="lib/libplugin.so"
    )

    def against(release: Package):
        with open_run(release.folder, Settings(jobs=1)) as run:
            results = run_rules(plugin_contexts(run, [plugin]), run.rules)
        assert results.notices == []
        return {finding.subject: finding.message for finding in results.findings}

    assert against(old) == {}
    found = against(new)
    assert found.keys() == {"acme::drop", "acme::hide"}
    assert "it has `acme::drop(long)`" in found["acme::drop"]
    assert "keeps `acme::hide` hidden" in found["acme::hide"]

    with open_run(new.folder / "include", Settings(jobs=1)) as run:
        (notice,) = run_rules(plugin_contexts(run, [plugin]), run.rules).notices
    assert notice.incomplete and "was not checked" in notice.message


def test_a_flip_of_the_string_abi_is_one_finding(tmp_path: Path) -> None:
    header = "#include <string>\nACME_API void a(std::string); ACME_API std::string b();"
    code = "void a(std::string) {} std::string b() { return {}; }"
    old, new = Package(tmp_path / "old"), Package(tmp_path / "new")
    old.header(f"#define _GLIBCXX_USE_CXX11_ABI 0\n{header}").shared(code)
    new.header(header).shared(code)
    report = headerlint.diff(old.folder, new.folder, jobs=1)
    assert faults(report) == [("abi-mismatch", "_GLIBCXX_USE_CXX11_ABI")]


def test_a_plugins_own_library_may_share_the_releases_namespace(tmp_path: Path) -> None:
    release, _ = releases(tmp_path)
    vendor = Package(tmp_path / "vendor").header("namespace acme::npu { ACME_API void launch(); }")
    sdk = vendor.shared("void acme::npu::launch() {}", path="sdk/libnpu.so")
    code = "ACME_API void init() { acme::npu::launch(); }"
    plugin = vendor.shared(code, str(sdk), path="lib/libplugin.so")
    with open_run(release.folder, Settings(jobs=1)) as run:
        findings = run_rules(plugin_contexts(run, [plugin]), run.rules).findings
    assert [each.excuse for each in findings] == ["plugin-library-not-given"]
