"""The board as a GTP controller sees it: each move names its colour, and can be undone."""

from collections.abc import Callable

from ...base.errors import InputError, MalformedMoveError, brief, error_context
from ...games.game import AnyGame, part_of
from ...games.state import HistoryRules, State
from ...search.search import Report
from .wire import COLOURS, colours_of, syntax_error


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
