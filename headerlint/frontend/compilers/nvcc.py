"""Hands options to nvcc's host compiler through files.

nvcc pastes its arguments into shell commands, so a macro or a folder's name from a checked package
would be run. It is given only the name of a response file, which the host compiler reads itself.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path

_PREPROCESSOR_OPTION = re.compile(r"(-D|-U|-include$)(.*)", re.DOTALL)


def through_files(options: Sequence[str], scratch: Path) -> list[str]:
    """Writes GCC's options to files in `scratch`, and returns the arguments that tell nvcc so."""
    preamble, response = scratch / "preamble.h", scratch / "options"
    kept, macros, includes = ["-include", str(preamble)], [], []
    rest = iter(options)
    for word in rest:
        if found := _PREPROCESSOR_OPTION.fullmatch(word):
            # A compiler reads a definition only up to its first line break.
            value = re.split(r"[\r\n]", found[2] or next(rest, ""))[0]
            name, equals, body = value.partition("=")
            if found[1] == "-D":
                macros.append(f"#define {name} {body if equals else 1}")
            elif found[1] == "-U":
                macros.append(f"#undef {name}")
            else:
                path = os.path.abspath(value) if os.path.isfile(value) else value
                includes.append(f'#include "{path}"')
        else:
            kept.append(word)
    # nvcc's last step compiles code that is preprocessed already, and defines no `__NVCC__`.
    runtime = "#ifdef __CUDACC__\n#include <cuda_runtime.h>\n#endif"
    lines = ["#ifdef __NVCC__", *macros, runtime, *includes, "#endif\n"]
    # The blank lines keep a backslash at the end of a value from joining two directives.
    preamble.write_bytes(os.fsencode("\n\n".join(lines)))
    response.write_bytes(os.fsencode("\n".join(map(_quoted, kept))))
    return ["-Xcompiler", f'\\"@{response}\\"']


def _quoted(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"'
