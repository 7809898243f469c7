"""Parses with libclang, which may crash or hang, and so runs only in compiler processes."""

import ctypes
import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from ctypes import CFUNCTYPE, Structure, byref, c_char_p, c_int, c_uint, c_ulong, c_void_p
from typing import Any, Final

from headerlint.frontend import cursor
from headerlint.frontend.bindings import Functions, Location, Signatures, String, bind_all, take
from headerlint.frontend.cursor import Cursor, clang

_RECORD_MACROS, _INCOMPLETE, _FOR_SERIALIZATION, _KEEP_GOING = 0x01, 0x02, 0x10, 0x200
_WARNING, _ERROR = 2, 3
# Without this option the indexer treats the file as a prefix header, and instantiates nothing.
_INDEX_INSTANTIATIONS = 0x4


class _UnsavedFile(Structure):
    _fields_ = (("name", c_char_p), ("contents", c_char_p), ("length", c_ulong))


_OnInclude = CFUNCTYPE(c_void_p, c_void_p, c_void_p)
_OnInclusion = CFUNCTYPE(None, c_void_p, c_void_p, c_uint, c_void_p)


class _IndexerCallbacks(Structure):
    _fields_ = (("before", c_void_p * 3), ("on_include", _OnInclude), ("after", c_void_p * 4))


class _StackPadding(Structure):
    """Passed by value as a surplus argument, to put a call's frames far down the stack.

    `clang_indexSourceFile` copies its callbacks to its own frame, and the translation unit reads
    them there whenever it loads a declaration from a precompiled header, also after the call has
    returned. So later calls must not reach that frame and overwrite it.
    """

    _fields_ = (("unused", ctypes.c_char * (1 << 20)),)


_INPUT = (c_char_p, c_void_p, c_int, c_void_p, c_uint)
_PARSING: Signatures = {
    "createIndex": (c_void_p, c_int, c_int),
    "parseTranslationUnit2": (c_int, c_void_p, *_INPUT, c_uint, c_void_p),
    "IndexAction_create": (c_void_p, c_void_p),
    "indexSourceFile": (
        c_int,
        *[c_void_p] * 3,
        c_uint,
        c_uint,
        *_INPUT,
        c_void_p,
        c_uint,
        _StackPadding,
    ),
    "saveTranslationUnit": (c_int, c_void_p, c_char_p, c_uint),
}
_READING: Signatures = {
    "disposeTranslationUnit": (None, c_void_p),
    "getNumDiagnostics": (c_uint, c_void_p),
    "getDiagnostic": (c_void_p, c_void_p, c_uint),
    "getDiagnosticSeverity": (c_int, c_void_p),
    "getDiagnosticSpelling": (String, c_void_p),
    "getDiagnosticOption": (String, c_void_p, c_void_p),
    "getDiagnosticLocation": (Location, c_void_p),
    "getChildDiagnostics": (c_void_p, c_void_p),
    "getNumDiagnosticsInSet": (c_uint, c_void_p),
    "getDiagnosticInSet": (c_void_p, c_void_p, c_uint),
    "getFileLocation": (None, Location, *[c_void_p] * 4),
    "getFile": (c_void_p, c_void_p, c_char_p),
    "File_isEqual": (c_int, c_void_p, c_void_p),
    "getInclusions": (None, c_void_p, _OnInclusion, c_void_p),
}
_parsing: Final = Functions(_PARSING, unlocked=True)
_clang: Final = Functions(_READING)


class ParseError(Exception):
    """libclang refused to start, as it does for an unknown target or standard."""


class Message:
    """A diagnostic or one of its notes. Its parts are fetched only when asked for."""

    def __init__(self, handle: int) -> None:
        self._handle = handle

    def text(self) -> str:
        return take(_clang.getDiagnosticSpelling(self._handle))

    def flag(self) -> str:
        return take(_clang.getDiagnosticOption(self._handle, None))

    def place(self) -> tuple[str | None, int, int]:
        """The path, line and column."""
        file, line, column = c_void_p(), c_uint(), c_uint()
        location = _clang.getDiagnosticLocation(self._handle)
        _clang.getFileLocation(location, byref(file), byref(line), byref(column), None)
        path = take(clang.getFileName(file)) if file else None
        return path, line.value, column.value

    def notes(self) -> list["Message"]:
        children = _clang.getChildDiagnostics(self._handle)
        count = _clang.getNumDiagnosticsInSet(children) if children else 0
        return [Message(_clang.getDiagnosticInSet(children, i)) for i in range(count)]


