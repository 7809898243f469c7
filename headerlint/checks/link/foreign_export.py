"""foreign-export: a shared library exports a project that was linked into it.

A library's own internals are undeclared too, and clash with nothing. So a family of symbols counts
only with a sign that it is a project: a known name, a version function, or a large namespace.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from headerlint.catalog.hygiene import bundled_projects
from headerlint.catalog.rules import get_rule
from headerlint.checks.link.context import LinkContext
from headerlint.checks.link.libraries import Library, is_instance, preferred
from headerlint.checks.link.packages import link_name
from headerlint.checks.link.wording import quoted_names
from headerlint.checks.registry import checks
from headerlint.cxx.name_index import NameIndex
from headerlint.model.binaries import Format, Role
from headerlint.model.report import Finding, Related
from headerlint.model.wording import count

RULE = "foreign-export"
_FAMILY = re.compile(r"[A-Za-z]\w*::|[A-Za-z][A-Za-z0-9]{2,}_")
_VERSION = re.compile(r"(?:get_?|lib_?)?version(?:_?(?:string|number))?", re.IGNORECASE)
_VERBS = ("get_", "set_", "print_", "check_", "show_", "parse_", "read_")
_WORD = re.compile(r"[a-z][a-z0-9]{2,}")
_LARGE_NAMESPACE = 50
_NAMES_LOOKED_UP = 20
_EXAMPLES = 5

_Families = Mapping[str, list[str]]
"""Qualified names, by their project, namespace (`pebble::`) or prefix (`pebble_`)."""


@checks(LinkContext, RULE)
def check(context: LinkContext) -> Iterator[Finding]:
    index = context.run.context.names
    libraries = [each for each in preferred(context.shipped.libraries) if _can_interpose(each)]
    own = _words([*(link_name(each.name) for each in libraries), *_top_folders(context)])
    found: dict[str, dict[Library, list[str]]] = defaultdict(dict)
    for library in libraries:
        for family, names in _families(library).items():
            is_foreign = _is_project(family, names, library, own)
            if is_foreign and not _is_declared(family, names, index):
                found[family][library] = names
    return (_finding(family, exporters) for family, exporters in sorted(found.items()))


def _can_interpose(library: Library) -> bool:
    """Only ELF looks a name up in all libraries, and users link no extension or bundled copy."""
    is_shared = (library.binary.format, library.binary.role) == (Format.ELF, Role.SHARED)
    return is_shared and not library.is_module and not library.is_bundled


def _top_folders(context: LinkContext) -> set[str]:
    library = context.run.context
    spellings = map(library.names.spelling, library.target.headers)
    return {spelling.partition("/")[0] for spelling in spellings if "/" in spelling}


def _words(names: Sequence[str]) -> set[str]:
    return {word for name in names for word in _WORD.findall(name.lower())}


def _families(library: Library) -> _Families:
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
    """A symbol does not tell a namespace from a class, but only a class has a constructor."""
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


def _finding(family: str, exporters: Mapping[Library, list[str]]) -> Finding:
    first, *others = exporters
    names = exporters[first]
    examples = sorted(set(names), key=lambda name: (len(name), name))[:_EXAMPLES]
    is_known = family in bundled_projects().projects
    subject = family if is_known else f"{family}*"
    return Finding(
        rule=RULE,
        severity=get_rule(RULE).severity,
        path=first.path,
        subject=subject,
        message=f"{quoted_names([first.name])} exports {count(len(names), 'symbol')} of "
        f"{subject if is_known else f'`{subject}`'}, such as `{examples[0]}`, "
        "which no shipped header declares",
        help="Hide them with `-Wl,--exclude-libs,ALL` or a version script: "
        "they can take the place of a user's own copy.",
        grouped=True,
        members=tuple(examples),
        related=tuple(Related(library.path, 0, "exports them too") for library in others),
    )
