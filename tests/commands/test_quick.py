"""`--quick`: what the one pass must find, and what it may leave out."""

import pytest

import headerlint
from headerlint.engine import Engine
from headerlint.engine.quick import module_map
from headerlint.engine.run.rounds import Rounds
from headerlint.engine.strategy import Strategy

ONCE = "#pragma once\n"
IS_SLOW = Strategy.is_slow
ENTRY_POINTS = {"acme/all.h", "acme/core.h"}
USERS = [f"acme/user{n}.h" for n in range(60)]
LIBRARY = {
    "acme/core.h": ONCE + "namespace acme { struct Core {}; }\n",
    "acme/tag.h": ONCE + "#define ACME_TAG 7\nnamespace acme { struct Tag {}; }\n",
    "acme/box.h": ONCE + "namespace acme { template <class T> struct Box { T held; }; }\n",
    "acme/all.h": ONCE + "".join(f"#include <acme/{n}.h>\n" for n in ("tag", "box", "user0")),
    **{
        name: f"{ONCE}#include <acme/core.h>\nnamespace acme {{ Core make{n}(); }}\n"
        for n, name in enumerate(USERS)
    },
}
FAULTS = {
    "lost include": "acme::Tag tag();\n",
    "lost macro": "constexpr int tag = ACME_TAG;\n",
    "CUDA name": "cudaStream_t stream();\n",
    "missing file": "#include <acme/gone.h>\n",
    "syntax error": "int broken(;\n",
    "open brace": "namespace acme {\n",
}


@pytest.fixture(autouse=True)
def alone(monkeypatch):
    """Has even a small tree take the pass, and lists the suspects that are compiled alone."""
    monkeypatch.setattr(Strategy, "is_slow", lambda *_: True)
    names, outcomes = [], Rounds.outcomes

    def watched(self, headers, *rest):
        names.extend(header.name for header in headers if header.name not in ENTRY_POINTS)
        return outcomes(self, headers, *rest)

    monkeypatch.setattr(Rounds, "outcomes", watched)
    return names


def planted(header, fault):
    return LIBRARY | {header: LIBRARY[header] + FAULTS[fault]}


def statuses(report):
    return {row.path: row.status for row in report.headers}


def test_a_sound_library_needs_no_compile_of_a_single_header(check, alone):
    report = check(LIBRARY, quick=True)
    assert set(statuses(report).values()) == {"clean"}
    assert alone == []
    assert "quick run" in headerlint.render(report, "text")


@pytest.mark.parametrize("stdlib", ["libstdc++", "libc++"])
@pytest.mark.parametrize("std", ["c++17", "c++20"])
def test_each_header_sees_only_the_standard_headers_that_it_includes(check, alone, std, stdlib):
    files = {
        "acme/count.h": ONCE + "#include <atomic>\n#include <cstdio>\nstd::atomic<int>& count();\n",
        "acme/list.h": ONCE + "#include <vector>\nstd::vector<int> list();\n",
        "acme/lost.h": ONCE + "#include <cstddef>\nstd::vector<int> lost();\n",
    }
    report = check(files, quick=True, std=std, stdlib=stdlib)
    assert [finding.path for finding in report.failing] == ["acme/lost.h"]
    assert "acme/count.h" not in alone


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_gets_the_verdict_of_a_default_run(check, fault):
    files = planted("acme/user0.h", fault)
    quick, default = check(files, quick=True, cache=False), check(files)
    assert statuses(quick)["acme/user0.h"] == "failed"
    assert (quick.headers, quick.findings) == (default.headers, default.findings)


def test_an_error_of_the_pass_alone_fails_no_header(check, alone):
    configured = {
        "acme/sized.h": ONCE + "#ifdef WIDE\nnamespace acme { struct Wide {}; }\n#endif\n",
        "acme/wide.h": ONCE + "#define WIDE\n#include <acme/sized.h>\nacme::Wide wide();\n",
    }
    assert not check(LIBRARY | configured, quick=True).findings
    assert "acme/wide.h" in alone


def test_an_instantiation_that_another_header_made_hides_nothing(check):
    holder = "#include <acme/box.h>\nnamespace acme {{ struct {} {{ Box<Tag> box; }}; }}\n"
    files = {
        "acme/complete.h": ONCE + "#include <acme/tag.h>\n" + holder.format("Complete"),
        "acme/forward.h": ONCE + "namespace acme { struct Tag; }\n" + holder.format("Forward"),
    }
    assert statuses(check(LIBRARY | files, quick=True))["acme/forward.h"] == "failed"


@pytest.mark.parametrize(
    "head", ["struct Late", "struct alignas(8) Late final", "class [[nodiscard]] acme::Late"]
)
def test_a_class_is_known_as_defined_however_its_head_is_written(check, alone, head):
    declared = ONCE + "#include <acme/box.h>\nnamespace acme { struct Late; }\n"
    body = f"{head} {{}};" if "::" in head else f"namespace acme {{ {head} {{}}; }}"
    files = {
        "acme/late.h": f"{declared}{body}\n",
        "acme/sure.h": ONCE + "#include <acme/late.h>\nstruct S { acme::Box<acme::Late> b; };\n",
        "acme/unsure.h": declared + "struct U { acme::Box<acme::Late> b; };\n",
    }
    assert statuses(check(LIBRARY | files, quick=True))["acme/unsure.h"] == "failed"
    assert "acme/sure.h" not in alone


