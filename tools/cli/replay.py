"""Play through game records, check every move, and say how each game ends; or convert them.

A FILE is JSON lines or one of the game's own formats, such as PGN, PDN, SGF, GGF or WTHOR. It may
also be the folder of a match, or - for stdin.

example:
  anyply replay games.pgn
  anyply replay deep-v-shallow --out games.ggf
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from ...base.errors import InputError, UsageError, brief, usage_errors
from ...base.files import user_path
from ...base.outputs import claim_output
from ...base.settings import ANYTHING, FILE, SWITCH, setting
from ...games.records.formats import numbered_records, records_kind, write_records
from ...games.records.jsonl import result_fields
from ...games.records.record import Record
from ...games.registry import load_game
from ...search.settings import GAME_HELP
from ..arena.store import RECORDS_NAME
from ..parallel.settings import Forcing
from .progress import notify


class ReplaySettings(Forcing):
    files: list[str] = setting(ANYTHING, "", is_bare=True, nargs="+", metavar="FILE")
    game: str | None = setting(ANYTHING, GAME_HELP, default=None)
    json: bool = setting(SWITCH, "print a JSON line for each game", default=False)
    board: bool = setting(SWITCH, "draw each final position", default=False)
    out: Path | None = setting(FILE, "write the games in the format of the suffix", default=None)

    def check(self) -> None:
        if self.json and self.board:
            raise UsageError("give --json or --board, not both")


def run(settings: ReplaySettings) -> int:
    with usage_errors():
        game = load_game(settings.game) if settings.game else None
        if settings.out:
            inputs = map(_records_file, settings.files)
            claim_output(settings.out, records_kind(settings.out, game), inputs, settings.force)
    good = bad = 0

    def reported_records() -> Iterator[Record]:
        nonlocal good, bad
        for file in settings.files:
            for number, record in numbered_records(_records_file(file), game):
                if isinstance(record, InputError):
                    bad += 1
                    _print_error(settings, file, number, record)
                else:
                    good += 1
                    _print_record(settings, file, number, record)
                    yield record
        if settings.out and not good:
            raise InputError(f"there is no game to write to {settings.out}")

    if settings.out:
        write_records(settings.out, reported_records(), game)
    else:
        for _ in reported_records():
            pass
    if good + bad > 1 or settings.out:
        written = f", written to {settings.out}" if settings.out else ""
        print(f"games: {good:,}{written}; errors: {bad:,}", file=sys.stderr)
    return 1 if bad else 0


def _records_file(name: str) -> str:
    return str(user_path(name) / RECORDS_NAME) if user_path(name).is_dir() else name


def _print_error(settings: ReplaySettings, file: str, number: int, error: InputError) -> None:
    if settings.json:
        print(json.dumps({"file": file, "number": number or None, "error": str(error)}))
    elif number:
        notify(f"error: {file}, game {number}: {error}")
    else:
        notify(f"error: {error}" if file in str(error) else f"error: {file}: {error}")


def _print_record(settings: ReplaySettings, file: str, number: int, record: Record) -> None:
    state, game, conflict = record.state, record.game, record.conflicting_result
    by_rules = f"by the rules: {conflict.describe(game)}" if conflict else ""
    warning = "; ".join(filter(None, [by_rules, record.warning]))
    if settings.json:
        fields = {"file": file, "number": number, "game": game.spec}
        fields |= {"plies": state.plies, "fen": state.fen, **result_fields(record.result)}
        fields |= {"over": state.final_result is not None, "tags": record.tags}
        print(json.dumps(fields | ({"warning": warning} if warning else {})))
    elif settings.out:
        if record.warning:
            notify(f"warning: {file}, game {number}: {record.warning}")
    else:
        first, second = (brief(name, 40) for name in record.player_names)
        players = f"{first or '?'} v {second or '?'}, " if first or second else ""
        place = f"{file} {number}" if len(settings.files) > 1 else number
        ending = record.result.describe(game) if record.result else "unfinished"
        print(f"{place}: {players}{state.plies} plies, {ending}" + (warning and f"; but {warning}"))
        if settings.board:
            print(game.draw(state.position), f"fen: {state.fen}", "", sep="\n")
