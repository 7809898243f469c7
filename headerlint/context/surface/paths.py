"""What the names in a header's path say about it."""

import re
from functools import cache

from headerlint.context.surface.vocabulary import vocabulary

_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+[a-z]*")


@cache
def words(name: str) -> tuple[str, ...]:
    """`GpuIndex_p` gives `gpu`, `index` and `p`."""
    return tuple(word.lower() for word in _WORD.findall(name))


def stem(path: str) -> str:
    """A file's name without its last suffix."""
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] or name


def folders(path: str) -> list[str]:
    return path.split("/")[:-1]


def path_words(path: str) -> frozenset[str]:
    return frozenset(word for name in (*folders(path), stem(path)) for word in words(name))


@cache
def vendored_folder(folder: str) -> str | None:
    """The name in a folder's path that marks copies of other projects."""
    known = vocabulary().vendored_folders
    return next((name for name in folder.split("/") if "".join(words(name)) in known), None)


def internal_sign(path: str) -> str | None:
    known = vocabulary()
    for folder in folders(path):
        if folder.startswith("_") or known.internal_folders.intersection(words(folder)[-1:]):
            return f"it lies under `{folder}/`"
    name = stem(path)
    if name.startswith("_") or known.internal_files.intersection(words(name)[1:][-1:]):
        return "its name marks it as internal"
    return None


def test_sign(path: str) -> str | None:
    found = vocabulary().test_words & path_words(path)
    return f"its path holds the word `{min(found)}`" if found else None
