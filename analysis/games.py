"""Analyses every move of a record on the workers, and annotates the record."""

from collections.abc import Callable, Iterable, Iterator

from ..base.errors import InputError
from ..games.game import AnyGame
from ..games.registry import split_spec
from ..parallel.jobs import Workers
from ..records.record import Record
from ..search.limits import Limits
from ..search.player import Player
from ..search.policy import PolicyMover
from .display import score_text
from .moves import MATE_VALUE, MoveAnalyser, MoveAnalysis, as_number

PV_LENGTH = 5  # in a comment or a table


class GameAnalyser:
    def __init__(
        self, game: AnyGame, options: dict[str, str], limits: Limits, notify: Callable[[str], None]
    ) -> None:
        """Checks the options, and compiles the search once for all workers."""
        source = split_spec(options.get("Game", game.name))[0]  # for a plug-in, its file
        options = {"Seed": "1"} | options | {"Game": f"{source}:{split_spec(game.spec)[1]}"}
        player = Player(options, notify)
        if isinstance(player.search, PolicyMover):
            raise InputError(f"{options['Evaluator']} picks moves, and gives no scores to compare")
        player.prepare()
        self._move_analyser = MoveAnalyser(options, limits)

    def analyse(self, record: Record, workers: Workers) -> Iterator[MoveAnalysis]:
        fen, moves = record.fen, record.moves
        jobs = ((fen, moves[:ply]) for ply in range(1, len(moves) + 1))
        return workers.map(MoveAnalyser.analyse, self._move_analyser, jobs, ordered=True)


def loss_text(row: MoveAnalysis) -> str:
    if not row.loss:
        return ""
    if as_number(row.best_score) == MATE_VALUE:
        return "a win"
    return "the game" if as_number(row.played_score) == -MATE_VALUE else f"{row.loss / 100:.2f}"


def annotated(record: Record, rows: Iterable[MoveAnalysis]) -> Record:
    """A copy with a comment on each move, after the record's own comment."""
    comments = dict(record.comments)
    for row in rows:
        note = score_text(row.played_score)
        if row.loss:
            mark = f"{row.mark}, " if row.mark else ""
            note += f"; {mark}loses {loss_text(row)}; best {' '.join(row.pv[:PV_LENGTH])}"
        comments[row.ply] = f"{comments.get(row.ply, '')} {note}".strip()
    copy = record.copy()
    copy.comments = comments
    return copy
