"""Writes text from checked files as Markdown in which it stays text."""

import html
import re

from headerlint.output.escape import visible
from headerlint.output.wording import split_code

_MARKUP = re.compile(r"[\\`*_\[\]|~$#!]")
# What GitHub would make a link, a mention or an emoji of reads best as code anyway.
_CODE_LIKE = re.compile(r"(?<!\S)(\S*(?:[@/]|www\.|:\w)\S*?)(?=[,:;.]?(?:\s|$))")


def as_prose(text: str) -> str:
    result = ""
    for piece, is_code in split_code(visible(text)):
        for index, part in enumerate(["", piece] if is_code else _CODE_LIKE.split(piece)):
            result += as_code(part, result.endswith("`")) if index % 2 else _escape(part)
    return result


def as_code(text: str, after_backtick: bool = False) -> str:
    """Inline code: backticks where they are safe in any renderer and in a table, else `<code>`."""
    text = visible(text)
    if after_backtick or not text or text != text.strip() or re.search(r"[`<>|]", text):
        return f"<code>{_escape(text)}</code>"
    return f"`{text}`"


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", as_text(text))


def as_text(text: str) -> str:
    return html.escape(visible(text), quote=False)