def test_a_class_that_no_file_defines_makes_no_suspect(check, alone):
    opaque = ONCE + "#include <acme/box.h>\nstruct Impl;\nacme::Box<Impl>* boxed();\n"
    assert not check(LIBRARY | {"acme/opaque.h": opaque}, quick=True).findings
    assert alone == []


@pytest.mark.parametrize(
    "fault", ["using namespace acme;", "namespace other = ::acme;", "acme::Core core();"]
)
def test_a_crowded_namespace_is_still_hidden_from_a_header_that_lacks_it(
    check, monkeypatch, alone, fault
):
    monkeypatch.setattr(module_map, "_FEWEST_OPENINGS", len(USERS))
    monkeypatch.setattr(module_map, "_INCLUDES_BETWEEN", 1)
    report = check(LIBRARY | {"acme/wrong.h": f"{ONCE}{fault}\n"}, quick=True, jobs=1)
    assert [path for path, status in statuses(report).items() if status != "clean"] == alone
    assert alone == ["acme/wrong.h"]


def test_an_includer_that_is_confirmed_later_gets_the_findings_of_a_default_run(check):
    files = LIBRARY | {
        "acme/part.h": ONCE + "struct Part { acme::Tag tag; };\n",
        "acme/whole.h": ONCE + "#include <acme/tag.h>\n#include <acme/part.h>\nint defined_here;\n",
    }
    quick, default = check(files, quick=True, cache=False), check(files)
    assert "non-inline-definition" in {finding.rule for finding in quick.findings}
    assert (quick.headers, quick.findings) == (default.headers, default.findings)


def test_known_failures_are_not_compiled_again_and_not_called_clean(check, tmp_path, alone):
    files = LIBRARY | {"acme/old.h": ONCE + FAULTS["lost include"]}
    check(files, write_baseline=tmp_path / "known.json")
    alone.clear()
    report = check(files, quick=True, baseline=tmp_path / "known.json", cache=False)
    [row] = [row for row in report.headers if row.status != "clean"]
    assert (row.path, row.status, row.checked) == ("acme/old.h", "excluded", False)
    assert (report.exit_code, report.stale, alone) == (0, (), [])


def test_a_known_failure_is_read_again_by_each_includer(check, tmp_path, alone):
    user = ONCE + "#include <acme/tag.h>\n#include <acme/part.h>\nPart make();\n"
    files = {"acme/part.h": ONCE + "struct Part { acme::Tag tag; };\n"}
    files |= LIBRARY | {"acme/one.h": user, "acme/two.h": user}
    check(files, write_baseline=tmp_path / "known.json")
    alone.clear()
    assert check(files, quick=True, baseline=tmp_path / "known.json", cache=False).exit_code == 0
    assert alone == []


@pytest.mark.parametrize("fault", FAULTS)
def test_a_broken_core_header_fails_the_run_with_no_compile_of_its_readers(
    check, tmp_path, alone, fault
):
    check(LIBRARY, write_baseline=tmp_path / "known.json")
    alone.clear()
    report = check(planted("acme/core.h", fault), quick=True, baseline=tmp_path / "known.json")
    assert [finding.path for finding in report.failing] == ["acme/core.h"]
    assert report.exit_code == 1
    assert not set(alone) & set(USERS)
    assert {statuses(report)[user] for user in USERS} == {"excluded"}


def test_an_ignored_core_fault_leaves_the_run_incomplete(check, tmp_path):
    check(LIBRARY, write_baseline=tmp_path / "known.json")
    ignore = '[[ignores]]\npaths = ["acme/core.h"]\nreason = "Known."\n'
    (tmp_path / "ignore.toml").write_text(ignore)
    settings = headerlint.load_settings(tmp_path / "ignore.toml")
    files = planted("acme/core.h", "lost include")
    report = check(files, settings=settings, quick=True, baseline=tmp_path / "known.json")
    assert report.exit_code == 3


def test_a_default_run_recalls_nothing_that_a_quick_one_took_on_trust(check, alone):
    check(LIBRARY, quick=True)
    check(LIBRARY)
    assert set(alone) == set(LIBRARY) - ENTRY_POINTS


@pytest.mark.parametrize("option", ["--exact", "--with-api", "--write-baseline=known.json"])
def test_options_that_need_every_header_are_refused(cli, tree, option):
    result = cli(tree(LIBRARY), "--quick", option)
    assert result.exit_code == 2
    assert "--quick" in result.stderr


