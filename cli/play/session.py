"""The prompt of `anyply play`. Each command's docstring is its help."""

import datetime
import difflib
import itertools
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from rich.console import Console

from ...analysis.display import result_text, score_text, title_of
from ...analysis.opponent import GameSetup
from ...base.errors import InputError, MalformedMoveError, brief, listing
from ...base.files import user_path
from ...base.outputs import check_output
from ...games.state import Result, State
from ...records.formats import records_kind, writable_formats, write_records
from ...records.record import PLAYER_TAGS, Record
from ...search.levels import LEVELS
from ...search.limits import Limits
from .picture import picture

_MAX_LISTED_MOVES = 24  # with more, the list is shown only on request


class Session:
    def __init__(self, setup: GameSetup, limits: Limits, console: Console) -> None:
        self.player, self.start, self.human_sides = setup.player, setup.start, setup.human_sides
        self.limits, self.console, self.state = limits, console, setup.start
        self.resignation: Result | None = None
        self.tally = {"won": 0, "drawn": 0, "lost": 0}
        self._shown: State | None = None
        self._saved: set[Path] = set()  # files that hold this game, so may be written again
        self._has_quit = False

    @property
    def result(self) -> Result | None:
        return self.resignation or self.state.final_result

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
                self._prepare()
                has_own_limits = int(self.player.options["Level"]) in LEVELS
                move = self.player.think(state, Limits() if has_own_limits else self.limits).move
                self._say(f"{self._side_name(state.side)} plays {state.move_text(move)}.", "bold")
                self.state = state.play(move)

    def _prepare(self) -> None:
        if not self.player.prepare(1):
            self._say("Compiling this game's search, which is needed only once...", "dim")
            self.player.prepare()

    def _say(self, text: str, style: str = "") -> None:
        self.console.print(text, style=style, markup=False, highlight=False, emoji=False)

    def _side_name(self, side: int) -> str:
        name = self.state.game.sides[side]
        return name[:1].upper() + name[1:]

    def _show(self) -> None:
        state, board = self.state, self.state.game.board
        if state is self._shown:
            return
        self._shown = state
        awaits_move = state.side in self.human_sides and not self.result
        if awaits_move or self.result or not self.human_sides:
            flipped = bool(board and board.second_view != "same" and self.human_sides == {1})
            coloured = self.console.color_system is not None
            self.console.print("\n", picture(state, coloured, flipped, awaits_move), "\n", sep="")
        if self.result:
            self._announce(self.result)
        elif awaits_move and not state.must_pass and len(state.legal_moves) <= _MAX_LISTED_MOVES:
            self._list_moves("")

    def _announce(self, result: Result) -> None:
        self._say(f"Game over: {result_text(result, self.state.game)}.", "bold")
        if self.state.count and self.state.count.dead:
            self._say(f"Dead: {' '.join(self.state.count.dead)}.")
        if len(self.human_sides) == 1:
            latest = self._outcome(result)  # counted at the rematch, since undo can cancel it
            counts = ", ".join(f"{word} {n + (word == latest)}" for word, n in self.tally.items())
            self._say(f"You have {counts}.")
        if self.human_sides:
            self._say("Type rematch, save, undo or quit.", "dim")

    def _outcome(self, result: Result) -> str:
        return (
            "drawn" if result.winner is None else ("lost", "won")[result.winner in self.human_sides]
        )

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
                self.state = self.state.play(self.state.parse_move("".join(line.split())))
            except MalformedMoveError as error:
                near = difflib.get_close_matches(word.lower(), self.COMMANDS, 1)
                advice = f"Did you mean {near[0]}?" if near else "Type help for the commands."
                raise InputError(f"{error}\n{advice}") from None

    def _hint(self, _: str) -> None:
        """hint: the move that the engine would play at full strength"""
        self._require_unfinished()
        self._prepare()
        report = self.player.think(self.state, self.limits, full_strength=True)
        move, *line = self.state.line_text(report.lines[0].moves[:6])
        score = f" ({score_text(report.score)})" if report.nodes else ""
        self._say(f"Hint: {move}{score}" + f", then {' '.join(line)}" * bool(line))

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
        moves = self.state.legal_moves
        self._say(f"Legal moves: {listing(map(self.state.move_text, moves), len(moves))}", "dim")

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
        check_output(path, records_kind(path, game))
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
        """rematch: a new game, with the sides changed"""
        if self.result:
            self.tally[self._outcome(self.result)] += 1
        self.human_sides = {1 - side for side in self.human_sides}
        self.state, self.resignation, self._shown = self.start, None, None
        self._saved.clear()
        self.player.new_game()
        self._greet()

    def _help(self, _: str) -> None:
        """help: this list"""
        if not self.result:
            example = self.state.move_text(self.state.legal_moves[0])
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
        game, level = self.state.game, self.player.options["Level"]
        if len(self.human_sides) == 1:
            (side,) = self.human_sides
            who = f"you play {game.sides[side]} against level {level}"
        else:
            who = "two people play" if self.human_sides else f"level {level} plays itself"
        self._say(
            f"{title_of(game)}: {who}." + " Type help for the commands." * bool(self.human_sides)
        )

    COMMANDS: ClassVar[dict[str, Callable[["Session", str], None]]] = {
        "hint": _hint,
        "undo": _undo,
        "moves": _list_moves,
        "board": _redraw,
        "level": _set_level,
        "save": _save,
        "resign": _resign,
        "rematch": _rematch,
        "new": _rematch,
        "help": _help,
        "?": _help,
        "quit": _quit,
        "exit": _quit,
    }
