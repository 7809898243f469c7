"""Lets the engine's preprocessor read headers as a real compiler would."""

import re
from dataclasses import replace

from headerlint.engine.scan.builtins import Builtins
from headerlint.errors import ToolchainError
from headerlint.frontend.compilers.compiler import Invocation, complaint, search_list
from headerlint.frontend.compilers.process import Runner
from headerlint.frontend.protocol import UnitAnswer
from headerlint.model.facts import Outcome
from headerlint.model.setup import Language, Origin, SearchDir, Setup

_DEFINITION = re.compile(r"^#define (.*?)\r?$", re.MULTILINE)
_ECHO = re.compile(r'HL_ECHO *\(("echo .*)\)')


def own_setup(invocation: Invocation, language: Language) -> Setup:
    """The config, with the compiler's system folders in place of the bundled ones."""
    given = {folder.path.resolve(): folder for folder in reversed(invocation.folders)}
    search = tuple(
        given.get(path) or SearchDir(path, Origin.SYSTEM, f"system{number}")
        for number, path in enumerate(search_list(_preprocess(invocation, language, "", "-v")), 1)
    )
    return replace(invocation.setup, search=search, ignore_case=False)


def own_builtins(invocation: Invocation, language: Language) -> Builtins:
    """The compiler's predefined macros, and its answers to tests such as `__has_builtin`."""

    def answer(source: str, with_macros: bool) -> UnitAnswer:
        # A preprocessor expands the macros in plain text, but need not do so in a pragma.
        echoed = _preprocess(
            invocation, language, source.replace("#pragma message", "HL_ECHO"), "-P"
        )
        defined = _preprocess(invocation, language, "", "-dM") if with_macros else ""
        return UnitAnswer(
            Outcome(compiles=True),
            macros=tuple(_DEFINITION.findall(defined)),
            warnings=tuple(re.sub(r'" *"', "", text).strip('" ') for text in _ECHO.findall(echoed)),
        )

    return Builtins(answer)


def has_same_library(invocation: Invocation) -> bool:
    """Whether the compiler reads the very C++ library that libclang does."""
    ours = [folder.path for folder in invocation.setup.search if folder.cxx_only]
    return bool(ours) and ours[0].resolve() in invocation.compiler.folders


def _preprocess(invocation: Invocation, language: Language, source: str, option: str) -> str:
    said = Runner().run(invocation.preprocess(language, option), source)
    # A test may have an argument that this compiler refuses, and still the others are answered.
    if said.status is None or (said.status and not source):
        name = invocation.compiler.name
        raise ToolchainError(f"{name} cannot preprocess {language.value}: {complaint(said)}.")
    return said.output
