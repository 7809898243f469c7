"""libclang's structures, and ctypes bindings for its functions.

`clang.cindex` is not used: it lacks several functions, decodes strings as strict UTF-8, which paths
need not be, and wraps each result in checks that cost several times the call.
"""

from collections.abc import Mapping
from ctypes import CDLL, CFUNCTYPE, PYFUNCTYPE, Structure, c_char_p, c_int, c_uint, c_void_p
from typing import TYPE_CHECKING, Any, Final

Signatures = Mapping[str, tuple[Any, ...]]
"""By a function's name without `clang_`: the type of its result, then those of its parameters."""


class String(Structure):
    _fields_ = (("data", c_void_p), ("flags", c_uint))


class Location(Structure):
    _fields_ = (("first", c_void_p), ("second", c_void_p), ("raw", c_uint))


class Range(Structure):
    _fields_ = (("first", c_void_p), ("second", c_void_p), ("begin", c_uint), ("end", c_uint))


class Type(Structure):
    _fields_ = (("kind", c_int), ("first", c_void_p), ("second", c_void_p))


_TABLES: Final[list["Functions"]] = []


class Functions:
    """A table of libclang's functions, which are its attributes once `bind_all` has run.

    A call holds the GIL, which is quicker. A parse calls back from another thread, and would
    deadlock, so the functions that parse need `unlocked`.
    """

    def __init__(self, signatures: Signatures, *, unlocked: bool = False) -> None:
        self._signatures = signatures
        self._prototype = CFUNCTYPE if unlocked else PYFUNCTYPE
        _TABLES.append(self)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


def bind_all(library: CDLL) -> None:
    """Binds every table to a loaded libclang."""
    for table in _TABLES:
        for name, signature in table._signatures.items():
            setattr(table, name, table._prototype(*signature)((f"clang_{name}", library)))


_strings: Final = Functions({"getCString": (c_char_p, String), "disposeString": (None, String)})


def peek(string: String, errors: str = "surrogateescape") -> str:
    """The text of a string. By default bytes that are not UTF-8 survive, as in a path."""
    data: bytes = _strings.getCString(string) or b""
    return data.decode(errors=errors)


def take(string: String, errors: str = "surrogateescape") -> str:
    """The text of a string, which is freed."""
    text = peek(string, errors)
    _strings.disposeString(string)
    return text
