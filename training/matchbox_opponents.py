"""A little-trained and a well-trained matchbox opponent. Each is trained once, and then kept."""

import hashlib
import math
import tempfile
from pathlib import Path

from ..base.errors import InputError
from ..games.game import AnyGame
from ..jit.cache import cache_folder

# Games of training, and how a token is picked.
_GRADES = {"matchbox-easy": (100, "drawing"), "matchbox-hard": (10_000, "majority")}
_MOST_CELLS = 12  # on a larger board, few positions come twice in so few games


def matchbox_names(game: AnyGame) -> list[str]:
    return list(_GRADES) if game.board is None or len(game.board.cells) <= _MOST_CELLS else []


def evaluator_spec(name: str, game: AnyGame) -> str:
    """What the Evaluator option takes. Any other name than a matchbox's stays as it is."""
    if name.lower() not in _GRADES:
        return name
    if not matchbox_names(game):
        raise InputError(f"{game.name} has too many positions for {name}; try bachet or tictactoe")
    folder = cache_folder() / "matchboxes"
    try:
        return _trained(folder, name.lower(), game)
    except OSError:  # the cache may be read-only
        return _trained(Path(tempfile.mkdtemp(prefix="anyply-")), name.lower(), game)


def _trained(folder: Path, grade: str, game: AnyGame) -> str:
    from filelock import FileLock

    from ..cli.progress import Progress
    from ..evaluators.policies.matchbox_store import Store
    from ..games.rules import rules_of
    from .matchbox import train

    games, play = _GRADES[grade]
    path = folder / f"{grade}-{hashlib.sha256(game.spec.encode()).hexdigest()[:16]}.sqlite"
    folder.mkdir(parents=True, exist_ok=True)
    rules_of(game).call.compile(0)
    with FileLock(path.with_suffix(".lock")), Store(path, game, seed=1) as store:
        if store.facts.games < games:
            store.set_play(play)
            with Progress(f"training {grade}", games) as progress:
                for played in train(store, game, games, math.inf, logs=False):
                    progress.update(played)
    return str(path)
