"""Tells, of a declaration that does not link, whether the library meant to define it."""

import re
from functools import cached_property

from headerlint.checks.link.exports import Exports, is_copy
from headerlint.context.target_context import TargetContext
from headerlint.cxx.definers import possible_definers
from headerlint.cxx.export_macros import ExportMacros
from headerlint.model.mangling import Signature
from headerlint.model.names import NameKind
from headerlint.model.symbols import Declaration, Kind, Mark

_POINTED_AT = re.compile(r"([\w:]+)(?: const)? ?[*&]")
_INTERNAL_SCOPE = re.compile(
    r"(?:^|::)(?:_\w*|(?i:details?|internal|priv|private|impl|aux)_*)(?:::|$)"
)
_SEEMS_INTERNAL_SCOPE = re.compile(r"(?i:detail|internal|priv)|(?:^|::)(?:impl|aux)")


class Intent:
    def __init__(self, exports: Exports, marks: ExportMacros, context: TargetContext) -> None:
        self._exports = exports
        self._marks = marks
        self._context = context

    def is_promised(self, declaration: Declaration, *, compiles: bool, is_whole: bool) -> bool:
        """Whether users may expect it to link. `is_whole` says that every header was compiled.

        Only what the library states makes it no promise. A guess is left to an excuse.
        """
        if declaration.inline:
            is_offered = compiles and not self._has_body_somewhere(declaration)
        else:
            is_marked = self._marks.is_for_export(declaration)
            is_offered = is_marked or self._is_unmarked_api(declaration, is_whole=is_whole)
        return is_offered and not self._forbids_copies(declaration)

    def _forbids_copies(self, declaration: Declaration) -> bool:
        """Whether it is C++98's way to forbid copies."""
        name = self._exports.signature(declaration)
        is_special = name.leaf in ("operator=", name.scope.rpartition("::")[2])
        if declaration.kind is not Kind.MEMBER or not (is_special and is_copy(name)):
            return False
        return declaration.protected or bool(self._marks.written_by(declaration, name.leaf)[0])

    def is_tag(self, declaration: Declaration) -> bool:
        """Whether it seems to be a tag that a macro puts in each class, and nothing calls."""
        if declaration.kind is not Kind.MEMBER:
            return False
        name = self._exports.signature(declaration)
        macro, arguments = self._marks.written_by(declaration, name.leaf)
        # Were it meant to be defined, some class would have it; one class alone proves nothing.
        return (
            bool(macro)
            and name.parameters is not None
            and name.leaf.isidentifier()
            and name.leaf not in self._exported_leaves
            and not any(word.lower() in name.leaf.lower() for word in arguments)
            and self._marks.uses(macro) > 1
        )

    def unobtainable(self, name: Signature) -> str | None:
        """A class among the parameters that users can neither make nor, it seems, be given."""
        top, names = name.scope.partition("::")[0], self._context.names
        for found in _POINTED_AT.finditer(str(name).partition("(")[2]):
            scope, _, leaf = found[1].rpartition("::")
            is_ours = not scope or scope.partition("::")[0] == top
            if not is_ours or any(d.kind is not NameKind.FORWARD for d in names.declarations(leaf)):
                continue
            code = (" ".join(names.code(path)) for path in names.mentioning(leaf))
            is_declared = any(re.search(rf"\b(?:struct|class)\s+{leaf}\b", each) for each in code)
            if is_declared and not any(f"{len(leaf)}{leaf}" in each for each in self._linked):
                return found[1]
        return None

    @cached_property
    def _linked(self) -> list[str]:
        return [each.symbol for each in self._exports.declarations if self._exports.links(each)]

    @cached_property
    def _exported_leaves(self) -> set[str]:
        return {key.rpartition("::")[2] for lib in self._exports.libraries for key in lib.by_key}

    def _has_body_somewhere(self, declaration: Declaration) -> bool:
        """Whether a fragment, or a branch of another config, may define an inline function."""
        missing = [(declaration, self._exports.signature(declaration))]
        return bool(
            possible_definers(missing, self._context.names, set(self._context.target.files))
        )

    def is_switched_off(self, declaration: Declaration) -> bool:
        """Whether its macro exports in other builds only, as one for the library's own tests does.

        Such a macro expands to nothing although others work, and nothing that it marks links.
        """
        macro = self._marks.macro(declaration) if declaration.mark is Mark.NONE else ""
        return bool(macro) and self._has_working_marks and macro not in self.served_macros

    @cached_property
    def _has_working_marks(self) -> bool:
        return any(each.mark is Mark.EXPORT for each in self._exports.declarations)

    @cached_property
    def served_macros(self) -> set[str]:
        """The export macros that mark something which links."""
        linked = filter(self._exports.links, self._exports.declarations)
        return set(map(self._marks.macro, linked)) - {""}

    def _is_unmarked_api(self, declaration: Declaration, *, is_whole: bool) -> bool:
        """Whether an unmarked declaration is a promise, going by what else is unmarked."""
        surface, path = self._context.surface, declaration.path
        is_private = surface.is_surely_private(path) or surface.is_stated_internal(path)
        if declaration.mark is not Mark.NONE or is_private:
            return False
        if all(library.is_module for library in self._exports.libraries):
            return False
        if is_whole and self._marks_nothing:
            return True
        return (
            self.unmarked_share > 1 / 2
            and not _INTERNAL_SCOPE.search(self._exports.signature(declaration).scope)
            and any(
                self._is_unmarked(d) and self._exports.links(d)
                for d in self._exports.declared_in(declaration.path)
            )
        )

    def seems_internal(self, declaration: Declaration) -> bool:
        """Whether it is unmarked, and a word in the name of its header or scope sets it apart."""
        is_named = _SEEMS_INTERNAL_SCOPE.search(self._exports.signature(declaration).scope)
        is_public = self._context.surface.is_public(declaration.path)
        return self._is_unmarked(declaration) and (bool(is_named) or not is_public)

    def _is_unmarked(self, declaration: Declaration) -> bool:
        return (
            declaration.mark is Mark.NONE
            and not (declaration.private or declaration.inline)
            and not self._marks.is_for_export(declaration)
        )

    @cached_property
    def _marks_nothing(self) -> bool:
        everything = self._exports.declarations
        return all(each.mark is Mark.NONE for each in everything) and not any(
            map(self._marks.is_for_export, everything)
        )

    @cached_property
    def unmarked_share(self) -> float:
        """The share of the unmarked declarations that link."""
        links = [self._exports.links(d) for d in self._exports.declarations if self._is_unmarked(d)]
        return sum(links) / max(len(links), 1)
