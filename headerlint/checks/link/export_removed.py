"""export-removed: a symbol that is still declared, and that only the old release exports."""

from collections.abc import Iterator, Sequence

from headerlint.checks.api.context import ReleasesContext
from headerlint.checks.evidence import Evidence
from headerlint.checks.link import abi
from headerlint.checks.link.context import LinkContext, open_link
from headerlint.checks.link.declarations import DeclarationsContext
from headerlint.checks.link.exports import State
from headerlint.checks.link.gaps import EXPORT_REMOVED as RULE
from headerlint.checks.link.gaps import Gap
from headerlint.checks.registry import checks
from headerlint.context.choices import choose_rules
from headerlint.model.facts import Extract, Facts


@checks(ReleasesContext, RULE, abi.RULE, extract=Extract.SYMBOLS)
def check(context: ReleasesContext) -> Iterator[Evidence]:
    old, new = context.old.run, context.new.run
    context.skip(abi.RULE)  # The new release's own report says whether that rule ran.
    if not context.settings.link or RULE not in choose_rules(context.settings):
        context.skip(RULE)
    elif not (old and new):
        why = "it needs both releases, and not saved reports"
        context.skip(RULE, why if context.new.compared_symbols else None)
    elif not new.has_libraries:
        context.skip(RULE, "the new release has no libraries" if old.target.libraries else None)
    else:
        with open_link(old) as before, open_link(new) as after:
            context.notices += before.shipped.notices
            for facts in new.facts.values():
                if not after.libraries_for(facts.setup):
                    continue  # The new release's own report has said so.
                if before.libraries_for(facts.setup):
                    yield from _removed(before, after, facts)
                    yield from _flipped(context, before, after, facts)
                else:
                    where = f"under '{facts.setup.name}': the old release has no libraries for it"
                    context.notify(f"{RULE} did not run {where}.")


def _flipped(
    context: ReleasesContext, before: LinkContext, after: LinkContext, facts: Facts
) -> Sequence[Evidence]:
    """The change of the string ABI, unless the new release's own report has it."""
    is_reported = any(f.rule == abi.RULE for f in context.new.release.report.findings)
    if is_reported or abi.RULE not in after.run.rules:
        return []
    old, new = (link.libraries_for(facts.setup) for link in (before, after))
    return abi.flipped_abi(old, new, facts.setup.name)


def _removed(before: LinkContext, after: LinkContext, facts: Facts) -> list[Gap]:
    context = DeclarationsContext(after, facts.setup, facts.outcomes)
    had = before.exports(facts.setup, facts.outcomes)
    gaps = [
        context.gap(RULE, header, each) for header, each in context.unlinked() if had.links(each)
    ]
    return context.confirmed([gap for gap in gaps if gap.absence.state is not State.OTHER_ABI])
