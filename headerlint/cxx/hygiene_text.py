from headerlint.cxx.directives import opening_guard
from headerlint.cxx.lexer import content
from headerlint.cxx.macro_uses import mentions, references

__all__ = ["content", "mentions", "opening_guard", "references"]
