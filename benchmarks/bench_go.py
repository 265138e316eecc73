"""Go beside Pachi, built for each size (`pachi` for 9x9, `pachi19`), GNU Go and KataGo."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import Figure, Peers, Pipe, best_of, our_engine, search
from matches import match_figure, play

_PLAYOUTS = {9: 20_000, 19: 5_000}  # from the empty board
_GNUGO = "--mode gtp --level 10 --chinese-rules --capture-all-dead --positional-superko"
_KATAGO = {
    "koRule": "POSITIONAL",
    "scoringRule": "AREA",
    "multiStoneSuicideLegal": "false",
    "friendlyPassOk": "false",
    "allowResignation": "false",
    "resignThreshold": -1,
    "ponderingEnabled": "false",
    "maxVisits": 16,
    "numSearchThreads": 1,
    "numEigenThreadsPerModel": 1,
    "logAllGTPCommunication": "false",
    "logSearchInfo": "false",
}


def _our_speed(engine: Pipe, playouts: int) -> float:
    nodes, seconds = search(engine, "startpos", f"nodes {playouts}")
    return nodes / seconds


def _pachi_speed(pachi: Path, size: int, playouts: int, settings: str) -> float:
    done = subprocess.run(
        [pachi, "--nodcnn", "--nopatterns", "--nojoseki", "-t", f"={playouts}", settings],
        input=f"boardsize {size}\nclear_board\nkomi 7.5\ngenmove b\nquit\n",
        cwd=pachi.parent,
        capture_output=True,
        text=True,
        check=True,
    )
    return float(re.search(r"\((\d+) games/s", done.stderr)[1])


def _over_pachi(pachi: Path, size: int, is_light: bool) -> Figure:
    playouts = _PLAYOUTS[size] * (3 if is_light else 1)
    settings = "threads=1,playout=light" if is_light else "threads=1"
    techniques = "light-playouts" if is_light else "auto"
    with our_engine(f"go:size={size}", Techniques=techniques, Evaluator="none") as engine:
        ours, theirs = best_of(
            3,
            lambda: _our_speed(engine, playouts),
            lambda: _pachi_speed(pachi, size, playouts, settings),
            best=max,
        )
    name = f"{'light' if is_light else 'pattern'} playouts/s on {size}x{size}, over Pachi's"
    return Figure(name, ours / theirs, f"{ours:,.0f}, {theirs:,.0f}")


def go_playouts(peers: Peers) -> Iterator[Figure]:
    yield _over_pachi(peers["pachi"], 9, is_light=True)
    yield _over_pachi(peers["pachi"], 9, is_light=False)


def go_playouts_19(peers: Peers) -> Iterator[Figure]:
    yield _over_pachi(peers["pachi19"], 19, is_light=False)


def go_threads(_: Peers) -> Iterator[Figure]:
    with (
        our_engine("go", Threads=2, Evaluator="none") as two,
        our_engine("go", Evaluator="none") as one,
    ):
        both, single = best_of(
            3, lambda: _our_speed(two, 50_000), lambda: _our_speed(one, 50_000), best=max
        )
    yield Figure("playouts/s on two threads over one", both / single, f"{both:,.0f}, {single:,.0f}")


def against_pachi(peers: Peers) -> Iterator[Figure]:
    """Pachi looks at its clock every 100 ms, so we get the time that it took in a few games."""
    program = peers["pachi"]
    flags = "-d 0 --nodcnn --patterns --nojoseki -t =500 threads=1"
    pachi = f'proto=gtp cmd=\'"{program}" {flags}\' dir="{program.parent}"'
    _, trial = play("go", "movetime=100 option.Evaluator=none", pachi, 4, opening_plies=2)
    ours = f"movetime={round(1000 * trial.seconds / trial.moves)} option.Evaluator=none"
    yield match_figure(
        "9x9 by playouts against Pachi, at equal time", "go", ours, pachi, 200, opening_plies=2
    )


def against_gnugo(peers: Peers) -> Iterator[Figure]:
    gnugo = f"proto=gtp timeout=600 cmd='\"{peers['gnugo']}\" {_GNUGO}'"
    name = "19x19 at 0.5 s a move against GNU Go level 10"
    yield match_figure(
        name, "go:size=19", "movetime=500", gnugo, 40, concurrency=2, opening_plies=2
    )


def against_katago(peers: Peers) -> Iterator[Figure]:
    """`katago_net` is its net of 6 blocks, whose 16 visits take about our 50 ms."""
    with tempfile.TemporaryDirectory() as folder:
        settings = Path(folder, "gtp.cfg")
        settings.write_text("".join(f"{key} = {value}\n" for key, value in _KATAGO.items()))
        command = f'"{peers["katago"]}" gtp -model "{peers["katago_net"]}" -config "{settings}"'
        katago = f"proto=gtp timeout=600 cmd='{command}'"
        name = "9x9 at 50 ms a move against KataGo's 6 blocks with 16 visits"
        yield match_figure(name, "go", "movetime=50", katago, 200, opening_plies=2)


def go_against_baseline(peers: Peers) -> Iterator[Figure]:
    baseline = f"proto=ugi movetime=50 cmd='\"{peers['baseline']}\" --game go'"
    name = "9x9 against the baseline, 50 ms a move"
    yield match_figure(name, "go", "movetime=50", baseline, 200, opening_plies=2)


SPEED = [go_playouts, go_playouts_19, go_threads]
MATCHES = [against_pachi, against_gnugo, against_katago, go_against_baseline]
