"""Tells a run that checked next to nothing from one that found nothing."""

from collections.abc import Collection, Sequence

from headerlint.context.run import Run
from headerlint.model.report import HeaderRow, Notice, Status
from headerlint.model.wording import count

_LEAST_SHARE = 0.1


def shortfall(run: Run, rows: Sequence[HeaderRow], rejected: Collection[str]) -> list[Notice]:
    """Makes the run incomplete if no header is public, or hardly any public one was compiled.

    A partial or quick run is asked only about some. One that is incomplete has said why.
    `rejected` are the files in which a real compiler found an error.
    """
    if run.partial or run.quick or any(row.status is Status.UNCHECKED for row in rows):
        return []
    context = run.context
    public = set(filter(context.surface.is_public, run.headers))
    if not public:
        first = run.headers[0]
        message = (
            f"No header seems to be public, so no fault would count (`{first}`: "
            f"{context.surface.reason(first)}). List the headers for users under `public`."
        )
        message += " Or pass --configure." if run.target.unconfigured else ""
        return [Notice(message=message, incomplete=True)]

    def is_answered(row: HeaderRow) -> bool:
        if row.status is Status.BACKEND:
            return context.is_config_named
        return row.checked or row.status is Status.FAILED or row.path in rejected

    answered = public & {row.path for row in rows if is_answered(row)}
    if len(answered) >= _LEAST_SHARE * len(public):
        return []
    example = next(row for row in rows if row.path in public - answered)
    message = (
        f"Only {len(answered):,} of {count(len(public), 'public header')} could be compiled in "
        f"full (`{example.path}`: {example.reason}). Give the `--config`, `--std` or `-D` that "
        "its users have."
    )
    return [Notice(message=message, incomplete=True)]
