"""foreign-export: a shared library exports a project that was linked into it.

A library's own internals are undeclared too, and clash with nothing. So a family of symbols counts
only with a sign that it is a project: a known name, a version function, or a large namespace.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from headerlint.catalog.hygiene import bundled_projects
from headerlint.checks.evidence import Evidence, Group
from headerlint.checks.link.context import LinkContext
from headerlint.checks.link.libraries import Library, is_instance, link_name, preferred
from headerlint.checks.registry import checks
from headerlint.cxx.name_index import NameIndex
from headerlint.model.binaries import Format, Role
from headerlint.model.report import Description, Related
from headerlint.model.wording import count

RULE = "foreign-export"
_FAMILY = re.compile(r"[A-Za-z]\w*::|[A-Za-z][A-Za-z0-9]{2,}_")
_VERSION = re.compile(r"(?:get_?|lib_?)?version(?:_?(?:string|number))?", re.IGNORECASE)
_VERBS = ("get_", "set_", "print_", "check_", "show_", "parse_", "read_")
_WORD = re.compile(r"[a-z][a-z0-9]{2,}")
_LARGE_NAMESPACE = 50
_NAMES_LOOKED_UP = 20
_EXAMPLES = 5


@dataclass(frozen=True)
class ForeignExport(Evidence):
    library: Library
    family: str
    """A known project, a namespace (`pebble::`) or a prefix (`pebble_`)."""
    names: Sequence[str]
    rule = RULE

    def describe(self, group: Group[Self]) -> Description:
        examples = sorted(set(self.names), key=lambda name: (len(name), name))[:_EXAMPLES]
        is_known = self.family in bundled_projects().projects
        subject = self.family if is_known else f"{self.family}*"
        return Description(
            rule=RULE,
            path=self.library.path,
            subject=subject,
            message=f"`{self.library.name}` exports {count(len(self.names), 'symbol')} of "
            f"{subject if is_known else f'`{subject}`'}, such as `{examples[0]}`, "
            "which no shipped header declares",
            help="Hide them with `-Wl,--exclude-libs,ALL` or a version script: "
            "they can take the place of a user's own copy.",
            grouped=True,
            members=tuple(examples),
            related=tuple(
                Related(e.library.path, 0, "exports them too") for e in group.evidence[1:]
            ),
        )


@checks(LinkContext, RULE)
def check(context: LinkContext) -> Iterator[ForeignExport]:
    index = context.run.context.names
    libraries = [each for each in preferred(context.shipped.libraries) if _can_interpose(each)]
    own = _words([*(link_name(each.name) for each in libraries), *_top_folders(context)])
    for library in libraries:
        for family, names in _families(library).items():
            is_foreign = _is_project(family, names, library, own)
            if is_foreign and not _is_declared(family, names, index):
                yield ForeignExport(library, family, names)


def _can_interpose(library: Library) -> bool:
    """Whether users link it, and its names can replace theirs, as only those of ELF can."""
    is_shared = (library.binary.format, library.binary.role) == (Format.ELF, Role.SHARED)
    return is_shared and not library.is_module and not library.is_bundled


def _top_folders(context: LinkContext) -> set[str]:
    library = context.run.context
    spellings = map(library.names.spelling, library.target.headers)
    return {spelling.partition("/")[0] for spelling in spellings if "/" in spelling}


def _words(names: Sequence[str]) -> set[str]:
    return {word for name in names for word in _WORD.findall(name.lower())}


def _families(library: Library) -> Mapping[str, list[str]]:
    """The qualified names that a library exports, by their project, namespace or prefix."""
    families = defaultdict(list)
    for symbol, name in library.own_exports.items():
        prefix = _FAMILY.match(name)
        family = bundled_projects().owner(name) or (prefix and prefix[0])
        # A library may specialize another project's template for a type of its own.
        if family and not ("I" in symbol and is_instance(symbol)):
            families[family].append(name)
    return families


def _is_project(family: str, names: Sequence[str], library: Library, own: set[str]) -> bool:
    known = bundled_projects()
    if family in known.projects:
        return not known.is_library_of(family, link_name(library.name))
    # `acme_core::` is the library's own, and `onnx_acme::` has been renamed so as not to clash.
    if any(a.startswith(b) or b.startswith(a) for a in _words([family]) for b in own):
        return False
    if family not in _VERBS and any(_VERSION.fullmatch(name, len(family)) for name in names):
        return family.endswith("_") or _is_namespace(names)
    return family.endswith("::") and len(names) >= _LARGE_NAMESPACE and _is_namespace(names)


def _is_namespace(names: Sequence[str]) -> bool:
    """Whether the names' outermost scope has no constructor, which would make it a class."""
    scope = names[0].partition("::")[0]
    return not {f"{scope}::{scope}", f"{scope}::~{scope}"}.intersection(names)


def _is_declared(family: str, names: Sequence[str], index: NameIndex) -> bool:
    """Whether the headers offer the family. They may mention a few of its names in passing."""
    if family.endswith("::"):
        return bool(index.namespaces(family[:-2]) or index.declarations(family[:-2]))
    distinct = sorted(set(names))
    sample = distinct[:: max(1, len(distinct) // _NAMES_LOOKED_UP)]
    return any(
        declaration.scope[:1] == tuple(name.split("::")[:-1][:1])
        for name in sample
        for declaration in index.declarations(_declared_part(name))
    )


def _declared_part(name: str) -> str:
    """The class of a member, which starts with a capital, or else the name itself."""
    parts = name.split("::")
    return next((part for part in parts if part[:1].isupper()), parts[-1])
