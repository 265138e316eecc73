"""What users' scripts do: random games through `State`, and reading and writing records.

Each loop is as a user would write it, and is timed in CPU time, turn about with its peer's.
"""

import random
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from harness import Figure, Peers, best_of

import anyply
from anyply.games.inputs import input_spreader
from anyply.games.rules import rules_of

BREAKTHROUGH = str(Path(__file__).parents[1] / "examples" / "breakthrough.py")
# Each game as we name it, and as OpenSpiel does.
GAMES = {
    "Othello": ("othello", "othello"),
    "chess": ("chess", "chess"),
    "checkers": ("draughts:variant=english", "checkers"),
    "Go 9x9": ("go:size=9", "go(board_size=9)"),
    "Go 19x19": ("go:size=19", "go(board_size=19)"),
    "Breakthrough": (BREAKTHROUGH, "breakthrough"),
}
# By suffix: the game, and the plies of each record.
FORMATS = {
    ".pgn": ("chess", 80),
    ".pdn": ("draughts", 100),
    ".sgf": ("go:size=19", 200),
    ".ggf": ("othello", 70),
    ".jsonl": ("chess", 80),
}
_SECONDS = 0.15  # of one measure


def _rate(work: Callable[[], int]) -> float:
    """How many things a second `work` does. It returns their number."""
    count, began = 0, time.process_time()
    while (seconds := time.process_time() - began) < _SECONDS:
        count += work()
    return count / seconds


def _ratio(name: str, ours: Callable[[], int], theirs: Callable[[], int]) -> Figure:
    our_rate, their_rate = best_of(3, lambda: _rate(ours), lambda: _rate(theirs), best=max)
    return Figure(name, our_rate / their_rate, f"{our_rate:,.0f}, {their_rate:,.0f}")


def _random_games(title: str, with_inputs: bool) -> Figure:
    import pyspiel

    our_name, their_name = GAMES[title]
    game, peer, rng = anyply.load_game(our_name), pyspiel.load_game(their_name), random.Random(1)
    # A script's own moves would start these, in the background, if they were not in the cache.
    rules_of(game).call.compile()
    input_spreader(game).call.compile()

    def ours() -> int:
        state = anyply.State.start(game)
        while state.result is None:
            if with_inputs:
                state.inputs()
            state = state.play(rng.choice(state.legal_moves))
        return state.plies

    def theirs() -> int:
        state = peer.new_initial_state()
        while not state.is_terminal():
            if with_inputs:
                state.observation_tensor()
            state.apply_action(rng.choice(state.legal_actions()))
        return state.move_number()

    what = "plies/s with inputs()" if with_inputs else "plies/s"
    return _ratio(f"{title}: {what}, over OpenSpiel's", ours, theirs)


def random_games(_: Peers) -> Iterator[Figure]:
    return (_random_games(title, with_inputs=False) for title in GAMES)


def random_games_with_inputs(_: Peers) -> Iterator[Figure]:
    return (_random_games(title, with_inputs=True) for title in GAMES)


def _saved_games(folder: str, suffix: str, game: str, count: int, plies: int) -> Path:
    """A file of random games that stop after so many plies."""
    rules_of(anyply.load_game(game)).call.compile()
    rng, states, path = random.Random(1), [], Path(folder, f"games{suffix}")
    for _ in range(count):
        state = anyply.State.start(game)
        while state.result is None and state.plies < plies:
            state = state.play(rng.choice(state.legal_moves))
        states.append(state)
    anyply.write_records(path, states, force=True)
    return path


def _read(path: Path) -> int:
    return sum(record.state.plies for record in anyply.read_records(path))


def _convert(path: Path) -> int:
    games = list(anyply.read_records(path))
    anyply.write_records(path.with_stem("copy"), games, force=True)
    return sum(record.state.plies for record in games)


def records(_: Peers) -> Iterator[Figure]:
    """Reading checks every move. A copy is read and then written, so no state comes prepared."""
    for suffix, (game, plies) in FORMATS.items():
        for count in 1, 100:
            with tempfile.TemporaryDirectory() as folder:
                path = _saved_games(folder, suffix, game, count, plies)
                works = partial(_read, path), partial(_convert, path)
                read, copied = best_of(2, *(partial(_rate, it) for it in works), best=max)
            name = f"{suffix} with {count} of {game}: thousand plies/s read"
            yield Figure(name, read / 1000, f"{copied / 1000:.0f} copied")


def pgn_copying(_: Peers) -> Iterator[Figure]:
    import chess.pgn

    def theirs() -> int:
        with path.open() as source, path.with_stem("copy").open("w") as copy:
            games = [*iter(lambda: chess.pgn.read_game(source), None)]
            for game in games:
                print(game, file=copy, end="\n\n")
        return sum(game.end().ply() for game in games)

    with tempfile.TemporaryDirectory() as folder:
        path = _saved_games(folder, ".pgn", "chess", 50, 80)
        name = "PGN plies/s read and written, over python-chess's"
        yield _ratio(name, partial(_convert, path), theirs)


def sgf_reading(_: Peers) -> Iterator[Figure]:
    """sgfmill's board takes captures off, but checks neither ko nor suicide."""
    from sgfmill import sgf, sgf_grammar, sgf_moves

    def theirs() -> int:
        plies = 0
        for tree in sgf_grammar.parse_sgf_collection(path.read_bytes()):
            board, moves = sgf_moves.get_setup_and_moves(sgf.Sgf_game.from_coarse_game_tree(tree))
            for colour, point in moves:
                if point:
                    board.play(*point, colour)
            plies += len(moves)
        return plies

    with tempfile.TemporaryDirectory() as folder:
        path = _saved_games(folder, ".sgf", "go:size=19", 30, 200)
        yield _ratio("SGF plies/s read, over sgfmill's", partial(_read, path), theirs)


SPEED = [random_games, random_games_with_inputs, records, pgn_copying, sgf_reading]
MATCHES = []
