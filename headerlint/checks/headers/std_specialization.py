"""std-specialization: a specialization of a standard template that the standard reserves."""

import re
from collections import defaultdict
from collections.abc import Iterator

from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.headers.declarations import hygiene_by_header
from headerlint.checks.registry import checks
from headerlint.model.facts import Extract, is_outside
from headerlint.model.hygiene import Site
from headerlint.model.report import Finding, Related

RULE = "std-specialization"

# The traits of [meta.rqmts], the `_v` variables of [namespace.std], and the class templates whose
# own clauses forbid it. The exceptions are traits by name only, and are meant to be specialized.
_RESERVED = re.compile(
    r"std::(?!is_(?:error_code_enum|error_condition_enum|placeholder|bind_expression)$)"
    r"(?:is_\w+|(?:add|remove)_\w+|make_(?:un)?signed|aligned_(?:storage|union)|alignment_of"
    r"|has_(?:virtual_destructor|unique_object_representations)|rank|extent|decay|enable_if"
    r"|conditional|underlying_type|invoke_result|result_of|common_reference|type_identity"
    r"|integral_constant|conjunction|disjunction|negation|unwrap_ref\w+|\w+_v"
    r"|initializer_list|tuple|variant|allocator_traits|coroutine_handle|basic_format_arg"
    r"|compare_three_way_result)"
)


@checks(ConfigContext, RULE, extract=Extract.HYGIENE)
def check(context: ConfigContext) -> Iterator[Finding]:
    by_file: defaultdict[str, dict[Site, set[str]]] = defaultdict(dict)
    for _, _, hygiene in hygiene_by_header(context):
        for each in hygiene.specializations:
            if _RESERVED.fullmatch(each.template) and not is_outside(each.site.path):
                by_file[each.site.path].setdefault(each.site, set()).add(each.template)
    # One trait of the library's own replaces them all, so a header has one finding.
    for path, sites in by_file.items():
        first, *others = sorted(sites)
        subject, templates = min(sites[first]), sorted(set().union(*sites.values()))
        yield context.scope.finding(
            RULE,
            path,
            first.line,
            subject=subject,
            message=f"specializes `{subject}`, which the standard reserves",
            help="Specialize a template of the library's own, which falls back on the standard's.",
            members=tuple(templates) if len(templates) > 1 else (),
            related=tuple(Related(path, site.line, f"`{min(sites[site])}`") for site in others),
        )
