"""Play any game in the terminal, against the engine or another person.

At the prompt, type a move, or hint, undo, save, level N, resign, rematch, help or quit.

examples:
  anyply play --game draughts --side black --level 3
  anyply play --game bachet:stones=21,take=3 --evaluator matchbox-hard
"""

import contextlib
import datetime
import difflib
import itertools
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from rich.console import Console

from ....base.errors import InputError, MalformedMoveError, brief
from ....base.files import user_path
from ....base.outputs import claim_output
from ....base.settings import SWITCH, setting
from ....games.game import part_of
from ....games.parts.customs import Customs
from ....games.records.formats import records_kind, writable_formats, write_records
from ....games.records.notation import line_text, move_text
from ....games.records.record import PLAYER_TAGS, Record
from ....games.state import Count, Result, State
from ....search.agent import AgentError
from ....search.levels import level_of
from ....search.limits import Limits
from ...playing import display
from ...playing.display import score_text, title_of
from ...playing.opponent import GameSetup, OpponentSettings, set_up_game
from ..progress import notify, reported
from .picture import picture

_MAX_LISTED_MOVES = 24  # with more, the list is shown only on request


class PlaySettings(OpponentSettings):
    no_colour: bool = setting(SWITCH, "plain text", default=False, aliases=("--no-color",))


def run(settings: PlaySettings) -> None:
    with reported(settings, on_notice=notify):
        setup = set_up_game(settings)
    if sys.stdin.isatty():
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401 - it gives `input` line editing and a history
    console = Console(soft_wrap=True)
    if settings.no_colour or console.no_color or not console.encoding.startswith("utf"):
        console = Console(soft_wrap=True, color_system=None)
    Session(setup, Limits(movetime=settings.movetime / 1000), console).run()


