"""Reports made by hand, so that renderers are tested with no compiler."""

from dataclasses import replace

from headerlint.model.report import (
    ApiChange,
    Command,
    ConfigRow,
    Finding,
    HeaderRow,
    NeededInclude,
    Notice,
    Place,
    Related,
    Report,
    Role,
    Severity,
    Status,
    SurfaceRow,
)

CONFIGS = ("nocuda", "aarch64")

LEAK = Finding(
    rule="backend-type",
    severity=Severity.ERROR,
    path="acme/trace.h",
    line=12,
    column=15,
    subject="acme::cuda::Event",
    backend="cuda",
    message="`acme::cuda::Event` is declared only by the cuda backend",
    help="Put the use under `#ifdef ACME_CUDA`.",
    configs=CONFIGS,
    affected=("acme/all.h", "acme/trace.h"),
    related=(Related("acme/cuda/event.h", 6, "declared here", "struct Event {"),),
    chain=(Place("acme/all.h", 3),),
    source="  std::vector<cuda::Event> events;",
)
ARM_ONLY = Finding(
    rule="not-self-contained",
    severity=Severity.ERROR,
    path="acme/math/simd.h",
    line=104,
    column=1,
    subject="std::size_t",
    message="`std::size_t` is used without its header",
    help="Add `#include <cstddef>`.",
    configs=("aarch64",),
    affected=("acme/math/simd.h",),
    source="std::size_t lanes();",
    needs=(NeededInclude("acme/math/simd.h", 104, "<cstddef>"),),
)
MACRO = Finding(
    rule="macro-leak",
    severity=Severity.WARNING,
    path="acme/log.h",
    line=2,
    subject="LOG",
    message="`LOG` stays defined",
    configs=CONFIGS,
    source="#define LOG(x) x",
)
LIBRARY = Finding(
    rule="library-undefined-symbol",
    severity=Severity.ERROR,
    path="lib/libacme.so",
    subject="acme::Store",
    message="nothing provides `acme::Store`",
    members=tuple(f"acme::Store::method{n}()" for n in range(6)),
)
CHANGE = Finding(
    rule="api-changed",
    severity=Severity.WARNING,
    path="acme/log.h",
    line=9,
    subject="acme::add",
    message="`acme::add` takes a further argument",
    changes=(ApiChange("acme::add", "int add(int a)", "int add(int a, int b)"),),
)
SURFACE = (
    *(
        SurfaceRow(f"acme/{name}.h", Role.ENTRY_POINT, "set")
        for name in ("all", "log", "math/simd")
    ),
    SurfaceRow("acme/ops-inl.h", Role.PART, "only log.h includes it"),
)


def row(path, status, config="nocuda", reason=None, release=""):
    compiles = None if status is Status.UNCHECKED else status is Status.CLEAN
    return HeaderRow(
        path=path, config=config, status=status, compiles=compiles, reason=reason, release=release
    )


def report_of(*findings, **changes):
    """The acme library under two configs."""
    rows = []
    for config in CONFIGS:
        rows += [
            row("acme/all.h", Status.FAILED, config),
            row("acme/cuda/event.h", Status.BACKEND, config, "needs cuda_runtime.h"),
            row("acme/log.h", Status.CLEAN, config),
            row("acme/math/simd.h", Status.CLEAN if config == "nocuda" else Status.FAILED, config),
            row("acme/ops-inl.h", Status.FRAGMENT, config, "included by acme/log.h"),
            row("acme/trace.h", Status.FAILED, config),
        ]
    configs = tuple(
        ConfigRow(name=name, target="x86_64-linux-gnu", arguments=("-std=c++17",), stdlib="libc++")
        for name in CONFIGS
    )
    report = Report(target="acme", configs=configs, headers=tuple(rows), findings=findings)
    return replace(report, **changes)


def with_unchecked(report):
    lost = row("acme/bomb.h", Status.UNCHECKED, reason="the compiler crashed twice")
    return replace(report, headers=(*report.headers, lost))


def with_unreadable_library(report):
    return replace(report, notices=(Notice(message="libcut.so is truncated", incomplete=True),))


def many(finding, number):
    """Distinct findings like this one."""
    return [
        replace(finding, path=f"acme/gen/{finding.rule}{n:05}.h", affected=(), chain=())
        for n in range(number)
    ]


def vendor_report():
    """Two releases, of which only the newer leaks, and only under aarch64."""
    used_at = (Place("ops/add.cpp", 7), Place("ops/mul.cpp", 9))
    finding = replace(LEAK, used_at=used_at, releases=("2.0",), configs=("aarch64",))
    rows = tuple(
        row(
            "acme/trace.h",
            Status.FAILED if (release, config) == ("2.0", "aarch64") else Status.CLEAN,
            config,
            release=release,
        )
        for release in ("1.0", "2.0")
        for config in CONFIGS
    )
    compared = {"previous": "1.0", "rules": ("api-removed",)}
    return report_of(
        finding, command=Command.VENDOR, releases=("1.0", "2.0"), headers=rows, **compared
    )


def diff_report():
    removed = Finding(
        rule="header-removed",
        severity=Severity.ERROR,
        path="acme/old.h",
        subject="acme/old.h",
        message="no longer installed",
    )
    return report_of(removed, LEAK, command=Command.DIFF, previous="acme-1", fixed=(ARM_ONLY,))


def report_saying(text):
    """The text in every field that a checked file, its name or a settings file can reach."""
    place = Place(text, 1)
    finding = replace(
        LEAK,
        path=text,
        column=2,
        subject=text,
        backend=text,
        message=text,
        help=f"`{text}`",
        source=text,
        configs=(text,),
        releases=(text,),
        affected=(text, "other.h"),
        related=(Related(text, 1, text, text),),
        chain=(place,),
        members=(text, text),
        remarks=(text,),
        compilers=(text,),
        changes=(ApiChange(text, text, text),),
    )
    findings = (
        finding,
        replace(finding, used_at=(place, place), severity=Severity.WARNING),
        replace(finding, rule="header-removed", members=(), severity=Severity.NOTE),
        replace(finding, baselined=True),
    )
    return Report(
        command=Command.VENDOR,
        target=text,
        previous=text,
        releases=(text, "other"),
        configs=tuple(ConfigRow(name=n, target=text, arguments=(text,)) for n in (text, "other")),
        headers=tuple(row(text, s, text, text, text) for s in (Status.UNCHECKED, Status.BACKEND)),
        findings=findings,
        fixed=(finding,),
        ignored=(finding,),
        stale=(finding,),
        only=(text,),
        surface=(SurfaceRow(text, Role.ENTRY_POINT, text),),
        notices=(Notice(message=text), Notice(message=text, incomplete=True)),
    )