@pytest.mark.parametrize(
    "files",
    [
        {
            f"acme/{name}.h": f"{ONCE}namespace {{ int {name}; }}\nint* to_{name} = &{name};\n"
            for name in ("one", "two")
        },
        {
            "acme/late.h": ONCE + "template <class T> void late(T t) { ACME_USE(t); }\n",
            "acme/use.h": ONCE + "#define ACME_USE(t) (void)t\n",
            "acme/one.h": ONCE + "#include <acme/use.h>\n#include <acme/late.h>\n",
            "acme/two.h": ONCE + "#include <acme/one.h>\ninline void two() { late(2); }\n",
        },
    ],
    ids=["unnamed namespaces", "a macro of the includer"],
)
def test_what_only_submodules_would_reject_makes_no_suspect(check, alone, files):
    report = check(LIBRARY | files, quick=True, select=["not-self-contained"])
    assert set(statuses(report).values()) == {"clean"}
    assert not {"acme/one.h", "acme/two.h"} & set(alone)


@pytest.mark.parametrize("with_baseline", [False, True])
def test_the_pass_includes_unguarded_headers_twice(check, tmp_path, monkeypatch, with_baseline):
    files = LIBRARY | {"acme/calls.h": "int call();\n", "acme/type.h": ONCE + "struct Type {};\n"}
    check(files, write_baseline=tmp_path / "known.json")
    probed, compile_ = [], Engine.compile
    monkeypatch.setattr(Engine, "compile", lambda *a: probed.extend(a[2]) or compile_(*a))
    gate = {"baseline": tmp_path / "known.json"} if with_baseline else {}
    report = check(files | {"acme/type.h": "struct Type {};\n"}, quick=True, cache=False, **gate)
    assert [(each.rule, each.path) for each in report.findings] == [
        ("include-guard", "acme/type.h")
    ]
    assert not any("calls.h" in probe.source for probe in probed)


def after_edit(check, tmp_path, old, new, **options):
    """A cold quick run on the new files, against a baseline of the old."""
    check(LIBRARY | old, write_baseline=tmp_path / "known.json")
    gate = {"baseline": tmp_path / "known.json", "cache": False}
    return check(LIBRARY | old | new, quick=True, **gate, **options)


def test_a_library_that_takes_little_time_gets_no_shortcut(check, tmp_path, monkeypatch, alone):
    monkeypatch.setattr(Strategy, "is_slow", IS_SLOW)
    old = {"acme/old.h": ONCE + FAULTS["lost include"]}
    new = {"acme/old.h": ONCE + "#include <cuda_runtime.h>\n" + FAULTS["lost include"]}
    report = after_edit(check, tmp_path, old, new)
    assert [finding.path for finding in report.failing] == ["acme/old.h"]
    assert "excluded" not in statuses(report).values()


def test_entry_points_and_new_headers_are_compiled_alone(check, tmp_path, alone):
    check(LIBRARY, write_baseline=tmp_path / "known.json")
    alone.clear()
    files = LIBRARY | {"acme/new.h": ONCE + "namespace acme { int added(); }\n"}
    gate = {"baseline": tmp_path / "known.json", "cache": False}
    check(files, quick=True, entry_points=["acme/tag.h"], **gate)
    assert sorted(alone) == ["acme/new.h", "acme/tag.h"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("struct A {};", "#include <acme/b.h>\nstruct A {};"),
        (
            "struct A {};",
            "#include <acme/box.h>\nnamespace acme { struct Tag; }\n"
            "struct A { acme::Box<acme::Tag> box; };",
        ),
        ("struct A {};", "struct A { void* at(void* p) { return new (p) int; } };"),
        ("struct A {};", "struct A { bool is() { return &typeid(int); } };"),
        ("struct A {};", "struct A { A() { for (int n : {1, 2}) (void)n; } };"),
    ],
    ids=["cycle", "forward declaration", "placement new", "typeid", "initializer list"],
)
def test_a_baseline_hides_no_fault_of_a_header_that_compiled(check, tmp_path, before, after):
    uses = "".join(f"#include <{n}>\n" for n in ("new", "typeinfo", "initializer_list"))
    old = {
        "acme/a.h": f"{ONCE}{before}\n",
        "acme/b.h": ONCE + "#include <acme/a.h>\nstruct B { A a; };\n",
        "acme/0.h": f"{ONCE}{uses}#include <acme/all.h>\nstruct Z : acme::Box<acme::Tag> "
        "{ Z() { for (int n : {1}) new (this) bool(&typeid(n)); } };\n",
    }
    report = after_edit(check, tmp_path, old, {"acme/a.h": f"{ONCE}{after}\n"})
    assert statuses(report)["acme/a.h"] == "failed"


def test_a_broken_core_header_hides_no_fault_of_a_readers_own(check, tmp_path):
    new = {
        "acme/core.h": LIBRARY["acme/core.h"] + FAULTS["CUDA name"],
        "acme/user7.h": LIBRARY["acme/user7.h"] + FAULTS["lost macro"],
    }
    assert {each.path for each in after_edit(check, tmp_path, {}, new).failing} == set(new)
