"""broken-package-file under `--consumer`: the real tools cannot build a user's program."""

import os
import platform
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from headerlint.catalog.dependencies import project_name
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.context import RuleContext
from headerlint.checks.link.context import LinkContext
from headerlint.checks.link.libraries import link_name
from headerlint.checks.package.broken_package_file import BrokenEntrance
from headerlint.checks.registry import checks
from headerlint.context.run import Run
from headerlint.frontend.compilers.build_tools import Consumer, Refusal, find_tool
from headerlint.frontend.compilers.process import Runner
from headerlint.inputs.package_faults import settled
from headerlint.inputs.prefixes import prefix_of
from headerlint.inputs.relocation import install_copy
from headerlint.model.binaries import Format
from headerlint.model.report import Status
from headerlint.model.scratch import scratch
from headerlint.model.setup import Language
from headerlint.model.symbols import Kind
from headerlint.model.target import VARIANT, Entrance, TargetKind
from headerlint.model.wording import listing
from headerlint.toolchain.platforms import platform_of_triple

RULE = "broken-package-file"

_SYSTEMS = {"Linux": "linux", "Darwin": "macos", "Windows": "windows"}


class ConsumerContext(RuleContext):
    """The first config's compiles, and the libraries if there are any."""

    def __init__(self, config: ConfigContext, link: LinkContext | None) -> None:
        super().__init__(config.configs)
        self.config = config
        self.link = link


@dataclass(frozen=True, kw_only=True)
class FailedConsumer(BrokenEntrance):
    refusal: Refusal


def check_tools(run: Run) -> None:
    """Refuses `--consumer`, before a long run, if a program that it needs is missing."""
    for tool in {None, *(each.tool for each in run.target.entrances)}:
        find_tool(tool)


@checks(ConsumerContext, RULE)
def check(context: ConsumerContext) -> Iterator[FailedConsumer]:
    run = context.config.run
    target, entrances = run.target, [each for each in run.target.entrances if each.package]
    if obstacle := _obstacle(context, entrances):
        context.notify(f"--consumer built nothing: {obstacle}.", incomplete=True)
        return
    # A fault that reading has shown would stop these builds too, and has its own finding.
    broken = {_package_of(f.place.path) for f in settled(target) if not (f.doubt or f.only_for)}
    declared = {project_name(each.name) for each in target.dependencies}
    absent = set()
    with scratch() as folder:
        consumer = _install(run, entrances, folder)
        for done, entrance in enumerate(entrances):
            run.progress("consumer", done, len(entrances))
            if _package_of(entrance.place.path) in broken:
                continue
            if not (refusal := consumer.build(entrance, _program(context, entrance))):
                continue
            if not refusal.is_answer:
                why = f"--consumer could not try `{entrance.name}`: {refusal.words}."
                context.notify(why, incomplete=True)
            elif refusal.absent and project_name(refusal.absent) in declared:
                absent.add(refusal.absent)
            else:
                yield _failure(entrance, refusal)
    if absent:
        message = f"--consumer needs {listing(sorted(absent))}. Install each, or pass it to --with."
        context.notify(message, incomplete=True)


def _obstacle(context: ConsumerContext, entrances: Sequence[Entrance]) -> str | None:
    run, wanted = context.config.run, platform_of_triple(context.config.facts.setup.triple)
    arch, machine = wanted.arch, platform.machine().lower()
    if not entrances:
        return "the target has no CMake package and no pkg-config module"
    if machine not in (arch.name, *arch.aliases) or (
        _SYSTEMS.get(platform.system()) != wanted.system.name
    ):
        return f"the first config is for {wanted.triple}, and this machine is not"
    if run.target.build and run.target.build.not_built:
        return "the libraries are not built yet"
    return None if run.settings.link else "--no-link leaves out the libraries"


def _package_of(path: str) -> str:
    """What the files of one package or module have in common."""
    return path if path.endswith(".pc") else os.path.dirname(path)


def _install(run: Run, entrances: Sequence[Entrance], folder: Path) -> Consumer:
    target, settings = run.target, run.settings
    home, *others = install_copy(target, folder)
    own = (prefix_of(Path(os.path.normpath(home / each.place.path))) for each in entrances)
    further = (p for top in others for p in (top, top / "usr") if p.is_dir())
    flags = [f"-D{each}" for each in settings.defines]
    flags += (f"-I{each.absolute()}" for each in settings.include_dirs)
    flags += [f"-std={run.setups[0].std}"] if settings.std else []
    return Consumer(
        runner=Runner(timeout=settings.timeout),
        scratch=folder,
        home=home,
        prefixes=list(dict.fromkeys((*own, *further))),
        flags=flags,
        relocates=target.kind not in (TargetKind.SYSTEM, TargetKind.CONDA),
    )


def _program(context: ConsumerContext, entrance: Entrance) -> str:
    """Includes the entry points that are meant for this entrance, and uses one of their symbols."""
    config, target = context.config, context.config.run.target
    outcomes, spelling = config.facts.outcomes, config.names.spelling
    headers = [
        header
        for header in config.run.context.surface.entry_points
        if config.scope.statuses.get(header) is Status.CLEAN
        if outcomes[header].language is Language.CXX
    ]
    usual = {e.name for e in target.entrances if e.tool is entrance.tool and e.is_main}
    is_whole = usual == {entrance.name} or (len(usual) == 1 and VARIANT.search(entrance.name))
    if not is_whole:
        name = project_name(entrance.name.rpartition("::")[2])
        headers = [header for header in headers if project_name(Path(header).stem) == name]
    lines = []
    for header in headers:
        file = target.files[header]
        within = (file.relative_to(f) for f in entrance.folders if file.is_relative_to(f))
        lines.append(f"#include <{next(within, Path(spelling(header))).as_posix()}>")
    if symbol := _symbol(context, entrance, headers, is_whole=bool(is_whole)):
        lines += [f'extern "C" void used() __asm__("{symbol}");', "void (*volatile kept)() = used;"]
    return "\n".join([*lines, "int main() {}\n"])


def _symbol(
    context: ConsumerContext, entrance: Entrance, headers: Sequence[str], *, is_whole: bool
) -> str | None:
    """A declared function of a library that the entrance links, or else should."""
    config, link = context.config, context.link
    if link is None or not link.libraries_for(config.facts.setup):
        return None
    exports = link.exports(config.facts.setup, config.facts.outcomes)
    linked = {link_name(each.removeprefix("-l")) for each in entrance.libraries}
    own = [lib for lib in exports.libraries if link_name(lib.name) in linked]
    # A header-only way in needs no library, and another component's is not this one's affair.
    is_expected = is_whole and entrance.is_main and len(exports.libraries) == 1
    libraries = own or (exports.libraries if is_expected else [])
    for declaration in sorted(exports.declarations, key=lambda each: each.path not in headers):
        is_function = declaration.kind is Kind.FUNCTION or bool(declaration.variants)
        for library in libraries if is_function else ():
            if library.binary.format is not Format.PE and exports.holds(library, declaration):
                return declaration.symbol
    return None


def _failure(entrance: Entrance, refusal: Refusal) -> FailedConsumer:
    return FailedConsumer(
        rule=RULE,
        path=entrance.place.path,
        line=entrance.place.line,
        subject=entrance.name,
        message=f"{refusal.step} fails for a user of `{entrance.name}`: {refusal.words}",
        help="The package was moved first, so check for a fixed path, a missing flag or library.",
        entrance=entrance,
        refusal=refusal,
    )
