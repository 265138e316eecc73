"""Whether our 9x9 games under Japanese rules end with closed borders, and with GNU Go's winner.

Each side of each game gets a random level, and nobody resigns.

    python benchmarks/finish_go.py /usr/games/gnugo
"""

import argparse
import random

from harness import Pipe

from anyply import Player, State

_KOMI = 6.5
_GAME = f"go:rules=japanese,komi={_KOMI}"


def play(levels: list[int], rng: random.Random) -> State:
    players = [Player({"Game": _GAME, "Level": it, "Seed": rng.getrandbits(32)}) for it in levels]
    state = State.start(_GAME)
    while not state.is_over:
        state = state.play(players[state.side].think(state).move)
    return state


def gnugo_score(gnugo: str, state: State) -> str:
    flags = "--mode=gtp", "--japanese-rules", "--boardsize=9", f"--komi={_KOMI}", "--seed=1"
    with Pipe([gnugo, *flags]) as pipe:
        for after in state.history()[1:]:
            before = after.previous
            pipe.send(f"play {'bw'[before.side]} {before.move_text(after.last_move)}")
            pipe.until("=")
        pipe.send("final_score")
        return pipe.until("=")[-1][2:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gnugo")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--top-level", type=int, default=8)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    rng, rows = random.Random(given.seed), []
    for number in range(1, given.games + 1):
        levels = [rng.randint(1, given.top_level) for _ in range(2)]
        state = play(levels, rng)
        result, theirs = state.result, gnugo_score(given.gnugo, state)
        ours = f"{'BW'[result.winner]}+{result.margin:g}"
        rows.append(("open borders" in result.reason, ours[0] == theirs[0], ours == theirs))
        print(
            f"{number}: levels {levels}, {state.plies} plies, {ours}, GNU Go {theirs}", flush=True
        )
        if ours != theirs:
            print(f"  {state.fen}: {result.reason}")
    open_borders, same_winner, same_margin = map(sum, zip(*rows, strict=True))
    print(
        f"of {len(rows)} games, {open_borders} with open borders, the same winner in {same_winner}"
        f" and the same margin too in {same_margin}"
    )


if __name__ == "__main__":
    main()
