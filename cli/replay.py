"""Play through game records, check every move, and say how each game ends; or convert them.

A FILE is JSON lines or one of the game's own formats, such as PGN, PDN, SGF, GGF or WTHOR. It may
also be the folder of a match, or - for stdin.

example:
  anyply replay games.pgn
  anyply replay deep-v-shallow --out games.ggf
"""

import argparse
import itertools
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from ..arena.store import RECORDS_NAME
from ..base.errors import InputError, brief
from ..base.files import atomic_write, user_path
from ..games.game import AnyGame
from ..games.registry import load_game
from ..games.state import Result
from ..records.formats import read_records, records_kind, writable_format
from ..records.jsonl import result_fields
from ..records.record import PLAYER_TAGS, Record
from .arguments import UsageError, add_force_argument, add_game_argument, require_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE")
    add_game_argument(parser)
    shown = parser.add_mutually_exclusive_group()
    shown.add_argument("--json", action="store_true", help="print a JSON line for each game")
    shown.add_argument("--board", action="store_true", help="draw each final position")
    parser.add_argument(
        "--out", type=user_path, metavar="FILE", help="write the games in the format of the suffix"
    )
    add_force_argument(parser)


def run(given: argparse.Namespace) -> int:
    try:
        game = load_game(given.game) if given.game else None
        if given.out:
            inputs = map(_records_file, given.files)
            require_output(given, given.out, records_kind(given.out, game), inputs)
    except InputError as error:
        raise UsageError(str(error)) from None
    replay = _Replay(given, game)
    if given.out:
        replay.convert(given.out)
    else:
        for _ in replay.records():
            pass
    if replay.good + replay.bad > 1 or given.out:
        written = f", written to {given.out}" if given.out else ""
        print(f"games: {replay.good:,}{written}; errors: {replay.bad:,}", file=sys.stderr)
    return 1 if replay.bad else 0


def _records_file(name: str) -> str:
    return str(user_path(name) / RECORDS_NAME) if user_path(name).is_dir() else name


class _Replay:
    def __init__(self, given: argparse.Namespace, game: AnyGame | None) -> None:
        self._given, self._game = given, game
        self.good = self.bad = 0

    def records(self) -> Iterator[Record]:
        """Those that can be read. Each game is reported on the way."""
        for name in self._given.files:
            path, number = _records_file(name), 0
            try:
                for number, record in enumerate(read_records(path, self._game), 1):
                    if isinstance(record, InputError):
                        self._refuse(name, number, record)
                    else:
                        self.good += 1
                        self._show(name, number, record)
                        yield record
                if not number:
                    raise InputError("it holds no games")
            except InputError as error:
                self._refuse(name, None, error)

    def convert(self, out: Path) -> None:
        records = self.records()
        first = next(records, None)
        if first is None:
            raise InputError(f"there is no game to write to {out}")
        write = writable_format(out.suffix, first.game).write
        assert write
        holds_any = writable_format(out.suffix, first.game).name == "jsonl"

        def checked(record: Record) -> Record:
            if not holds_any and record.game.name != first.game.name:
                games = f"{first.game.name} and {record.game.name}"
                raise InputError(f"{out} cannot hold both {games}; write .jsonl")
            return record

        with atomic_write(out) as stream:
            write(map(checked, itertools.chain([first], records)), stream)

    def _refuse(self, file: str, number: int | None, error: InputError) -> None:
        self.bad += 1
        if self._given.json:
            print(json.dumps({"file": file, "number": number, "error": str(error)}))
        else:
            place = f"{file}, game {number}: " if number else f"{file}: " * (file not in str(error))
            print(f"anyply: error: {place}{error}", file=sys.stderr)

    def _show(self, file: str, number: int, record: Record) -> None:
        state, recorded, ruled = record.state, record.result, record.state.final_result
        # Play may end otherwise after a draw that had to be claimed, but not after the last move.
        disagrees = recorded and ruled and state.is_over and recorded.winner != ruled.winner
        disagrees = disagrees and recorded != state.result  # a referee's, with dead stones left on
        warning = f"by the rules: {state.describe_result(ruled)}" if disagrees else ""
        if self._given.json:
            fields = {"file": file, "number": number, "game": record.game.spec}
            fields |= {"plies": state.plies, "fen": state.fen, **result_fields(recorded)}
            fields |= {"over": ruled is not None, "tags": record.tags}
            print(json.dumps(fields | ({"warning": warning} if warning else {})))
        elif not self._given.out:
            names = [brief(record.tags.get(tag, ""), 40) for tag in PLAYER_TAGS]
            players = f"{names[0] or '?'} v {names[1] or '?'}, " if any(names) else ""
            place = f"{file} " * (len(self._given.files) > 1) + str(number)
            ending = _describe(record.game, recorded) + f"; but {warning}" * bool(warning)
            print(f"{place}: {players}{state.plies} plies, {ending}")
            if self._given.board:
                print(record.game.draw(state.position), f"fen: {state.fen}", "", sep="\n")


def _describe(game: AnyGame, result: Result | None) -> str:
    if result is None:
        return "unfinished"
    margin = f" by {result.margin:g}" if result.margin else ""
    outcome = "a draw" if result.winner is None else f"{game.sides[result.winner]} wins{margin}"
    return outcome + f" ({brief(result.reason, 200)})" * bool(result.reason)
