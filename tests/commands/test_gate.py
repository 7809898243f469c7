from pathlib import Path

import pytest
from real_linker import Package

from headerlint.model.report import VERSION

pytestmark = pytest.mark.usefixtures("shared_cache")

OP = "#pragma once  // @generated\nKey {}();\n"
OPS = {f"acme/ops/{name}_ops.h": OP.format(name) for name in ("add", "div", "mul")}
ACME = {
    "acme/key.h": "#pragma once\nstruct Key {};\n",
    "acme/old.h": "#pragma once\n#include <acme/gone.h>\n",
    "acme/ops/abs_ops.h": "#pragma once\nint absolute();\n",
    **OPS,
}
BASELINE = Path("baseline.json")


@pytest.fixture
def gate(tree, cli):
    """Runs against the baseline of ACME, after `changes` to its files."""
    assert cli(tree(ACME), "-j1", "--write-baseline", BASELINE).exit_code == 0

    def run(changes, *options, mode="--baseline"):
        return cli(tree(changes), "-j1", "--format", "json", mode, BASELINE, *options)

    return run


def new(result):
    return [finding for finding in result.json["findings"] if not finding["baselined"]]


def test_old_faults_pass_when_lines_move_and_a_family_grows(gate):
    moved = {path: f"\n\n// 2.0\n{text}" for path, text in ACME.items()}
    result = gate({**moved, "acme/ops/aaa_ops.h": OP.format("aaa")})
    assert (result.exit_code, len(result.json["findings"]), new(result)) == (0, 2, [])


def test_a_clean_member_of_a_family_that_breaks_fails(gate):
    result = gate({"acme/ops/abs_ops.h": "#pragma once\nKey absolute();\n"})
    assert result.exit_code == 1
    assert "now also breaks acme/ops/abs_ops.h" in new(result)[0]["remarks"][0]


def test_a_further_config_fails(gate):
    assert gate({}, "--config", "nocuda,aarch64").exit_code == 1


def test_a_pruned_fault_cannot_come_back(gate):
    mended = {"acme/old.h": "#pragma once\n"}
    assert [entry["subject"] for entry in gate(mended).json["stale"]] == ["acme/gone.h"]
    assert gate({}, "--prune-baseline").exit_code == 0
    assert gate(ACME).exit_code == 1


@pytest.mark.parametrize(
    "options",
    [("--only", "acme/key.h"), ("--only", "**/div_ops.h"), ("--ignore", "unshipped-include")],
)
def test_a_partial_run_neither_finds_stale_entries_nor_loses_any(gate, options):
    written = BASELINE.read_text()
    result = gate({}, *options)
    assert (result.exit_code, result.json["stale"]) == (0, [])
    gate({}, *options, "--prune-baseline")
    gate({}, *options, mode="--write-baseline")
    assert BASELINE.read_text() == written


def test_an_incomplete_run_writes_nothing(gate, tree):
    written = BASELINE.read_text()
    prefix = tree({"lib/libacme.so": b"\x7fELF\x02\x01"}, under=".")
    result = gate({"acme/old.h": ""}, "--lib", prefix / "lib", mode="--write-baseline")
    assert (result.exit_code, BASELINE.read_text()) == (3, written)


def test_a_newer_baseline_is_neither_read_nor_replaced(gate):
    BASELINE.write_text('{"version": 99}')
    for mode in ("--baseline", "--write-baseline"):
        result = gate({}, mode=mode)
        assert (result.exit_code, BASELINE.read_text()) == (2, '{"version": 99}')
        assert "newer" in result.stderr


def test_only_a_whole_run_replaces_a_damaged_baseline(gate):
    BASELINE.write_text("<<<<<<< HEAD\n")
    assert gate({}).exit_code == 2
    assert gate({}, "--only", "acme/key.h", mode="--write-baseline").exit_code == 2
    assert gate({}, mode="--write-baseline").exit_code == 0
    assert gate({}).exit_code == 0


def test_settings_and_comments_reach_the_run(tree, cli):
    Path("headerlint.toml").write_text('[[ignores]]\npaths = ["acme/ops"]\nreason = "Generated"\n')
    comment = "#pragma once\r\n#include <acme/gone.h> // headerlint: ignore[unshipped-include]\r\n"
    result = cli(tree({**ACME, "acme/old.h": comment.encode()}), "-j1", "--format", "json")
    assert (result.exit_code, result.json["findings"], len(result.json["ignored"])) == (0, [], 2)


