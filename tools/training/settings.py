"""The settings of each kind of training. Their docstrings are the subcommands' help."""

import secrets
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, ClassVar, TypeAlias, cast

from ...base.arguments import FileName, argument, file_names, file_path, whole, wrong_value
from ...base.errors import UsageError
from ...base.files import user_path
from ...base.settings import (
    FILE,
    FILES,
    POSITIVE,
    SHARE,
    SWITCH,
    Kind,
    choice_of,
    setting,
    whole_from,
)
from ...evaluators.nnue.quantised import SEARCHES
from ...evaluators.policies.matchbox_store import PLAYS
from ...evaluators.policies.move_net import MAX_HISTORY
from ...evaluators.registry import EvaluatorSource
from ...games.registry import GameSource
from ..parallel.settings import Budgeting, Clustering, Forcing, GameSettings, Reporting, Seeding
from .selfplay.dataset import Dataset, claim_folder

DataSources: TypeAlias = FileName | Dataset | Sequence[FileName | Dataset]

DEFAULT_MINUTES = 3
EVALUATOR = Kind(flag={"metavar": "EVALUATOR"})
NODES_HELP = "a move's search stops deepening after N"
_MAX_HIDDEN_LAYERS, _MAX_UNITS = 8, 512  # of an evolved net
_TUNING = "tuning, with defaults that suit the game"
_BLEND_HELP = "labels: 0 is the search, 1 the result"


def _tuning(kind: Kind, help: str, default: object = None) -> Any:
    return setting(kind, help, default=default, group=_TUNING)


def _term(kind: Kind, help: str) -> Any:
    """Tuning that may not change when the training is resumed."""
    return setting(kind, help, default=None, group=_TUNING, is_term=True)


def _layer_sizes(name: str, layers: object) -> list[int]:
    sizes = list(layers) if isinstance(layers, Iterable) else [layers]
    if not 1 <= len(sizes) <= _MAX_HIDDEN_LAYERS:
        raise wrong_value(name, f"from 1 to {_MAX_HIDDEN_LAYERS} sizes", layers)
    return [whole(name, size, 1, _MAX_UNITS) for size in sizes]


def layer_sizes(text: str) -> list[int]:
    """argparse shows this function's name if it fails."""
    return [int(size) for size in text.split(",")]


class PlayingSettings(Budgeting, Seeding, Clustering, Reporting, GameSettings):
    """What `selfplay` and every kind of training share."""

    def check(self) -> None:
        self.fresh_seed = 1 + secrets.randbelow((1 << 31) - 1)  # for use if there is no other


class TrainingSettings(PlayingSettings, Forcing):
    kind: ClassVar[str]
    module: ClassVar[str]  # which has the function `train`

    out: FileName = setting(FILE, "the result", kw_only=False)

    def check(self) -> None:
        self.path = Path(self.out)


class RoundsSettings(TrainingSettings):
    plot: FileName | None = setting(FILE, "draw each round: .png, .svg or .pdf", default=None)

    def chosen_terms(self) -> dict[str, Any]:
        return {name: value for name, value in self.terms().items() if value is not None}


class DataSettings(RoundsSettings):
    data: DataSources = setting(
        Kind(lambda _, data: list(data) if isinstance(data, list | tuple) else [data]),
        "data sets to start from; new games are added to the first",
        default=(),
        nargs="+",
        metavar="DIR",
    )

    def data_folders(self, own: Path) -> list[Path]:
        """Makes the first. A data set that is only in memory is stored in the folder `own`."""
        folders, game = list[Path](), self.loaded_game.spec
        for source in cast(list[object], self.data):
            if not isinstance(source, Dataset):
                folders.append(file_path("data", source))
            elif source.game.spec != game:
                raise UsageError(f"{argument('data')} is of {source.game.spec}, not {game}")
            else:
                folders += source.folders or [source.store(own)]
        if missing := [folder for folder in folders[1:] if not folder.is_dir()]:
            raise UsageError(f"{argument('data')}: there is no folder {missing[0]}")
        if folders:
            claim_folder(folders[0])
        return folders


class RegressionSettings(DataSettings):
    """Fit a linear model over squares and patterns to self-play or your records, in rounds.

    Without --minutes or --games it trains for 3 minutes, or on all the records. The same command
    resumes from FILE.checkpoint, and with a larger budget it trains on.

    example:
      anyply train regression --game othello --out mine.npz --minutes 3 --plot mine.png
      anyply --game othello --option Evaluator=mine.npz
    """

    kind, module = "regression", "regression.learner"

    recipe: str = setting(
        choice_of(("rounds", "classic")), "classic: five simple players' games", default="rounds"
    )
    records: FileName | Sequence[FileName] = setting(
        FILES, "learn from these games, not from self-play", default=()
    )
    start: "EvaluatorSource | None" = setting(
        EVALUATOR, "prior and closing opponent; default: a table", default=None
    )
    match: int = setting(whole_from(0), "games of the closing match", default=200)
    features: str | None = _term(choice_of(("patterns", "squares")), "squares: no patterns")
    stages: int | None = _term(whole_from(1, 16), "sets of weights, which phases blend")
    nodes: int | None = _term(whole_from(1), NODES_HELP)
    explore: float | None = _term(SHARE, "of the moves that are random")
    blend: float | None = _term(SHARE, _BLEND_HELP)
    ridge: float | None = _term(POSITIVE, "the pull of each weight to its prior")
    smoothing: float | None = _term(POSITIVE, "the pull between neighbouring stages")

    def check(self) -> None:
        self.files = file_names("records", self.records)
        given = [name for name in ("records", "data") if getattr(self, name)] + [
            *self.chosen_terms()
        ]
        if self.recipe == "classic" and given:
            raise UsageError(f"the classic recipe is fixed, so it takes no {argument(given[0])}")
        for name in self.files:
            if name != "-" and not user_path(name).exists():
                raise UsageError(f"{argument('records')}: there is no file {name}")
        if self.records and self.data:
            raise UsageError(f"give {argument('records')} or {argument('data')}, not both")


