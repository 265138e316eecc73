"""Draughts beside Moby Dam's perft program (`mobydam`) and Scan 2.0 (`scan`)."""

import re
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import scan_adapter
from harness import Figure, Peers, best_of, our_engine, perft_seconds, search
from matches import match_figure

from anyply.games.registry import load_game
from anyply.protocol.hub.notation import position_text
from anyply.search.bench import bench_positions

_PERFT_DEPTH = 10
_SECONDS = 0.5  # for each position
# More random plies would often give men away, and decide the game before it begins.
_OPENING_PLIES = 3


def draughts_perft(peers: Peers) -> Iterator[Figure]:
    command = [peers["mobydam"], "-b", "-c", str(_PERFT_DEPTH)]

    def moby_dam() -> float:
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        return float(re.search(rf"perft\({_PERFT_DEPTH}\) \d+ nodes, ([\d.]+) sec", output)[1])

    with our_engine("draughts") as engine:
        ours, theirs = best_of(3, lambda: perft_seconds(engine, _PERFT_DEPTH), moby_dam)
    yield Figure("perft 10, time over Moby Dam's", ours / theirs, f"{ours:.2f} s, {theirs:.2f} s")


def draughts_search(peers: Peers) -> Iterator[Figure]:
    states = bench_positions(load_game("draughts"))
    states = [state for state in states if len(state.legal_moves) > 1]  # or Scan would not search

    def speed(searches: list[tuple[int, float]]) -> float:
        return sum(nodes for nodes, _ in searches) / sum(seconds for _, seconds in searches)

    def our_speed(evaluator: str) -> float:
        limit = f"movetime {round(1000 * _SECONDS)}"
        with our_engine("draughts", Evaluator=evaluator) as engine:
            return speed([search(engine, f"fen {state.fen}", limit) for state in states])

    def scan_search(position: str) -> tuple[int, float]:
        scan.send("new")
        words = scan_adapter.search(scan, position, [], {"move-time": str(_SECONDS)})[-2].split()
        return int(words[4]), float(words[5])

    def scan_speed() -> float:
        return speed([scan_search(position_text(state)) for state in states])

    names = "nnue", "regression"
    with scan_adapter.start_scan(peers["scan"]) as scan:
        *speeds, theirs = best_of(
            2, *(partial(our_speed, it) for it in names), scan_speed, best=max
        )
    for name, ours in zip(names, speeds, strict=True):
        detail = f"{ours / 1e6:.1f} M, {theirs / 1e6:.1f} M"
        yield Figure(f"nodes/s with {name}, over Scan 2.0's", ours / theirs, detail)


def against_scan(peers: Peers) -> Iterator[Figure]:
    """Both have their tables of four pieces: ours are in the peer `tables`."""
    adapter = Path(scan_adapter.__file__).absolute()
    ours = f'movetime=50 option.Tables="{peers["tables"]}"'
    scan = f'cmd="{sys.executable}" arg="{adapter}" arg="{peers["scan"]}" proto=hub movetime=50'
    name = "score against Scan 2.0, 50 ms a move"
    yield match_figure(name, "draughts", ours, scan, 200, opening_plies=_OPENING_PLIES)


def against_guinn(peers: Peers) -> Iterator[Figure]:
    """GuiNN has no protocol, so the peer is its search inside a Hub program. Neither has tables."""
    guinn = f'cmd="{peers["guinn"]}" dir="{peers["guinn"].parent}" proto=hub movetime=20'
    name, game = "English draughts against GuiNN 2.06, 20 ms a move", "draughts:variant=english"
    yield match_figure(name, game, "movetime=20", guinn, 400, opening_plies=_OPENING_PLIES)


def nets_on_8x8(_: Peers) -> Iterator[Figure]:
    """The table gets more nodes, since it is faster by 23%."""
    players = "nodes=4000 option.Hash=1", "nodes=5000 option.Hash=1 option.Evaluator=centre"
    for variant in "english", "russian", "brazilian":
        name = f"{variant}: the net against the table centre"
        yield match_figure(name, f"draughts:variant={variant}", *players, 400)


SPEED = [draughts_perft, draughts_search]
MATCHES = [against_scan, against_guinn, nets_on_8x8]
