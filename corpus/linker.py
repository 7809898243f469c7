"""Compares the link rules with g++ and GNU ld on real wheels: `python -m corpus.linker`.

Seeded samples of the error findings, and of the marked declarations that pass, each become a
function in one source file. One link against the wheel's libraries shows which symbols do not
resolve, and a link of each function with no library shows which symbols it refers to.
"""

import argparse
import random
import re
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corpus.linker_uses import PRELUDE, use_of, use_of_inline
from corpus.wheels import fetch
from headerlint.checks.compile.context import record_run
from headerlint.checks.evidence import Group
from headerlint.checks.link.context import open_link
from headerlint.checks.link.declarations import EXTRACT, DeclarationsContext
from headerlint.checks.link.gaps import Gap
from headerlint.context.run import Run, open_run
from headerlint.model.facts import Extract, Facts
from headerlint.model.mangling import signature
from headerlint.model.report import Severity
from headerlint.model.setup import Origin
from headerlint.model.symbols import Declaration, Kind, Reach
from headerlint.settings import Settings
from headerlint.triage.groups.link import by_declaration
from headerlint.triage.stage import run_rules, weigh

WHEELS = ("pyarrow-19.0.1", "torch-2.13.0-cpu")
LEAST_SHARE_FAILING = 0.98
_SPARE = 1.4
"""Some uses cannot be written from a signature alone, so more are drawn than are counted."""
_UNDEFINED = re.compile(r"undefined reference to [`']([^'@]+)")
_CASE = re.compile(r"\bcase_(\d+):")


@dataclass(frozen=True)
class Case:
    title: str
    headers: tuple[str, ...]
    code: str
    key: str
    """Of the name that the linker must miss, or must find."""
    is_inline: bool = False
    """Another header defines it, so the object need not refer to it."""


@dataclass(frozen=True)
class Tally:
    population: int
    agreed: int
    disagreed: tuple[str, ...]
    unwritable: int
    """Drawn, but passed over because g++ refused the generated use."""

    @property
    def tried(self) -> int:
        return self.agreed + len(self.disagreed)


def _failing_cases(gaps: Sequence[Gap], run: Run, dice: random.Random) -> list[Case]:
    cases, names = [], run.context.names
    singles: list[Group[Any]] = [Group((weigh(gap),)) for gap in gaps]
    for family in by_declaration(singles):
        if errors := [each.evidence for each in family.members if each.rank == Severity.ERROR.rank]:
            # The claim that a table is missing is best tried through its class's functions.
            gap = dice.choice([g for g in errors if g.need or not g.signature.special] or errors)
            inline = gap.need and gap.need.reach is Reach.PUBLIC and use_of_inline(gap.need, names)
            member = bool(gap.declaration.class_line)
            code = inline or use_of(gap.signature, names, is_member=member)
            title = f"{gap.rule} {gap.signature} ({gap.header})"
            cases.append(Case(title, (gap.header,), code, gap.signature.key))
    return cases


def _passing_cases(
    gaps: Sequence[Gap], judge: DeclarationsContext, run: Run, facts: Facts
) -> list[tuple[str, Declaration]]:
    reported = {gap.declaration.symbol for gap in gaps}
    absent = run.context.absent_backends(facts.setup)
    return [
        (header, declared)
        for header, outcome in sorted(facts.outcomes.items())
        if outcome.compiles and outcome.symbols
        for declared in outcome.symbols.declarations
        if declared.symbol not in reported
        and declared.kind in (Kind.FUNCTION, Kind.VARIABLE, Kind.MEMBER)
        and not declared.private
        and judge.marks.is_for_export(declared)
        # The macro of a backend that was not built promises nothing.
        and not run.context.marks(judge.marks.macro(declared), absent)
    ]


class Bench:
    """The real toolchain, on one wheel."""

    def __init__(self, run: Run, libraries: Sequence[str], scratch: Path, compiler: str) -> None:
        setup = run.setups[0]
        self._run, self._libraries, self._compiler = run, libraries, compiler
        self._scratch = scratch
        self._object = scratch / "uses.o"
        self._flags = [f"-std={setup.std}", *(a for a in setup.arguments if a[:2] in ("-D", "-U"))]
        self._flags += [f"-I{d.path}" for d in setup.search if d.origin is Origin.LIBRARY]
        self._flags += [f"-I{sysconfig.get_path('include')}", "-w", "-fno-access-control"]
        self._flags += ["-fPIC", "-ffunction-sections", "-fdata-sections"]

    def _tool(self, *words: object) -> subprocess.CompletedProcess[str]:
        command = [self._compiler, *map(str, words)]
        return subprocess.run(
            command, capture_output=True, text=True, errors="replace", check=False
        )

    def compile(self, cases: Sequence[Case]) -> set[int]:
        """The numbers of the cases that are in the object."""
        kept, source = set(range(len(cases))), self._scratch / "uses.cpp"
        while True:
            lines = [PRELUDE]
            for number in sorted(kept):
                lines.append(f'#line 1 "case_{number}"')
                spellings = map(self._run.context.names.spelling, cases[number].headers)
                lines += [f"#include <{spelling}>" for spelling in spellings]
            for number in sorted(kept):
                lines.append(f'#line 1 "case_{number}"')
                lines.append(f'extern "C" void case_{number}() {{ {cases[number].code} }}')
            source.write_text(
                "\n".join([*lines, 'extern "C" void case_none() {}', "int main() {}\n"])
            )
            done = self._tool(*self._flags, "-c", source, "-o", self._object)
            if not done.returncode:
                return kept
            if not (refused := set(_blamed(done.stderr)) & kept):
                raise SystemExit(f"{self._compiler} failed:\n{done.stderr[:3000]}")
            kept -= refused

    def _undefined(self, *words: object) -> set[str]:
        done = self._tool(*words, "-Wl,--no-demangle", "-o", self._scratch / "program")
        if done.returncode and not _UNDEFINED.search(done.stderr):
            raise SystemExit(f"The linker failed:\n{done.stderr[:3000]}")
        return set(_UNDEFINED.findall(done.stderr))

    def unresolved(self) -> set[str]:
        """Python's own symbols are the interpreter's to supply."""
        found = self._undefined(self._object, *self._libraries, "-Wl,--allow-shlib-undefined")
        return {symbol for symbol in found if not symbol.lstrip("_").startswith("Py")}

    def referred_to(self, case: int | str) -> set[str]:
        return self._undefined(self._object, "-nostdlib", f"-Wl,--gc-sections,-e,case_{case}")

    def links_alone(self, library: Path) -> bool:
        (self._scratch / "empty.cpp").write_text("int main() {}\n")
        words = (self._scratch / "empty.cpp", "-Wl,--no-as-needed", library, "-Wl,--fatal-warnings")
        return not self._tool(*words, "-o", self._scratch / "program").returncode


