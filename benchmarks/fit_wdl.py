"""Refit the curve in an `nnue` file to deeper self-play, with no random moves after the opening.

Training fits it to its own quick games, in which a lead is far less safe.

example:
  python benchmarks/fit_wdl.py mine.npz
"""

import sys
from pathlib import Path

from anyply import load_game
from anyply.evaluators.weights import read_weights, write_weights
from anyply.tools.training.nnue.calibration import fit_wdl, scores_and_results
from anyply.tools.training.selfplay.games import replay
from anyply.tools.training.selfplay.generate import SelfPlay

GAMES, NODES = 400, 1500


def main() -> None:
    (path,) = sys.argv[1:]
    weights = read_weights(Path(path))
    game, self_play = load_game(weights.game), SelfPlay.for_dataset(weights.game, path, NODES, 1)
    self_play.settings = self_play.settings._replace(epsilon=0)
    wdl = fit_wdl(game, *scores_and_results(game, replay(game, self_play.play(range(GAMES)))))
    settings = weights.settings | {"wdl": list(wdl)}
    write_weights(Path(path), weights._replace(settings=settings), compress=False)
    print(f"{weights.settings['wdl']} becomes {list(wdl)}")


if __name__ == "__main__":
    main()
