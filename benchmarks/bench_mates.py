"""Mates: the quickest beside brute force, and the basic endings."""

import random
from collections.abc import Iterator
from itertools import pairwise

from harness import Figure, Peers, Pipe

from anyply import InputError, Limits, Player, State
from anyply.games.game import LOSS, AnyGame, Position
from anyply.jit.call import Call
from anyply.jit.marks import routine
from anyply.jit.memory import Array, zeros

LONGEST = 4  # moves


@routine
def wins_within(game: AnyGame, moves: Array, pos: Position, plies: int) -> int:
    """Brute force, with no table: whether the side that moves at odd `plies` has won by 0."""
    attacks = plies % 2
    if game.drawn(pos):
        return 0
    if game.is_over(pos, moves[plies]):
        return int(not attacks and game.outcome(pos) == LOSS)
    for index in range(game.moves(pos, moves[plies]) if plies else 0):
        after = game.play(pos, int(moves[plies, index]))
        if wins_within(game, moves, after, plies - 1) == attacks:
            return attacks
    return int(plies > 0 and not attacks)


def brute_force(game: AnyGame) -> Call:
    def run(game: AnyGame, moves: Array, pos: Position, plies: int) -> int:
        return wins_within(game, moves, pos, plies)

    call = Call(run, game, zeros((2 * LONGEST, game.max_moves)), game.start(), 0)
    call.compile()
    return call


def mate_problems(game: AnyGame, each: int, longest: int = LONGEST) -> Iterator[tuple[State, int]]:
    """From random games, `each` positions for each length of the quickest win."""
    rng, wins, wanted = random.Random(1), brute_force(game), [0] + [each] * longest
    while any(wanted):
        state = State.start(game)
        while not state.result and state.plies < 160:
            state = state.play(rng.choice(state.legal_moves))
        later = [0, 0]  # by side: the length of its win one move later
        for earlier in state.history()[-2::-1]:
            # The long searches are dear, so they are kept for where a win is likely.
            lengths = range(1, (longest if later[earlier.side] else 2) + 1)
            length = next((n for n in lengths if wins(earlier.position, 2 * n - 1)), 0)
            later[earlier.side] = length
            if wanted[length] and rng.random() < length / longest:
                wanted[length] -= 1
                yield State.start(game, earlier.fen), length


def wrong_mates(player: Player, each: int, longest: int = LONGEST) -> list[str]:
    """The positions where `go mate` gives another length than the quickest, or a slower move."""
    wrong, wins = [], brute_force(player.game)
    for index, (state, length) in enumerate(mate_problems(player.game, each, longest)):
        report = player.think(state, Limits(mate=longest if index % 2 else length))
        is_kept = wins(state.play(report.move).position, 2 * length - 2)
        if report.score != ("mate", length) or not is_kept:
            wrong.append(f"{state.fen}: {report.score} for mate {length}")
    return wrong


def quickest_mates(_: Peers) -> Iterator[Figure]:
    for game in "chess", "draughts":
        wrong = wrong_mates(Player({"Game": game}), 125)
        yield Figure(f"{game}: `go mate` right, of 500", 500 - len(wrong), "; ".join(wrong))


def ending_start(game: AnyGame, pieces: str, rng: random.Random) -> State:
    """White is to move, with `pieces` and a king, none of which the bare king can take."""
    while True:
        *white, black = squares = rng.sample(range(64), len(pieces) + 2)
        if any(abs(it % 8 - black % 8) < 2 and abs(it // 8 - black // 8) < 2 for it in white):
            continue
        cells = dict(zip(squares, f"{pieces}Kk", strict=True))
        rows = ("".join(cells.get(8 * row + n, "1") for n in range(8)) for row in range(8))
        fen = "/".join(rows)
        for run in range(8, 1, -1):
            fen = fen.replace("1" * run, str(run))
        try:
            state = State.start(game, f"{fen} w")
        except InputError:  # Black is in check
            continue
        if not state.result:  # as with two bishops of one colour
            return state


def play_ending(player: Player, defender: Pipe, state: State, nodes: int) -> tuple[State, bool]:
    """The end of one game, and whether each mate that was announced came as soon as it said."""
    player.new_game()
    start, moves, ends = state.fen, [], []
    while not state.result:
        if state.side == 0:
            report = player.think(state, Limits(nodes=nodes))
            if report.score.unit == "mate" or ends:
                is_mate = report.score.unit == "mate"
                ends.append(state.plies + 2 * report.score.value - 1 if is_mate else 1000)
            moves.append(state.move_text(report.move))
        else:
            defender.send(f"position fen {start} moves {' '.join(moves)}")
            moves.append(defender.timed("go nodes 5000", "bestmove")[1][-1].split()[1])
        state = state.after(moves[-1:])
    return state, all(later <= earlier for earlier, later in pairwise([*ends, state.plies]))


def basic_endings(peers: Peers) -> Iterator[Figure]:
    player, rng = Player({"Game": "chess"}), random.Random(1)
    with Pipe([peers["stockfish"]]) as defender:
        for pieces in "Q", "R", "BB", "BN":
            starts = [ending_start(player.game, pieces, rng) for _ in range(20)]
            games = [play_ending(player, defender, start, 300_000) for start in starts]
            lengths = [(end.plies + 1) // 2 for end, _ in games if end.result.winner == 0]
            grew = sum(not is_kept for _, is_kept in games)
            detail = f"in up to {max(lengths, default=0)} moves; the distance grew in {grew}"
            yield Figure(f"K{pieces} mates a bare king, of 20", len(lengths), detail)


SPEED = []
MATCHES = [quickest_mates, basic_endings]