def _blamed(diagnostics: str) -> Iterator[int]:
    """The case of each error: where it stands, or what instantiated or included its place."""
    context = None
    for line in diagnostics.splitlines():
        case = _CASE.search(line)
        if case and ": note:" not in line:
            context = int(case[1])
        if context is not None and re.search(r": (?:fatal )?error: ", line):
            yield context


def compare(run: Run, sample: int, seed: int, compiler: str = "g++") -> tuple[Tally, Tally]:
    """How the findings fare, and how the declarations that pass do."""
    dice, names = random.Random(seed), run.context.names
    # The same extracts as a plain check's, so that its cached results serve.
    facts = next(iter(record_run(run, EXTRACT | {Extract.HYGIENE}).values()))
    with open_link(run) as link, tempfile.TemporaryDirectory() as scratch:
        judge = DeclarationsContext(link, facts.setup, facts.outcomes)
        gaps = judge.gaps()
        failing = _failing_cases(gaps, run, dice)
        passing = _passing_cases(gaps, judge, run, facts)
        drawn = int(sample * _SPARE)
        cases = dice.sample(failing, min(drawn, len(failing)))
        split = len(cases)
        definers = {
            symbol: (header,)
            for header, outcome in facts.outcomes.items()
            for symbol in (outcome.symbols.defines if outcome.symbols else ())
        }
        for header, declared in dice.sample(passing, min(drawn, len(passing))):
            name, definer = judge.exports.signature(declared), definers.get(declared.symbol, ())
            code = use_of(name, names, is_member=bool(declared.class_line))
            cases.append(
                Case(f"{name} ({header})", (header, *definer), code, name.key, bool(definer))
            )

        linked = [lib.locations[0] for lib in judge.exports.libraries if not lib.is_module]
        bench = Bench(run, linked, Path(scratch), compiler)
        kept, unresolved = bench.compile(cases), bench.unresolved()
        always = bench.referred_to("none")

        def verdict(number: int) -> bool:
            case, symbols = cases[number], bench.referred_to(number)
            own = {symbol for symbol in symbols if signature(symbol).key == case.key}
            if number < split:
                return bool(own & unresolved)
            return bool(own or case.is_inline) and not (own | (symbols - always)) & unresolved

        def tally(numbers: range, population: int, extra: Sequence[tuple[str, bool]] = ()) -> Tally:
            chosen = [number for number in numbers if number in kept][: max(0, sample - len(extra))]
            results = [*extra, *((cases[number].title, verdict(number)) for number in chosen)]
            passed_over = [
                n for n in numbers if n not in kept and (len(results) < sample or n < chosen[-1])
            ]
            wrong = tuple(title for title, agrees in results if not agrees)
            return Tally(population, len(results) - len(wrong), wrong, len(passed_over))

        whole = [
            (f"{f.rule} {f.subject}", not bench.links_alone(run.target.folder / f.path))
            for f in run_rules([link], run.rules).findings
            if f.severity is Severity.ERROR and f.rule != "symbol-version-too-new"
        ]
        return (
            tally(range(split), len(failing) + len(whole), whole),
            tally(range(split, len(cases)), len(passing)),
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("wheels", nargs="*", default=WHEELS, help="names in wheels.toml, or paths")
    parser.add_argument("--sample", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--compiler", default="g++")
    parser.add_argument("--cache-dir", type=Path)
    arguments = parser.parse_args()
    good = True
    for wheel in arguments.wheels:
        source = wheel if Path(wheel).exists() else fetch(wheel)
        with open_run(source, Settings(cache_dir=arguments.cache_dir)) as run:
            errors, passed = compare(run, arguments.sample, arguments.seed, arguments.compiler)
        for tally, text in ((errors, "error findings fail"), (passed, "passed declarations link")):
            print(
                f"{wheel}: {tally.agreed} of {tally.tried} {text} "
                f"(drawn from {tally.population:,}; {tally.unwritable} uses did not compile)"
            )
            for title in tally.disagreed:
                print(f"  not so: {title}")
        good &= errors.agreed >= LEAST_SHARE_FAILING * errors.tried
        good &= bool(passed.agreed) and not passed.disagreed
    return 0 if good else 1


if __name__ == "__main__":
    sys.exit(main())
