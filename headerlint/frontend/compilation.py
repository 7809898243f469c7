"""Builds the command line and the answers for the compiles of one request."""

import math
import os
import signal
import traceback
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NoReturn

from headerlint.frontend.libclang import Parsed
from headerlint.frontend.naming import Naming
from headerlint.frontend.protocol import WALL_TIME_FACTOR, Request, Unit, UnitAnswer
from headerlint.frontend.recording import Recorder
from headerlint.model.facts import MAIN_FILE, Include, Outcome, is_outside
from headerlint.model.files import read_text

SLOTS = "/proc/self/fd"
"""The folder of the in-memory files through which a live layer reads each unit's source."""
_ORPHAN_GRACE = 30


class Compilation:
    def __init__(self, request: Request) -> None:
        self._request = request
        self.folder = os.getcwd()
        # A precompiled header remembers its main file, which must not be taken for a later one.
        self.main = request.output + ".h" if request.output else os.path.join(self.folder, "main")
        self.aliases = {path: os.fsencode(f'#include "{real}"\n') for path, real in request.aliases}
        self._naming = Naming(request.search)
        self._recorder = Recorder(self.name_of, self._naming.scrub)

    def arguments(self) -> list[str]:
        request = self._request
        # Guessing at a misspelt name is slow, and hides which name is missing. A request may ask.
        words = ["-fno-spell-checking", *request.arguments, "-ftemplate-backtrace-limit=0"]
        if request.keep_going:
            words.append("-ferror-limit=0")
        if request.base:
            words += ["-include-pch", request.base, "-Xclang", "-fno-validate-pch"]
        if request.output:
            # Otherwise every user of it would instantiate its pending templates again.
            return [*words, "-fpch-instantiate-templates", "-x", f"{request.language}-header"]
        return [*words, "-x", request.language]

    def answer(self, parsed: Parsed, unit: Unit, entered: Iterable[str]) -> UnitAnswer:
        language = self._request.language
        names = {path: self.name_of(path) for path in filter(self._is_real, entered)}
        strays = {
            path
            for path, name in names.items()
            if name != MAIN_FILE and self._naming.is_stray(path, self._request.archive)
        }
        # Any error could quote a file of this machine that the archive has named.
        if missing := tuple(self._includes_of(parsed, strays)):
            outcome = Outcome(compiles=False, language=language, missing=missing)
        else:
            outcome = self._recorder.outcome(parsed, unit, self.main, language)
        return UnitAnswer(outcome, frozenset(names.values()) - {MAIN_FILE})

    def _includes_of(self, parsed: Parsed, strays: Collection[str]) -> Iterator[Include]:
        """Yields the lines that include these files, but for a dependency's own literal ones."""
        for path, includer, line in parsed.inclusions() if strays else ():
            if path in strays:
                name = self.name_of(includer)
                if not is_outside(name) or (
                    name != MAIN_FILE and Path(path).name not in read_text(Path(includer))
                ):
                    yield Include(name, line, self._naming.real(path), None)

    def end_if_orphaned(self) -> None:
        """Sets an alarm that ends this process if the parent that enforces the timeout is gone."""
        longest = self._request.timeout * WALL_TIME_FACTOR + _ORPHAN_GRACE
        signal.alarm(math.ceil(min(longest, 2**30)))

    def _is_real(self, path: str) -> bool:
        return not self.aliases or os.path.exists(path)

    def name_of(self, path: str) -> str:
        if path == self.main or os.path.dirname(path) in (self.folder, SLOTS):
            return MAIN_FILE
        return self._naming.name(path)


def die() -> NoReturn:
    """Ends the process after an exception in a callback, which libclang would ignore."""
    traceback.print_exc()
    os._exit(1)
