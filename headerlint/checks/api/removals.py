"""The headers that a release no longer ships."""

from headerlint.checks.api.moved import Move, Moves
from headerlint.context.release import Release
from headerlint.model.report import Status


def find_removed(old: Release, new: Release) -> dict[str, Move | None]:
    """The selected headers that are gone, each with where it probably went."""
    moves = Moves(new.shipped, old.shipped, new.read, old.read)
    selected = {row.path for row in old.report.headers if row.status is not Status.EXCLUDED}
    return {path: moves.find(path) for path in sorted(selected - new.shipped) if new.covers(path)}
