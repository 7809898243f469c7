"""Maps cursors to their positions and their source text."""

from collections.abc import Callable
from ctypes import byref, c_size_t, c_uint, c_void_p, string_at

from headerlint.frontend.bindings import Location, take
from headerlint.frontend.cursor import Cursor, clang

_IN_MACRO = 1 << 31


class SourceManager:
    """Serves one translation unit. Inside a macro, a position is where the macro was used."""

    def __init__(self, name_of: Callable[[str], str]) -> None:
        """Names files by `name_of`, which turns a path into a name as `model.facts` describes."""
        self._name_of = name_of
        self._names: dict[int | None, str] = {None: "<built-in>"}
        self._buffers: dict[int | None, tuple[int, int]] = {None: (0, 0)}
        self._file, self._line, self._column, self._offset = c_void_p(), *map(c_uint, (0, 0, 0))
        self._results = tuple(map(byref, (self._file, self._line, self._column, self._offset)))

    def path(self, node: Cursor) -> str:
        clang.getExpansionLocation(clang.getCursorLocation(node), self._results[0], *[None] * 3)
        return self._name()

    def position(self, node: Cursor) -> tuple[str, int, int]:
        """The path, line and column of the node; for a declaration, those of its name."""
        self._locate(clang.getCursorLocation(node))
        return self._name(), self._line.value, self._column.value

    def start(self, node: Cursor) -> tuple[str, int, int]:
        """The path, line and column of the node's first token."""
        self._locate(_start(node))
        return self._name(), self._line.value, self._column.value

    def text_at(self, node: Cursor, before: int, after: int) -> bytes:
        """The source around the start of a node."""
        file, offset = self._locate(_start(node))
        return self._text(node, file, offset - before, offset + after)

    def text_before_name(self, node: Cursor) -> bytes:
        """A declaration's source up to its name; empty if one macro writes both."""
        file, start = self._locate(_start(node))
        name_file, name = self._locate(clang.getCursorLocation(node))
        return self._text(node, file, start, name) if file == name_file and start < name else b""

    def macro_text_before(self, node: Cursor, length: int) -> bytes:
        """For a node that a macro wrote, the text before it in the macro's definition."""
        extent = clang.getCursorExtent(node)
        if not extent.begin & _IN_MACRO:
            return b""
        clang.getSpellingLocation(clang.getRangeStart(extent), *self._results)
        file, offset = self._file.value, self._offset.value
        return self._text(node, file, offset - length, offset)

    def _locate(self, location: Location) -> tuple[int | None, int]:
        """Returns the file and offset, and leaves the line and column in this object."""
        clang.getExpansionLocation(location, *self._results)
        return self._file.value, self._offset.value

    def _text(self, node: Cursor, file: int | None, start: int, end: int) -> bytes:
        if file not in self._buffers:
            size = c_size_t()
            # To find a file, libclang goes through every macro expansion of the unit.
            data = clang.getFileContents(node.unit, file, byref(size))
            self._buffers[file] = data or 0, size.value
        data, length = self._buffers[file]
        start, end = max(start, 0), min(end, length)
        return string_at(data + start, end - start) if start < end else b""

    def _name(self) -> str:
        file = self._file.value
        if file not in self._names:
            self._names[file] = self._name_of(take(clang.getFileName(file)))
        return self._names[file]


def _start(node: Cursor) -> Location:
    location: Location = clang.getRangeStart(clang.getCursorExtent(node))
    return location
