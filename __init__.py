"""anyply: any game, any evaluator, any GUI. docs/python.md describes the names exported here."""

import importlib

__version__ = "0.2.0"
__all__ = [
    "DRAW",
    "LOSS",
    "U64",
    "WIN",
    "Board",
    "Cell",
    "CellGame",
    "Dataset",
    "Evaluator",
    "Game",
    "InputError",
    "Limits",
    "Piece",
    "Player",
    "State",
    "analyse",
    "bit",
    "build_tables",
    "load_game",
    "lowest",
    "make_book",
    "match",
    "net_evaluator",
    "popcount",
    "read_records",
    "save_evaluator",
    "selfplay",
    "squares_evaluator",
    "train",
    "write_records",
]

TYPE_CHECKING = False  # type checkers go by the name, and the engine's start is spared `typing`
if TYPE_CHECKING:
    from .analysis.library import analyse
    from .arena.run import match
    from .base.errors import InputError
    from .evaluators.evaluator import Evaluator
    from .evaluators.imported import net_evaluator, save_evaluator, squares_evaluator
    from .games.board import Board, Cell, Piece
    from .games.cell_game import CellGame
    from .games.game import DRAW, LOSS, WIN, Game
    from .games.registry import load_game
    from .games.state import State
    from .jit.bits import U64, bit, lowest, popcount
    from .records.library import read_records, write_records
    from .search.limits import Limits
    from .search.player import Player
    from .training.book.make import make_book
    from .training.selfplay.dataset import Dataset
    from .training.selfplay.run import selfplay
    from .training.tables.build import build_tables
    from .training.train import train
else:
    # Imported on first use, since the engine's handshake must not wait for numpy.
    _HOMES = {
        "analysis.library": ("analyse",),
        "records.library": ("read_records", "write_records"),
        "evaluators.evaluator": ("Evaluator",),
        "games.board": ("Board", "Cell", "Piece"),
        "base.errors": ("InputError",),
        "games.game": ("DRAW", "LOSS", "WIN", "Game"),
        "games.registry": ("load_game",),
        "games.state": ("State",),
        "jit.bits": ("U64", "bit", "lowest", "popcount"),
        "search.limits": ("Limits",),
        "search.player": ("Player",),
        "games.cell_game": ("CellGame",),
        "arena.run": ("match",),
        "training.selfplay.run": ("selfplay",),
        "training.selfplay.dataset": ("Dataset",),
        "training.train": ("train",),
        "training.book.make": ("make_book",),
        "training.tables.build": ("build_tables",),
        "evaluators.imported": ("net_evaluator", "save_evaluator", "squares_evaluator"),
    }

    def __getattr__(name):
        for module, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(f".{module}", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return [*__all__, "__version__"]
