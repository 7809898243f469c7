"""A compiler process: reads requests on standard input, and answers on standard output.

Each unit is compiled in a forked child, so that none can change what the next one sees. Units
that share a precompiled header also share the loading of it: their common parent stops in the
middle of a parse, just before an `#include` of a slot file, and forks there. If any child dies,
the whole process ends, and whoever started it decides what to try again.
"""

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import IO

from headerlint.frontend.compilation import Compilation, die
from headerlint.frontend.extract import EXTRACTORS
from headerlint.frontend.libclang import Libclang, Message, Parsed, ParseError
from headerlint.frontend.protocol import Broken, Request, Started, Unit, UnitAnswer, receive, send
from headerlint.frontend.source_manager import SourceManager
from headerlint.model.facts import MAIN_FILE, Diagnostic, Outcome, Position, is_outside

_CAN_FORK = hasattr(os, "fork")
# The two declarations make the parser set itself up before the pause rather than after each fork.
_PAUSING_SOURCE = (
    b'_Static_assert(1, "");\n_Static_assert(1, "");\n#include "pause"\n#include "slot"\n'
)
_INCLUDE_STACK = "in file included from "


class _Batch:
    def __init__(self, libclang: Libclang, request: Request, answers: IO[bytes]) -> None:
        self._libclang = libclang
        self._request = request
        self._answers = answers
        self._compilation = Compilation(request)

    def run(self) -> None:
        units = self._request.units
        if _CAN_FORK and self._request.base and len(units) > 1:
            self._in_child(self._compile_all_on_base)
        else:
            for unit in units:
                self._in_child(partial(self._compile, unit))

    def _compile(self, unit: Unit) -> None:
        request, compilation = self._request, self._compilation
        files = {compilation.main: os.fsencode(unit.source), **compilation.aliases, **unit.overlay}
        try:
            parsed = self._libclang.parse(
                compilation.main,
                compilation.arguments(),
                files,
                keep_going=request.keep_going,
                precompile=request.output is not None,
                macros=request.macros,
            )
        except ParseError as error:
            if request.base:
                raise
            refusal = Diagnostic(Position(MAIN_FILE, 0, 0), str(error))
            send(self._answers, UnitAnswer(Outcome(compiles=False, errors=(refusal,))))
            return
        if unit.headers:
            answer = _answer_by_header(parsed, unit, compilation.name_of)
        else:
            answer = compilation.answer(parsed, unit, parsed.entered())
        if request.macros:
            answer = replace(answer, macros=parsed.macros())
        if request.warnings:
            answer = replace(answer, warnings=parsed.warnings())
        if request.output and answer.outcome.compiles and not parsed.save(request.output):
            answer = UnitAnswer(Outcome(compiles=None, lost="a precompiled header was not written"))
        if not _CAN_FORK:
            parsed.free()
        send(self._answers, answer)

    def _compile_all_on_base(self) -> None:
        compilation = self._compilation
        slot = os.path.join(compilation.folder, "slot")
        chosen: list[Unit] = []

        def fork_for_each_unit() -> None:
            try:
                gc.freeze()
                for unit in self._request.units:
                    with open(slot, "wb") as file:
                        file.write(os.fsencode(unit.source))
                    if self._fork():
                        chosen.append(unit)
                        return
            except BaseException:
                die()
            os._exit(0)

        source = self._request.warm_up.encode() + _PAUSING_SOURCE
        files = {compilation.main: source, os.path.join(compilation.folder, "pause"): b""}
        parsed = self._libclang.parse_pausing(
            compilation.main,
            compilation.arguments(),
            files | compilation.aliases,
            fork_for_each_unit,
        )
        send(self._answers, compilation.answer(parsed, chosen[0], parsed.entered()))

    def _in_child(self, work: Callable[[], None]) -> None:
        if not _CAN_FORK:
            send(self._answers, Started(os.getpid()))
            work()
        elif self._fork():
            try:
                work()
            except BaseException:
                die()
            os._exit(0)

    def _fork(self) -> bool:
        """Returns True in a child, and False in the parent once that child is done."""
        signal.alarm(0)
        if (pid := os.fork()) == 0:
            self._compilation.end_if_orphaned()
            send(self._answers, Started(os.getpid()))
            return True
        if os.waitpid(pid, 0)[1]:
            os._exit(1)
        return False


def load(library: str, tell: Callable[[Broken], None]) -> Libclang | None:
    """Loads libclang and prepares to fork. A failure is passed to `tell`, and gives None."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        libclang = Libclang(library)
    except Exception as error:
        tell(Broken(str(error)))
        return None
    # Collecting would touch every object, and so copy its page in each child.
    if _CAN_FORK:
        gc.disable()
    return libclang


def serve(library: str) -> None:
    # libclang prints some things to standard output, which must not get among the answers.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    if libclang := load(library, partial(send, answers)):
        while request := receive(sys.stdin.buffer.read):
            assert isinstance(request, Request)
            _Batch(libclang, request, answers).run()


def _answer_by_header(parsed: Parsed, unit: Unit, name_of: Callable[[str], str]) -> UnitAnswer:
    """Tells which of many headers in one parse have errors, and gives the others' extracts."""
    errors = parsed.errors()
    blamed = frozenset(name for error in errors for name in _blamed(error, name_of))
    paths = [path for path in unit.headers if name_of(path) not in blamed]
    declarations = parsed.declarations_by_file(paths) if unit.extract else {}
    sources = SourceManager(name_of)

    def outcome(path: str) -> Outcome:
        top_level = declarations.get(path, [])
        extracted = {kind.value: EXTRACTORS[kind](top_level, sources) for kind in unit.extract}
        return Outcome(compiles=True, **extracted)

    cleared = {path: outcome(path) for path in paths}
    return UnitAnswer(Outcome(compiles=not errors), cleared=cleared, blamed=blamed)


def _blamed(error: Message, name_of: Callable[[str], str]) -> Iterator[str]:
    """An error's file, those that asked for its instantiation, and a system file's includer."""
    name = name_of(error.place()[0] or "")
    yield name
    includers = []
    for note in error.notes():
        text = note.text()
        if text.startswith(_INCLUDE_STACK):
            includers.append(note)
        elif text.startswith(("in ", "while ")):
            yield name_of(note.place()[0] or "")
    for note in reversed(includers) if is_outside(name) else ():
        yield (name := name_of(note.place()[0] or ""))
        if not is_outside(name):
            break