@pytest.mark.parametrize(
    "options", [("--write-baseline", BASELINE), ("--baseline", BASELINE, "--prune-baseline")]
)
def test_a_quick_run_leaves_the_baseline_alone(tree, cli, options):
    result = cli(tree(ACME), "--quick", *options)
    assert (result.exit_code, BASELINE.exists()) == (2, False)
    assert "--quick" in result.stderr


def causes(result):
    return [(finding["rule"], finding["subject"]) for finding in new(result)]


def test_a_header_that_the_release_lost_fails_until_it_is_ignored(gate, tree, isolated):
    (tree({}) / "acme/ops/abs_ops.h").unlink()
    result = gate({})
    assert (result.exit_code, causes(result)) == (1, [("header-removed", "acme/ops/abs_ops.h")])
    assert gate({}, "--only", "acme/key.h").exit_code == 0
    (isolated / "headerlint.toml").write_text('[[ignores]]\npaths = ["**/abs_*"]\nreason = "Gone"')
    assert gate({}).exit_code == 0


def test_a_generated_family_that_shrinks_fails(gate, tree):
    (tree({}) / "acme/ops/div_ops.h").unlink()
    assert [rule for rule, _ in causes(gate({}))] == ["header-removed"]


def test_only_a_generated_header_joins_a_family_that_fails(gate):
    assert gate({"acme/ops/own_ops.h": "#pragma once\nKey own();\n"}).exit_code == 1


@pytest.mark.parametrize(("path", "code"), [("acme/pool_p.h", 1), ("acme/detail/pool.h", 0)])
def test_a_new_header_that_fails_needs_a_proof(gate, path, code):
    assert gate({path: "#pragma once\nUnknown pool();\n"}).exit_code == code


def test_another_release_number_loosens_nothing(gate):
    BASELINE.write_text(BASELINE.read_text().replace(f'"{VERSION}"', '"0.2.99"'))
    assert gate({"acme/old.h": "#pragma once\n#include <cuda_runtime.h>\n"}).exit_code == 1


def test_another_release_of_clang_is_pointed_out(gate):
    BASELINE.write_text(BASELINE.read_text().replace("clang 22", "clang 18"))
    assert "written with clang 18" in gate({}).json["notices"][0]["message"]


CONFIG = "lib/cmake/acme/acme-config.cmake"
TARGET = """
add_library(acme::{0} INTERFACE IMPORTED)
target_include_directories(acme::{0} INTERFACE "${{CMAKE_CURRENT_LIST_DIR}}/../../../include")
"""
PACKAGE = {
    "include/acme/a.h": "#pragma once\n",
    CONFIG: "".join(map(TARGET.format, ("acme", "io"))),
}
MOSS = "target_link_libraries(acme::{} INTERFACE moss::moss)\n"


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (None, ("package-changed", "acme-config.cmake")),
        (TARGET.format("acme"), ("package-changed", "acme::io")),
        (
            PACKAGE[CONFIG] + "target_compile_features(acme::acme INTERFACE cxx_std_20)",
            ("package-changed", "gnu++20"),
        ),
    ],
)
def test_a_package_that_offers_less_fails(cli, tree, config, cause):
    cli(tree(PACKAGE, "old"), "--write-baseline", BASELINE)
    later = tree(
        {"include/acme/a.h": "#pragma once\n", **({CONFIG: config} if config else {})}, "new"
    )
    result = cli(later, "--baseline", BASELINE, "--format", "json")
    assert (result.exit_code, causes(result)) == (1, [cause])
    [finding] = cli("diff", tree(PACKAGE, "old"), later, "--format", "json").json["findings"]
    assert (finding["rule"], finding["severity"]) == ("package-changed", "warning")


def test_a_known_warning_that_becomes_an_error_is_new(cli, tree):
    before, after = (PACKAGE | {CONFIG: PACKAGE[CONFIG] + MOSS.format(n)} for n in ("io", "acme"))
    cli(tree(before, "old"), "--write-baseline", BASELINE)
    [finding] = new(cli(tree(after, "new"), "--baseline", BASELINE, "--format", "json"))
    assert "it was only a warning" in finding["remarks"][0]


def test_a_fault_stays_known_in_the_next_inline_namespace(cli, tmp_path):
    text = (
        "namespace acme {{ inline namespace v{} {{ ACME_API int kept(); ACME_API int lost(); }} }}"
    )
    old, later = (Package(tmp_path / f"v{n}").header(text.format(n)) for n in (1, 2))
    for package in (old, later):
        package.shared("int acme::kept() { return 1; }")
    assert "1 known finding" in cli(old.folder, "--write-baseline", BASELINE).stdout
    assert cli(later.folder, "--baseline", BASELINE).exit_code == 0
