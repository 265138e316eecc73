"""Play through game records, check every move, and say how each game ends; or convert them.

A FILE is JSON lines or one of the game's own formats, such as PGN, PDN, SGF, GGF or WTHOR. It may
also be the folder of a match, or - for stdin.

example:
  anyply replay games.pgn
  anyply replay deep-v-shallow --out games.ggf
"""

import argparse
import json
import sys
from collections.abc import Iterator

from ..arena.store import RECORDS_NAME
from ..base.errors import InputError, brief, usage_errors
from ..base.files import user_path
from ..base.outputs import claim_output
from ..games.registry import load_game
from ..records.formats import numbered_records, records_kind, write_records
from ..records.jsonl import result_fields
from ..records.record import Record
from .arguments import add_force_argument, add_game_argument
from .progress import notify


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


def run(args: argparse.Namespace) -> int:
    with usage_errors():
        game = load_game(args.game) if args.game else None
        if args.out:
            inputs = map(_records_file, args.files)
            claim_output(args.out, records_kind(args.out, game), inputs, args.force)
    good = bad = 0

    def reported_records() -> Iterator[Record]:
        nonlocal good, bad
        for file in args.files:
            for number, record in numbered_records(_records_file(file), game):
                if isinstance(record, InputError):
                    bad += 1
                    _print_error(args, file, number, record)
                else:
                    good += 1
                    _print_record(args, file, number, record)
                    yield record
        if args.out and not good:
            raise InputError(f"there is no game to write to {args.out}")

    if args.out:
        write_records(args.out, reported_records(), game)
    else:
        for _ in reported_records():
            pass
    if good + bad > 1 or args.out:
        written = f", written to {args.out}" if args.out else ""
        print(f"games: {good:,}{written}; errors: {bad:,}", file=sys.stderr)
    return 1 if bad else 0


def _records_file(name: str) -> str:
    return str(user_path(name) / RECORDS_NAME) if user_path(name).is_dir() else name


def _print_error(args: argparse.Namespace, file: str, number: int, error: InputError) -> None:
    if args.json:
        print(json.dumps({"file": file, "number": number or None, "error": str(error)}))
    elif number:
        notify(f"error: {file}, game {number}: {error}")
    else:
        notify(f"error: {error}" if file in str(error) else f"error: {file}: {error}")


def _print_record(args: argparse.Namespace, file: str, number: int, record: Record) -> None:
    state, game, conflict = record.state, record.game, record.conflicting_result
    warning = f"by the rules: {conflict.describe(game)}" if conflict else ""
    if args.json:
        fields = {"file": file, "number": number, "game": game.spec}
        fields |= {"plies": state.plies, "fen": state.fen, **result_fields(record.result)}
        fields |= {"over": state.final_result is not None, "tags": record.tags}
        print(json.dumps(fields | ({"warning": warning} if warning else {})))
    elif not args.out:
        first, second = (brief(name, 40) for name in record.player_names)
        players = f"{first or '?'} v {second or '?'}, " if first or second else ""
        place = f"{file} {number}" if len(args.files) > 1 else number
        ending = record.result.describe(game) if record.result else "unfinished"
        print(f"{place}: {players}{state.plies} plies, {ending}" + (warning and f"; but {warning}"))
        if args.board:
            print(game.draw(state.position), f"fen: {state.fen}", "", sep="\n")
