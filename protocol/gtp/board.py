"""The board as a GTP controller sees it: each move names its colour, and can be undone."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

from ...base.errors import IllegalMoveError, InputError, MalformedMoveError, brief, error_context
from ...base.files import atomic_write, open_regular, user_path
from ...games.game import AnyGame, part_of
from ...games.go import editing
from ...games.go.grid import free_handicap_points, handicap_points
from ...games.go.position import PASS
from ...games.go.rules import MAX_KOMI, GoRules
from ...games.go.scoring import final_status
from ...games.state import MAX_PLIES, HistoryRules, State
from ...search.search import Report
from .wire import COLOURS, colours_of, syntax_error, vertex

_PLAYOUTS_TO_RESIGN = 100


class GtpBoard:
    """For any game. `GoBoard` adds what only Go has. A change gives a new board."""

    def __init__(self, *states: State) -> None:
        self.states = states  # one for each `play`, which may include an implied pass

    @property
    def state(self) -> State:
        return self.states[-1]

    @property
    def game(self) -> AnyGame:
        return self.state.game

    @property
    def colours(self) -> tuple[str, str]:
        return colours_of(self.game)

    def side(self, colour: str) -> int:
        if colour.lower() not in COLOURS:
            raise syntax_error(f"'{brief(colour)}' is no colour; write black or white")
        return self.colours.index(COLOURS[colour.lower()])

    def with_to_move(self, side: int) -> State:
        """The state in which `side` is to move, unless the game is over."""
        state = self.state
        if state.side == side or state.is_over:
            return state
        if state.must_pass:  # Othello controllers leave a forced pass out
            return state.play(self.game.pass_move)
        raise InputError(f"illegal move: it is {self.colours[state.side]}'s turn")

    def played(self, side: int, text: str) -> "GtpBoard":
        state = self.with_to_move(side)
        if not (state.is_over and text.lower() == "pass"):  # some controllers end with two passes
            try:
                state = self.after(state, text)
            except MalformedMoveError as error:
                raise syntax_error(str(error)) from None
            except InputError as error:
                raise InputError(f"illegal move: {error}") from None
        return self.with_states(*self.states, state)

    def with_states(self, *states: State) -> "GtpBoard":
        return GtpBoard(*states)

    def after(self, state: State, text: str) -> State:
        return state.play(state.parse_move(text))

    def cleared(self) -> "GtpBoard":
        return GtpBoard(State.start(self.game))

    def undone(self) -> "GtpBoard":
        if len(self.states) == 1:
            raise InputError("cannot undo: no move has been played")
        return self.with_states(*self.states[:-1])

    def resized(self, size: int) -> "GtpBoard":
        board = self.game.board
        if board is None or size == max(board.rows, board.columns):
            return self.cleared()
        if self.game.name != "othello":
            raise InputError(f"unacceptable size: {self.game.name} has {board.rows} rows")
        with error_context("unacceptable size"):
            return GtpBoard(State.start(f"othello:size={size}"))

    def with_komi(self, komi: float) -> "GtpBoard":
        return self

    def should_resign(self, side: int, report: Report, threshold: float) -> bool:
        """Only in Go: Othello GUIs do not accept `resign`."""
        return False

    def score(self, notify: Callable[[str], None]) -> str:
        """Go can be scored before it is over."""
        count = part_of(self.game, HistoryRules).final_count(self.state)
        result = count.result if count else self.state.result
        if result is None:
            raise InputError("cannot score: the game is not over")
        if count and count.doubt:  # the reply has no room for it
            notify(f"warning: {count.doubt}")
        if result.winner is None:
            return "0"
        letter = self.colours[result.winner][0].upper()
        return f"{letter}+{result.margin:g}" if result.margin else f"{letter}+"


class GoBoard(GtpBoard):
    """Any size and komi, handicap stones, colours in any order, and dead stones."""

    def __init__(self, *states: State, named_stones: int = 0) -> None:
        super().__init__(*states)
        self._named_stones = named_stones  # by set_free_handicap

    def with_states(self, *states: State) -> GtpBoard:
        """Sabaki sends any set-up's black stones as a handicap, and then plays the white ones.

        So the stones are no handicap if White goes on to place two in a row.
        """
        board = GoBoard(*states, named_stones=self._named_stones)
        if not self._named_stones:
            return board
        white_stones = [it for it in states[1:3] if it.side == 0 and it.last_move != PASS]
        handicap = 0 if len(white_stones) == 2 else self._named_stones
        is_changed = handicap != self.game.free_handicap
        return board.with_parameters(free_handicap=handicap) if is_changed else board

    @property
    def game(self) -> GoRules:
        return editing.go_of(self.state)

    def with_to_move(self, side: int) -> State:
        return editing.with_turn(self.state, side)

    def after(self, state: State, text: str) -> State:
        """A controller's move need only obey simple ko. The engine's own moves keep superko."""
        try:
            return super().after(state, text)
        except IllegalMoveError:
            return editing.play_with_simple_ko(state, text)

    def cleared(self) -> GtpBoard:
        return GoBoard(State.start(editing.game_with(self.game, free_handicap=0)))

    def resized(self, size: int) -> GtpBoard:
        with error_context("unacceptable size"):
            game = editing.game_with(self.game, size=size, handicap=0, free_handicap=0)
        return GoBoard(State.start(game))

    def with_komi(self, komi: float) -> GtpBoard:
        """GTP must accept any komi. Beyond the limit it decides the game, so it is clamped."""
        return self.with_parameters(komi=min(max(komi, -MAX_KOMI), MAX_KOMI))

    def with_parameters(self, **parameters: Any) -> GtpBoard:
        history = editing.with_parameters(self.state, **parameters).history()
        states = (history[state.plies] for state in self.states)
        return GoBoard(*states, named_stones=self._named_stones)

    def should_resign(self, side: int, report: Report, threshold: float) -> bool:
        chance = report.line.win_rate
        if chance is None or (report.nodes < _PLAYOUTS_TO_RESIGN and not report.is_exact):
            return False
        black, white = map(len, editing.stone_points(self.state))
        # At a high handicap, White starts with no chance.
        is_too_early = side == 1 and black > white + 1 and 3 * (black + white) < self.game.size**2
        is_to_be_counted = self.state.last_move == report.move == self.game.pass_move
        return chance < threshold and not (is_too_early or is_to_be_counted)

    def points_with_status(self, name: str) -> str:
        found, (black, white) = final_status(self.state), editing.stone_points(self.state)
        groups = {
            "alive": sorted({*black, *white} - {*found.dead, *found.seki}),
            "dead": found.dead,
            "seki": found.seki,
            "black_territory": found.black_territory,
            "white_territory": found.white_territory,
            "dame": found.neutral,
        }
        if name not in groups:
            raise syntax_error(f"the status is one of {', '.join(groups)}, not '{brief(name)}'")
        return self._vertices(groups[name])

    def place_handicap(self, count: int, is_fixed: bool) -> tuple[GtpBoard, str]:
        self._check_empty()
        with error_context("invalid number of stones"):
            points = (handicap_points if is_fixed else free_handicap_points)(self.game.size, count)
        return GoBoard(self._with_handicap(points)), self._vertices(points)

    def set_handicap(self, names: list[str]) -> GtpBoard:
        self._check_empty()
        cells = self.game.board.by_name
        points = {cells[name.lower()].bit for name in names if name.lower() in cells}
        if len(points) != len(names) or not 2 <= len(points) < len(cells):
            raise InputError("bad vertex list: name two or more points, each once, but not all")
        return GoBoard(self._with_handicap(points), named_stones=len(points))

    def _with_handicap(self, points: Collection[int]) -> State:
        game = editing.game_with(self.game, handicap=0, free_handicap=len(points))
        return editing.with_stones(State.start(game), points, side=1)

    def _check_empty(self) -> None:
        if any(editing.stone_points(self.state)):
            raise InputError("board not empty: send clear_board first")

    def loaded(self, file: str, move_limit: int | None, notify: Callable[[str], None]) -> GtpBoard:
        """The board after the first game of an SGF file. Its moves can be undone."""
        from ...games.records.go.sgf import sgf_entries

        limit = MAX_PLIES if move_limit is None else move_limit  # so no variation is played
        try:
            with open_regular(user_path(file)) as stream:
                entry = next(sgf_entries(stream, editing.game_with(self.game, handicap=0), limit))
            record = entry.read()
        except (InputError, OSError) as error:
            raise InputError(f"cannot load file: {error}") from None
        if record.warning:
            notify(f"warning: {record.warning}")
        # The record may repeat a board, but our own moves must still keep superko.
        return GoBoard(*record.state.history()).with_parameters(superko=self.game.superko)

    def sgf(self, file: str, loaded: Iterable[str]) -> str:
        """The game so far: written to `file`, or else returned."""
        from ...base.outputs import claim_output
        from ...games.records.formats import records_kind
        from ...games.records.go.sgf import sgf_bytes
        from ...games.records.record import Record

        data = sgf_bytes(Record(self.state))
        if file in ("", "-"):
            return data.decode().strip()
        path = user_path(file)
        claim_output(path, records_kind(Path("game.sgf"), self.game), loaded, force=None)
        with atomic_write(path) as stream:
            stream.write(data)
        return ""

    def _vertices(self, points: Iterable[int]) -> str:
        return " ".join(vertex(self.state, point) for point in points)


def new_board(game: AnyGame, fen: str | None) -> GtpBoard:
    state = State.start(game, fen)
    return GoBoard(state) if game.name == "go" else GtpBoard(state)