class Session:
    """The prompt. Each command's docstring is its help."""

    def __init__(self, setup: GameSetup, limits: Limits, console: Console) -> None:
        self.player, self.start, self.human_sides = setup.player, setup.start, setup.human_sides
        self.limits, self.console, self.state = limits, console, setup.start
        self.resignation: Result | None = None
        self._recounts: dict[State, Count] = {}  # where a person corrected the dead stones
        self._earlier_outcomes: list[str] = []
        self._shown: State | None = None
        self._saved: set[Path] = set()  # files that hold this game, so may be written again
        self._has_quit = False

    @property
    def count(self) -> Count | None:
        return self.state.count and self._recounts.get(self.state, self.state.count)

    @property
    def result(self) -> Result | None:
        return self.resignation or (self.count.result if self.count else self.state.result)

    def run(self) -> None:
        """Play until `quit` or the end of input."""
        self._greet()
        while not self._has_quit:
            self._show()
            state = self.state
            if self.result and not self.human_sides:
                return
            if self.result or (state.side in self.human_sides and not state.must_pass):
                self._prompt()
            elif state.must_pass:
                self._say(f"{self._side_name(state.side)} has no move, and passes.")
                self.state = state.play(state.game.pass_move)
            else:
                self._play_engines_move()

    def _play_engines_move(self) -> None:
        self._prepare()
        state, has_own_limits = self.state, level_of(self.player.options) is not None
        try:
            move = self.player.think(state, Limits() if has_own_limits else self.limits).move
        except AgentError as error:
            self.resignation = Result(1 - state.side, str(error))
            self._shown = None
            return
        self.state = state.play(move)
        text = move_text(state, self.state)
        self._say(f"{self._side_name(state.side)} plays {text}.", "bold")

    def _prepare(self) -> None:
        if not self.player.agent and not self.player.prepare(1):
            self._say("Compiling this game's search, which is needed only once...", "dim")
            self.player.prepare()

    def _say(self, text: str, style: str = "") -> None:
        self.console.print(text, style=style, markup=False, highlight=False, emoji=False)

    def _side_name(self, side: int) -> str:
        name = self.state.game.sides[side]
        return name[:1].upper() + name[1:]

    def _show(self) -> None:
        state = self.state
        if state is self._shown:
            return
        self._shown = state
        awaits_move = state.side in self.human_sides and not self.result
        if awaits_move or self.result or not self.human_sides:
            bottom = display.bottom_side(state.game)
            viewer = 1 if self.human_sides == {1} else 0
            flipped = bottom not in (None, viewer)
            coloured = self.console.color_system is not None
            drawn = picture(state, coloured, flipped, awaits_move, self.count)
            self.console.print("\n", drawn, "\n", sep="")
        if self.result:
            self._announce(self.result)
        elif awaits_move and not state.must_pass:
            if remark := display.remark_on(state):
                self._say(f"{remark.capitalize()}.", "bold")
            if state.previous and state.previous.side == state.side:
                self._say(f"{self._side_name(state.side)} moves again.", "bold")
            if len(state.legal_moves) <= _MAX_LISTED_MOVES:
                self._list_moves("")

    def _announce(self, result: Result) -> None:
        self._say(f"Game over: {result.describe(self.state.game)}.", "bold")
        if self.count and self.count.dead:
            self._say(f"Dead: {' '.join(self.count.dead)}.")
        if self.count and self.human_sides:
            self._say("Type dead and a stone, to mark it dead or alive again.", "dim")
        if len(self.human_sides) == 1:
            outcomes = [*self._earlier_outcomes, self._outcome(result)]  # undo can cancel this one
            counts = ", ".join(f"{it} {outcomes.count(it)}" for it in ("won", "drawn", "lost"))
            self._say(f"You have {counts}.")
        if self.human_sides:
            self._say("Type rematch, save, undo or quit.", "dim")

    def _outcome(self, result: Result) -> str:
        if result.winner is None:
            return "drawn"
        return "won" if result.winner in self.human_sides else "lost"

    def _prompt(self) -> None:
        prompt = "> " if self.result else f"{self.state.game.sides[self.state.side]}> "
        try:
            line = input(prompt).strip().lstrip("\ufeff")
        except EOFError:
            self._say("")
            self._has_quit = True
            return
        if not sys.stdin.isatty():
            self._say(brief(line))  # as a terminal would echo it
        try:
            if line and not line.startswith("#"):
                self._execute(line)
        except InputError as error:
            self._say(f"{str(error)[:1].upper()}{str(error)[1:]}", "red")

    def _execute(self, line: str) -> None:
        word, *rest = line.split(maxsplit=1)
        if command := self.COMMANDS.get(word.lower()):
            command(self, "".join(rest))
        else:
            self._require_unfinished()
            try:
                self.state = self.state.play(self._parse_move("".join(line.split())))
            except MalformedMoveError as error:
                near = difflib.get_close_matches(word.lower(), self.COMMANDS, 1)
                advice = f"Did you mean {near[0]}?" if near else "Type help for the commands."
                raise InputError(f"{error}\n{advice}") from None

    def _parse_move(self, text: str) -> int:
        """Where pieces fall down a column, the column's label is a move too."""
        state, board = self.state, display.cell_board(self.state.game)
        try:
            return state.parse_move(text)
        except InputError:
            if board and text.lower() in board.column_labels and display.has_gravity(state.game):
                column = board.column_labels.index(text.lower())
                if (move := display.moves_by_column(state).get(column)) is None:
                    raise InputError(f"column {text} is full") from None
                return move
            raise

    def _hint(self, _: str) -> None:
        """hint: the move that the engine would play at full strength"""
        self._require_unfinished()
        self._prepare()
        report = self.player.think(self.state, self.limits, full_strength=True)
        move, *line = line_text(self.state, self.state.line_text(report.lines[0].moves[:6]))
        score = f" ({score_text(report.score)})" if report.nodes else ""
        rest = f", then {' '.join(line)}" if line else ""
        self._say(f"Hint: {move}{score}{rest}")

    def _undo(self, _: str) -> None:
        """undo: take your last move back"""
        state = self.state if self.resignation else self.state.previous
        while state and (state.side not in self.human_sides or state.must_pass):
            state = state.previous
        if state is None:
            raise InputError("there is no move of yours to take back")
        self.state, self.resignation, self._shown = state, None, None

    def _list_moves(self, _: str) -> None:
        """moves: list the legal moves"""
        self._require_unfinished()
        self._say(f"Legal moves: {' '.join(self._move_texts())}", "dim")

    def _move_texts(self) -> list[str]:
        return [move_text(self.state, self.state.play(move)) for move in self.state.legal_moves]

    def _mark_dead(self, text: str) -> None:
        """dead CELL: when a game is counted, mark a stone's chain as dead, or as alive again"""
        count = self.count
        if not text:
            raise InputError("name a stone, as in: dead c3")
        for cell in text.split():
            count = display.recount(self.state, count.dead if count else (), cell)
        assert count
        self._recounts[self.state], self._shown = count, None

    def _redraw(self, _: str) -> None:
        """board: draw the board again"""
        self._shown = None

    def _set_level(self, text: str) -> None:
        """level N: from 1, for a beginner, to 10"""
        if text:
            self.player.set_option("Level", text)
        self._say(f"The level is {self.player.options['Level']}.")

    def _save(self, name: str) -> None:
        """save [FILE]: write the game as a record; the file's suffix names the format"""
        game = self.state.game
        suffix = writable_formats(game)[0].suffixes[0]
        numbered = (f"{game.name}-{number}{suffix}" for number in itertools.count(1))
        path = user_path(name.strip("'\"") or next(itertools.filterfalse(os.path.exists, numbered)))
        if not path.name:
            raise InputError(f"'{brief(name)}' is a folder; name a file")
        path = path if path.suffix else path.with_suffix(suffix)
        if os.path.exists(path) and path not in self._saved:
            raise InputError(f"the file {path} exists already; give another name")
        claim_output(path, records_kind(path, game), force=None)
        engine = f"anyply level {self.player.options['Level']}"
        names = {
            tag: "person" if side in self.human_sides else engine
            for side, tag in enumerate(PLAYER_TAGS)
        }
        tags = names | {"date": f"{datetime.date.today():%Y.%m.%d}"}
        write_records(path, [Record(self.state, self.result, tags)], game)
        self._saved.add(path)
        self._say(f"Saved as {path}.")

    def _resign(self, _: str) -> None:
        """resign: give this game up"""
        self._require_unfinished()
        self.resignation, self._shown = Result(1 - self.state.side, "resignation"), None

    def _rematch(self, _: str) -> None:
        """rematch: a new game, with the sides changed unless there is a handicap"""
        if self.result:
            self._earlier_outcomes.append(self._outcome(self.result))
        if not part_of(self.start.game, Customs).has_handicap():
            self.human_sides = {1 - side for side in self.human_sides}
        self.state, self.resignation, self._shown = self.start, None, None
        self._saved.clear()
        self._recounts.clear()
        self.player.new_game()
        self._greet()

    def _help(self, _: str) -> None:
        """help: this list"""
        if not self.result:
            example = self._move_texts()[0]
            self._say(f"Type a move, such as {example}, or:")
        for command in dict.fromkeys(self.COMMANDS.values()):
            usage, _, meaning = (command.__doc__ or "").partition(": ")
            self._say(f"  {usage:12} {meaning}")

    def _quit(self, _: str) -> None:
        """quit: leave"""
        self._has_quit = True

    def _require_unfinished(self) -> None:
        if self.result:
            raise InputError("the game is over; type rematch, save, undo or quit")

    def _greet(self) -> None:
        game, options = self.state.game, self.player.options
        engine = Path(options["Agent"]).stem if self.player.agent else f"level {options['Level']}"
        if len(self.human_sides) == 1:
            (side,) = self.human_sides
            who = f"you play {game.sides[side]} against {engine}"
        else:
            who = "two people play" if self.human_sides else f"{engine} plays itself"
        advice = " Type help for the commands." if self.human_sides else ""
        self._say(f"{title_of(game)}: {who}.{advice}")
        if game.goal_text:
            self._say(game.goal_text)

    COMMANDS: ClassVar[dict[str, Callable[["Session", str], None]]] = {
        "hint": _hint,
        "undo": _undo,
        "moves": _list_moves,
        "board": _redraw,
        "level": _set_level,
        "save": _save,
        "resign": _resign,
        "dead": _mark_dead,
        "rematch": _rematch,
        "new": _rematch,
        "help": _help,
        "?": _help,
        "quit": _quit,
        "exit": _quit,
    }
