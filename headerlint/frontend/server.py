"""A compiler process: reads requests on standard input, and answers on standard output.

Each unit is compiled in a forked child, so that none can change what the next one sees. Units
that share a precompiled header also share the loading of it: their common parent stops in the
middle of a parse, just before an `#include` of a slot file, and forks there. If any child dies,
the whole process ends, and whoever started it decides what to try again.
"""

import gc
import math
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import replace
from typing import IO, NoReturn

from headerlint.frontend import symbols_tree
from headerlint.frontend.libclang import Libclang, Parsed, ParseError
from headerlint.frontend.naming import Naming
from headerlint.frontend.protocol import (
    WALL_TIME_FACTOR,
    Answer,
    Broken,
    Request,
    Started,
    Unit,
    receive,
    send,
)
from headerlint.frontend.recording import Recorder
from headerlint.model.facts import MAIN_FILE, Diagnostic, Outcome, Position

_CAN_FORK = hasattr(os, "fork")
_DIAGNOSTIC_FLAGS = ("-fno-spell-checking", "-ftemplate-backtrace-limit=0")
# The two declarations make the parser set itself up before the pause rather than after each fork.
_PAUSING_SOURCE = (
    b'_Static_assert(1, "");\n_Static_assert(1, "");\n#include "pause"\n#include "slot"\n'
)
_ORPHAN_GRACE = 30


class _Job:
    """One request."""

    def __init__(self, libclang: Libclang, request: Request, answers: IO[bytes]) -> None:
        self._libclang = libclang
        self._request = request
        self._answers = answers
        self._folder = os.getcwd()
        self._main = os.path.join(self._folder, "main")
        if request.output:
            # A precompiled header remembers its main file, which must not be taken for a later one.
            self._main = request.output + ".h"
        self._aliases = {
            path: os.fsencode(f'#include "{real}"\n') for path, real in request.aliases
        }
        self._naming = Naming(request.search)
        self._recorder = Recorder(self._name_of, self._naming.scrub)

    def run(self) -> None:
        units = self._request.units
        if _CAN_FORK and self._request.base and len(units) > 1:
            self._in_child(self._compile_all_on_base)
        else:
            for unit in units:
                self._in_child(lambda unit=unit: self._compile(unit))  # type: ignore[misc]

    def _arguments(self) -> list[str]:
        request = self._request
        words = [*request.arguments, *_DIAGNOSTIC_FLAGS]
        if request.keep_going:
            words.append("-ferror-limit=0")
        if request.base:
            words += ["-include-pch", request.base, "-Xclang", "-fno-validate-pch"]
        if request.output:
            # Otherwise every user of it would instantiate its pending templates again.
            return [*words, "-fpch-instantiate-templates", "-x", f"{request.language}-header"]
        return [*words, "-x", request.language]

    def _compile(self, unit: Unit) -> None:
        request = self._request
        files = {self._main: os.fsencode(unit.source), **self._aliases, **unit.overlay}
        try:
            parsed = self._libclang.parse(
                self._main,
                self._arguments(),
                files,
                keep_going=request.keep_going,
                precompile=request.output is not None,
                macros=request.macros,
            )
        except ParseError as error:
            if request.base:
                raise
            refusal = Diagnostic(Position(MAIN_FILE, 0, 0), str(error))
            send(self._answers, Answer(Outcome(compiles=False, errors=(refusal,))))
            return
        answer = self._answer(parsed, unit)
        if request.macros:
            answer = replace(answer, macros=parsed.macros())
        if request.warnings:
            answer = replace(answer, warnings=parsed.warnings())
        if request.output and answer.outcome.compiles and not parsed.save(request.output):
            answer = Answer(Outcome(compiles=None, lost="a precompiled header was not written"))
        send(self._answers, answer)

    def _compile_all_on_base(self) -> None:
        slot = os.path.join(self._folder, "slot")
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
                # An exception cannot pass through libclang, which would go on parsing.
                _die()
            os._exit(0)

        source = self._request.warm_up.encode() + _PAUSING_SOURCE
        files = {self._main: source, os.path.join(self._folder, "pause"): b""}
        parsed = self._libclang.parse_pausing(
            self._main, self._arguments(), files | self._aliases, fork_for_each_unit
        )
        send(self._answers, self._answer(parsed, chosen[0]))

    def _answer(self, parsed: Parsed, unit: Unit) -> Answer:
        outcome = self._recorder.outcome(parsed, unit, self._main, self._request.language)
        entered = frozenset(map(self._name_of, filter(self._is_real, parsed.entered())))
        return Answer(outcome, entered - {MAIN_FILE}, time.process_time())

    def _is_real(self, path: str) -> bool:
        return not self._aliases or os.path.exists(path)

    def _name_of(self, path: str) -> str:
        if path == self._main or os.path.dirname(path) == self._folder:
            return MAIN_FILE
        return self._naming.name(path)

    def _in_child(self, work: Callable[[], None]) -> None:
        if not _CAN_FORK:
            send(self._answers, Started(os.getpid()))
            work()
        elif self._fork():
            try:
                work()
            except BaseException:
                _die()
            os._exit(0)

    def _fork(self) -> bool:
        """Returns True in a child, and False in the parent once that child is done."""
        signal.alarm(0)
        if (pid := os.fork()) == 0:
            # Only needed if the process that watches the time is itself killed.
            longest = self._request.timeout * WALL_TIME_FACTOR + _ORPHAN_GRACE
            signal.alarm(math.ceil(min(longest, 2**30)))
            send(self._answers, Started(os.getpid()))
            return True
        if os.waitpid(pid, 0)[1]:
            os._exit(1)
        return False


def _die() -> NoReturn:
    traceback.print_exc()
    os._exit(1)


def serve(library: str | None) -> None:
    # libclang prints some things to standard output, which must not get among the answers.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        libclang = Libclang(library)
        symbols_tree.bind()
    except Exception as error:
        send(answers, Broken(str(error)))
        return
    # Collecting would touch every object, and so copy its page in each child.
    gc.disable()
    while request := receive(sys.stdin.buffer):
        assert isinstance(request, Request)
        _Job(libclang, request, answers).run()