class NnueSettings(DataSettings):
    """Fit an efficiently updated net to self-play by gradient descent, in rounds.

    Each round plays, fits, and tests the new net against the best so far, and the winner plays on.
    With no budget it trains for 3 minutes. The same command resumes from FILE.checkpoint, and with
    a larger budget it trains on.

    example:
      anyply train nnue --game draughts --out mine.npz --minutes 5 --plot mine.png
      anyply --game draughts --option Evaluator=mine.npz
    """

    kind, module = "nnue", "nnue.learner"

    rounds: int | None = setting(
        whole_from(1), "stop after N; with --data, 1 only fits", default=None
    )
    start: EvaluatorSource = setting(
        EVALUATOR, "plays until a net beats it; default: the game's own", default="auto"
    )
    search: str = setting(
        choice_of(("auto", *SEARCHES)),
        "that the weights ask for; auto plays a match",
        default="auto",
    )
    units: int | None = _tuning(whole_from(8, 512), "for each view: a power of two")
    nodes: int | None = _tuning(whole_from(1), NODES_HELP)
    epochs: int = _tuning(whole_from(1, 1000), "passes over the games in a round", 4)
    rate: float = _tuning(POSITIVE, "the learning rate at its peak", 0.003)
    blend: float = _tuning(SHARE, _BLEND_HELP, 0.85)
    match: int = _tuning(whole_from(2), "the most games of a round's test", 400)

    def check(self) -> None:
        if self.rate > 1:
            raise wrong_value("rate", "at most 1", self.rate)


class AlphaZeroSettings(DataSettings):
    """Fit a convolutional policy and value net to its own games, in rounds. It needs PyTorch.

    It suits large boards. With no budget it trains for 3 minutes, but it gains for hours. The same
    command resumes from FILE.checkpoint, and with a larger budget it trains on.

    example:
      anyply train alphazero --game go --out mine.onnx --minutes 20 --plot mine.png
      anyply --game go --option Evaluator=mine.onnx
    """

    kind, module = "alphazero", "alphazero.learner"

    rounds: int | None = setting(whole_from(1), "stop after so many", default=None)
    start: "EvaluatorSource | None" = setting(
        EVALUATOR, "such a net, perhaps of a smaller board", default=None
    )
    also: Sequence[GameSource] = setting(
        Kind(lambda _, games: list(games) if isinstance(games, list | tuple) else [games]),
        "other sizes of the game, for the same net",
        default=(),
        nargs="+",
        metavar="GAME",
    )
    blocks: int | None = _tuning(whole_from(1, 40), "residual blocks (4); a resume may add some")
    channels: int | None = _tuning(whole_from(8, 512), "of each block (32)")
    nodes: int | None = _tuning(whole_from(2), "simulations for each move (24)")


class EvolveSettings(RoundsSettings):
    """Evolve a neural net by playing games, with no gradients.

    With no budget, the default recipe runs for 5 minutes and the classic one for 64 generations.
    The same command resumes from FILE, and with a larger budget it trains on. Defaults are given
    for `strategy`, and then for `classic`.

    example:
      anyply train evolve --game draughts --out net.npz --minutes 5 --plot net.png
      anyply --game draughts --option Evaluator=net.npz
    """

    kind, module = "evolve", "evolution.learner"

    generations: int | None = setting(whole_from(1), "stop after so many", default=None)
    start: FileName | Sequence[FileName] = setting(
        FILES, "saved nets; `net` is the shipped", default=()
    )
    recipe: str | None = _term(choice_of(("strategy", "classic")), "(strategy)")
    layers: Sequence[int] | None = _term(
        Kind(_layer_sizes, {"type": layer_sizes, "metavar": "N,N"}), "the hidden ones (64; 32)"
    )
    activation: str | None = _term(choice_of(("relu", "sigmoid", "tanh")), "(relu)")
    population: int | None = _term(whole_from(1, 4096), "(8; 32)")
    opponent: "EvaluatorSource | None" = _term(
        EVALUATOR, "to train and test against (squares; material)"
    )
    depth: int | None = _term(whole_from(1, 12), "of each search (2; 1)")
    history: int | None = _term(whole_from(1, MAX_HISTORY), "classic: boards seen (2)")


class MatchboxSettings(TrainingSettings):
    """Let two matchbox learners play a small game, and keep their boxes in a SQLite file.

    --games counts all the store's games, so a larger number trains it further. With no budget it is
    10,000, unless you only ask to --show, --play or --log a store that exists.

    example:
      anyply train matchbox --game bachet --out boxes.sqlite --games 1000 --show
      anyply play --game bachet --option Evaluator=boxes.sqlite
    """

    kind, module = "matchbox", "matchbox.train"

    show: bool = setting(SWITCH, "print the boxes that the engine plays from", default=False)
    log: FileName | None = setting(FILE, "keep the games, and write them as records", default=None)
    play: str | None = setting(
        choice_of(PLAYS),
        "how the engine picks a token from now on; at first majority",
        default=None,
    )


KINDS = {
    it.kind: it
    for it in (
        RegressionSettings,
        NnueSettings,
        AlphaZeroSettings,
        EvolveSettings,
        MatchboxSettings,
    )
}
