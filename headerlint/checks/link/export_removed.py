"""export-removed: a symbol that is still declared, and that only the old release exports."""

from collections.abc import Iterator

from headerlint.checks.api.context import ReleasesContext
from headerlint.checks.link import abi
from headerlint.checks.link.context import DeclarationsContext, LinkContext, open_link
from headerlint.checks.link.exports import State
from headerlint.checks.registry import checks
from headerlint.model.facts import Extract, Facts
from headerlint.model.report import Finding

RULE = "export-removed"


@checks(ReleasesContext, RULE, extract=Extract.SYMBOLS)
def check(context: ReleasesContext) -> Iterator[Finding]:
    old, new = context.old.run, context.new.run
    if not context.settings.link:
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
) -> list[Finding]:
    """The exports that a change of the string ABI removes are one abi-mismatch."""
    is_reported = any(f.rule == abi.RULE for f in context.new.release.report.findings)
    if is_reported or abi.RULE not in after.run.rules:
        return []
    old, new = (link.libraries_for(facts.setup) for link in (before, after))
    return list(filter(None, [abi.flipped_abi(old, new, facts.setup.name)]))


def _removed(before: LinkContext, after: LinkContext, facts: Facts) -> list[Finding]:
    declarations = DeclarationsContext(after, facts)
    judge, had = declarations.judge, before.exports(facts.setup, facts.outcomes)
    gaps = [
        judge.gap(RULE, header, declaration)
        for header, declaration in judge.unlinked()
        if had.links(declaration)
    ]
    gaps = [gap for gap in gaps if gap.absence.state is not State.OTHER_ABI]
    return declarations.findings_for(declarations.confirmed(gaps))