class Parsed:
    """A translation unit. A fork need not free it: the process ends instead."""

    def __init__(self, handle: c_void_p) -> None:
        self._handle = handle

    def free(self) -> None:
        """Frees the parse and unmaps its precompiled headers, so that Windows can delete them."""
        _clang.disposeTranslationUnit(self._handle)

    def errors(self) -> list[Message]:
        return self._messages(lambda severity: severity >= _ERROR)

    def warning_messages(self) -> list[Message]:
        return self._messages(lambda severity: severity == _WARNING)

    def warnings(self) -> tuple[str, ...]:
        return tuple(message.text() for message in self.warning_messages())

    def macros(self) -> tuple[str, ...]:
        """The text after `#define` of each macro, if the parse recorded macros."""
        definitions = []
        for node in cursor.children(clang.getTranslationUnitCursor(self._handle)):
            if node.kind == cursor.MACRO_DEFINITION:
                tokens = cursor.tokens(node, clang.getCursorExtent(node))
                name, *rest = (take(clang.getTokenSpelling(node.unit, each)) for each in tokens)
                gap = "" if clang.Cursor_isMacroFunctionLike(node) else " "
                definitions.append(name + gap + " ".join(rest))
        return tuple(definitions)

    def _messages(self, wanted: Callable[[int], bool]) -> list[Message]:
        count = _clang.getNumDiagnostics(self._handle)
        handles = (_clang.getDiagnostic(self._handle, index) for index in range(count))
        return [Message(h) for h in handles if wanted(_clang.getDiagnosticSeverity(h))]

    def entered(self) -> set[str]:
        """The paths of the files that were read, apart from those in a precompiled header."""
        files: set[int] = set()
        visit = _OnInclusion(lambda file, _stack, _depth, _data: files.add(file))
        _clang.getInclusions(self._handle, visit, None)
        return {self.file_name(file) for file in files if file}

    def inclusions(self) -> list[tuple[str, str, int]]:
        """Each file that a line of another file includes, with that file and line."""
        found = []
        includer, line = c_void_p(), c_uint()

        def note(file: int, stack: int, depth: int, _data: int) -> None:
            if file and depth:
                place = Location.from_address(stack)
                clang.getExpansionLocation(place, byref(includer), byref(line), None, None)
                if includer.value:
                    found.append((self.file_name(file), self.file_name(includer.value), line.value))

        _clang.getInclusions(self._handle, _OnInclusion(note), None)
        return found

    def file_name(self, file: int) -> str:
        return take(clang.getFileName(file))

    def declarations_in(self, path: str) -> list[Cursor]:
        """The top-level declarations that one file holds."""
        wanted = _clang.getFile(self._handle, os.fsencode(path))
        found: list[Cursor] = []
        file = c_void_p()

        def visit(node: Cursor, _parent: Cursor) -> int:
            clang.getExpansionLocation(clang.getCursorLocation(node), byref(file), None, None, None)
            if _clang.File_isEqual(file, wanted):
                found.append(node)
            return cursor.CONTINUE

        if wanted:
            cursor.walk(clang.getTranslationUnitCursor(self._handle), visit)
        return found

    def declarations_by_file(self, paths: Sequence[str]) -> dict[str, list[Cursor]]:
        """`declarations_in` for many files, in one walk."""
        found: dict[int, list[Cursor]] = defaultdict(list)
        file = c_void_p()
        for node in cursor.children(clang.getTranslationUnitCursor(self._handle)):
            clang.getExpansionLocation(clang.getCursorLocation(node), byref(file), None, None, None)
            found[file.value or 0].append(node)
        # A file that was reached by several names has a handle for each.
        real: dict[str, list[Cursor]] = defaultdict(list)
        for handle in filter(None, found):
            real[os.path.realpath(self.file_name(handle))] += found[handle]
        return {path: real[os.path.realpath(path)] for path in paths}

    def save(self, path: str) -> bool:
        return not _parsing.saveTranslationUnit(self._handle, os.fsencode(path), 0)


class Libclang:
    def __init__(self, library: str) -> None:
        self.library = ctypes.CDLL(library)
        bind_all(self.library)
        # Leaving out what precompiled headers declare keeps visits short.
        self._index = _parsing.createIndex(1, 0)

    def parse(
        self,
        main: str,
        arguments: Sequence[str],
        files: Mapping[str, bytes],
        *,
        keep_going: bool,
        precompile: bool = False,
        macros: bool = False,
    ) -> Parsed:
        options = (_INCOMPLETE | _FOR_SERIALIZATION) * precompile | _KEEP_GOING * keep_going
        options |= _RECORD_MACROS * macros
        unit = c_void_p()
        inputs = _inputs(main, arguments, files)
        status = _parsing.parseTranslationUnit2(self._index, *inputs, options, byref(unit))
        return self._parsed(unit, status)

    def parse_pausing(
        self,
        main: str,
        arguments: Sequence[str],
        files: Mapping[str, bytes],
        at_first_include: Callable[[], None],
    ) -> Parsed:
        """Parses, calling back on this thread when the first `#include` line is reached.

        It stops at a fatal error: this entry point of libclang cannot keep going.
        """
        pending = [at_first_include]

        def on_include(_client: int, _info: int) -> None:
            if pending:
                pending.pop()()

        callbacks = _IndexerCallbacks(on_include=_OnInclude(on_include))
        unit = c_void_p()
        status = _parsing.indexSourceFile(
            _parsing.IndexAction_create(self._index),
            None,
            byref(callbacks),
            ctypes.sizeof(callbacks),
            _INDEX_INSTANTIATIONS,
            *_inputs(main, arguments, files),
            byref(unit),
            0,
            _StackPadding(),
        )
        return self._parsed(unit, status)

    def _parsed(self, unit: c_void_p, status: int) -> Parsed:
        if status or not unit:
            raise ParseError(f"libclang refused the command line (error code {status})")
        return Parsed(unit)


def _inputs(main: str, arguments: Sequence[str], files: Mapping[str, bytes]) -> tuple[Any, ...]:
    words = (c_char_p * len(arguments))(*map(os.fsencode, arguments))
    unsaved = [_UnsavedFile(os.fsencode(path), text, len(text)) for path, text in files.items()]
    return os.fsencode(main), words, len(words), (_UnsavedFile * len(files))(*unsaved), len(files)
