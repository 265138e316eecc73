"""Two matchbox learners play each other. The winner adds a token for each move that it made."""

import random
import time
from collections.abc import Iterator, Mapping, Sequence

from ....base.errors import InputError
from ....evaluators.policies.matchbox import box_name
from ....evaluators.policies.matchbox_store import Store
from ....games.game import AnyGame, Position
from ....games.records.record import PLAYER_TAGS, Record
from ....games.rules import rules_of
from ....games.state import State

MAX_BOXES = 200_000  # for each learner; where there are more, few are ever used twice
_SECONDS_BETWEEN_COMMITS = 0.5

Boxes = dict[str, dict[str, int]]


class Learners:
    def __init__(self, game: AnyGame, boxes: Sequence[Boxes] | None = None) -> None:
        self.boxes = boxes or ({}, {})
        self._used: dict[tuple[int, str], None] = {}  # an ordered set of learner and box
        self._start = State.start(game)
        self._names: dict[Position, tuple[str, dict[int, str]]] = {}  # of a box and its moves

    def play(self, rng: random.Random) -> tuple[int, list[str]]:
        """One game. Returns the learner that a coin picked to start, and the moves."""
        starter, state = rng.randrange(2), self._start
        drawn: list[tuple[int, dict[str, int], str]] = []
        while state.result is None:
            learner = starter if state.side == self._start.side else 1 - starter
            box, texts = self._box(learner, state)
            move = rng.choices(state.legal_moves, [box[texts[m]] for m in state.legal_moves])[0]
            drawn.append((state.side, box, texts[move]))
            state = state.play(move)
        for side, box, text in drawn:
            if side == state.result.winner:
                box[text] += 1
        return starter, [text for _, _, text in drawn]

    def _box(self, learner: int, state: State) -> tuple[dict[str, int], Mapping[int, str]]:
        if state.position not in self._names:
            self._names[state.position] = box_name(state), {}
        name, texts = self._names[state.position]
        box = self.boxes[learner].setdefault(name, {})
        self._used[learner, name] = None
        for move in state.legal_moves:
            if move not in texts:
                texts[move] = state.move_text(move)
            box.setdefault(texts[move], 1)
        return box, texts

    def changes(self) -> Iterator[tuple[int, str, str, int]]:
        """The learner, box, move and count, for each box that was used since the last call."""
        used, self._used = self._used, {}
        for learner, name in used:
            for move, count in self.boxes[learner][name].items():
                yield learner, name, move, count


def train(store: Store, game: AnyGame, games: float, seconds: float, logs: bool) -> Iterator[int]:
    """Play until the store has `games`, or for `seconds`. Yields the count after each commit."""
    rules_of(game).call.compile(0)  # in the background: the games get faster once it is done
    learners = Learners(game, [store.boxes(0), store.boxes(1)])
    played, deadline = store.header.games, time.monotonic() + seconds
    while played < games and time.monotonic() < deadline:
        if len(learners.boxes[0]) > MAX_BOXES:
            raise InputError(
                f"{game.name} needs over {MAX_BOXES:,} boxes, too many to learn from; the store"
                " keeps the games so far. Try `anyply train regression`"
            )
        log, pause = [], min(time.monotonic() + _SECONDS_BETWEEN_COMMITS, deadline)
        while played < games and time.monotonic() < pause:
            played += 1
            # A seed for each game, so that a resumed training ends as an unbroken one does.
            starter, moves = learners.play(random.Random(store.header.seed << 64 | played))
            if logs:
                log.append((played, starter, " ".join(moves)))
        store.commit(played, learners.changes(), log)
        yield played


def logged_records(store: Store, game: AnyGame) -> Iterator[Record]:
    start = State.start(game)
    for number, starter, moves in store.logged_games():
        learners = (1 - starter, starter) if start.side else (starter, 1 - starter)
        names = {tag: f"learner {1 + it}" for it, tag in zip(learners, PLAYER_TAGS, strict=True)}
        yield Record(start.after(moves), tags=names | {"round": str(number)})
