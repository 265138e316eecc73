"""The opponents matchbox-easy and matchbox-hard. Each is trained on first use, and cached."""

import hashlib
import math
import tempfile
from pathlib import Path

from ....base.errors import InputError
from ....base.results import Listener
from ....games.game import AnyGame
from ....jit.cache import cache_folder

# Games of training, and how a token is picked.
_OPPONENTS = {"matchbox-easy": (100, "drawing"), "matchbox-hard": (10_000, "majority")}
_MOST_CELLS = 12  # on a larger board, few positions recur within so few games


def matchbox_names(game: AnyGame) -> list[str]:
    return list(_OPPONENTS) if game.board is None or len(game.board.cells) <= _MOST_CELLS else []


def evaluator_spec(name: str, game: AnyGame, listener: Listener | None = None) -> str:
    """The value for the Evaluator option: a matchbox's file, or any other name unchanged."""
    if name.lower() not in _OPPONENTS:
        return name
    if not matchbox_names(game):
        raise InputError(f"{game.name} has too many positions for {name}; try bachet or tictactoe")
    folder, listener = cache_folder() / "matchboxes", listener or Listener()
    try:
        return _trained(folder, name.lower(), game, listener)
    except OSError:  # the cache may be read-only
        return _trained(Path(tempfile.mkdtemp(prefix="anyply-")), name.lower(), game, listener)


def _trained(folder: Path, name: str, game: AnyGame, listener: Listener) -> str:
    from filelock import FileLock

    from ....evaluators.policies.matchbox_store import Store
    from .elimination import corrections
    from .learners import train

    games, play = _OPPONENTS[name]
    path = folder / f"{name}-2-{hashlib.sha256(game.spec.encode()).hexdigest()[:16]}.sqlite"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")), Store(path, game, seed=1) as store:
        if store.header.games < games:
            store.set_play(play)
            for played in train(store, game, games, math.inf, False):
                listener.update(f"training {name}", played, games)
        if play == "majority" and store.header.games == games:
            # Counted as one game more, so that a store that was cut short here is finished later.
            tokens = [(0, *change) for change in corrections(game, store.boxes(0))]
            store.commit(games + 1, tokens, [])
    return str(path)
