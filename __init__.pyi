"""The public names, for `__init__.py` and for type checkers. docs/python.md describes them."""

from .analysis.library import analyse as analyse
from .arena.run import match as match
from .base.errors import InputError as InputError
from .evaluators.evaluator import Evaluator as Evaluator
from .evaluators.imported import net_evaluator as net_evaluator
from .evaluators.imported import save_evaluator as save_evaluator
from .evaluators.imported import squares_evaluator as squares_evaluator
from .games.board import Board as Board
from .games.board import Cell as Cell
from .games.board import Piece as Piece
from .games.cell_game import CellGame as CellGame
from .games.game import DRAW as DRAW
from .games.game import LOSS as LOSS
from .games.game import WIN as WIN
from .games.game import Game as Game
from .games.registry import load_game as load_game
from .games.state import State as State
from .jit.bits import U64 as U64
from .jit.bits import bit as bit
from .jit.bits import lowest as lowest
from .jit.bits import popcount as popcount
from .records.library import read_records as read_records
from .records.library import write_records as write_records
from .search.limits import Limits as Limits
from .search.player import Player as Player
from .training.book.make import make_book as make_book
from .training.selfplay.dataset import Dataset as Dataset
from .training.selfplay.run import selfplay as selfplay
from .training.tables.build import build_tables as build_tables
from .training.train import train as train

__version__: str
