"""Checks the imports of a vendor's built plugin against the exports of a release."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from headerlint.catalog.rules import get_rule
from headerlint.checks.link import abi, undefined
from headerlint.checks.link.exports import is_abi_twin
from headerlint.checks.link.gaps import EXPORT_REMOVED
from headerlint.checks.link.libraries import Library
from headerlint.checks.link.loading import Loader, Supply
from headerlint.checks.link.undefined import CLibrary, Unmet, group_imports, holds, is_runtime
from headerlint.checks.link.wording import quoted_names
from headerlint.context.target_context import TargetContext
from headerlint.model.binaries import Format, Import
from headerlint.model.mangling import Signature, signature
from headerlint.model.report import Finding, Place, Related


def plugin_findings(
    plugin: Library,
    release: Sequence[Library],
    loader: Loader,
    context: TargetContext,
    c_library: CLibrary,
) -> Iterator[Finding]:
    """`loader` knows the release's libraries and the vendor's own."""
    needs = loader.closure(plugin).needs[plugin]
    unmet = [i for i in plugin.binary.imports if not _is_met(i, plugin, release, loader)]
    platform = c_library({wanted.symbol for wanted in unmet})
    has_sdk = any(
        r.source in (Supply.ABSENT, Supply.ASSUMED) for _, r in loader.closure(plugin).outside
    )
    namespaces = {scope.partition("::")[0] for library in release for scope in library.scopes}
    removed, other_abi = [], []
    for wanted in unmet:
        name = signature(wanted.symbol)
        if wanted.symbol in platform:
            continue
        namesakes = (symbol for lib in release for symbol in lib.by_key.get(name.key, ()))
        if any(is_abi_twin(export, wanted.symbol, name) for export in namesakes):
            other_abi.append(name)
        elif wanted.library in needs or _is_releases(name, release, context):
            removed.append(Unmet(plugin, wanted, rule=EXPORT_REMOVED))
        elif name.owner and name.owner.partition("::")[0] in namespaces:
            remark = "One of the plugin's own libraries, which were not given, may hold it."
            removed.append(Unmet(plugin, wanted, remark if has_sdk else "", EXPORT_REMOVED))
    if other_abi:
        yield _abi_finding(plugin, other_abi)
    for family, items in group_imports(removed, release):
        yield _finding(family, items, release, context)
    told = {item.wanted for item in removed}
    rest = [
        item
        for item in undefined.unmet_imports(loader, plugin, c_library)
        if item.wanted in unmet and item.wanted not in told and item.signature not in other_abi
    ]
    for finding in undefined.findings_for(rest, loader):
        yield replace(finding, used_at=(Place(plugin.path, 0),))


def _is_met(wanted: Import, plugin: Library, release: Sequence[Library], loader: Loader) -> bool:
    closure = loader.closure(plugin)
    named = closure.needs[plugin].get(wanted.library)
    if named and (named.library not in release or plugin.binary.format is not Format.ELF):
        return named.library not in release or undefined.is_met(plugin, wanted, closure)
    # The host has loaded its libraries before any plugin, whichever of them the plugin names.
    return is_runtime(wanted.symbol) or any(holds(lib, wanted) for lib in loader.libraries)


def _is_releases(name: Signature, release: Sequence[Library], context: TargetContext) -> bool:
    """Whether the name would be the release's, and not that of the vendor's SDK."""
    if name.owner:
        return any(library.scopes[name.owner] for library in release)
    if any(declared.scope == () for declared in context.names.declarations(name.leaf)):
        return True
    prefix = re.match(r"[A-Za-z0-9]+_", name.leaf)
    exports = (symbol for library in release for symbol in library.binary.exports)
    return prefix is not None and any(symbol.startswith(prefix[0]) for symbol in exports)


def _finding(
    family: str, items: Sequence[Unmet], release: Sequence[Library], context: TargetContext
) -> Finding:
    plugin, name = items[0].library, items[0].signature
    members = tuple(dict.fromkeys(str(item.signature) for item in items))
    twins = sorted({str(signature(t)) for lib in release for t in lib.by_key.get(name.key, ())})
    hiding = next((lib for lib in release if items[0].wanted.symbol in lib.locals), None)
    advice = "Stop using it, or ask for it to be exported again."
    if hiding:
        detail = f": `{hiding.name}` keeps `{name.title}` hidden"
    elif twins:
        detail, advice = (
            f": it has {quoted_names(twins, 1)}",
            "Rebuild the plugin against this release.",
        )
    else:
        detail, advice = "", "Rebuild the plugin against this release, without what it has dropped."
    what = f"{len(members)} symbols of `{family}`" if family else f"`{members[0]}`"
    declared = [d for d in context.names.declarations(name.leaf) if d.qualified == name.name]
    return Finding(
        rule=EXPORT_REMOVED,
        severity=items[0].severity,
        path=plugin.path,
        subject=family or name.title,
        message=f"`{plugin.name}` imports {what}, which the release does not export{detail}",
        help=advice,
        members=members,
        related=tuple(Related(d.path, d.line, "declared here") for d in declared[:1]),
        used_at=(Place(plugin.path, 0),),
        remarks=tuple(filter(None, [items[0].remark])),
    )


def _abi_finding(plugin: Library, names: Sequence[Signature]) -> Finding:
    new = any("cxx11" in wanted.symbol for wanted in plugin.binary.imports)
    return Finding(
        rule=abi.RULE,
        severity=get_rule(abi.RULE).severity,
        path=plugin.path,
        subject=abi.MACRO,
        message=(
            f"`{plugin.name}` is built with `{abi.MACRO}={int(new)}`, "
            f"and the release with `{abi.MACRO}={int(not new)}`"
        ),
        help=f"Rebuild the plugin with `-D{abi.MACRO}={int(not new)}`.",
        members=tuple(sorted(set(map(str, names)))),
        used_at=(Place(plugin.path, 0),),
    )
