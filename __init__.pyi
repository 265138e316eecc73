"""The public names, for `__init__.py` and for type checkers. docs/python.md describes them."""

from .base.errors import InputError as InputError
from .evaluators.evaluator import Evaluator as Evaluator
from .evaluators.imported import net_evaluator as net_evaluator
from .evaluators.imported import save_evaluator as save_evaluator
from .evaluators.imported import squares_evaluator as squares_evaluator
from .evaluators.policy_net.evaluator import policy_evaluator as policy_evaluator
from .games.board import Board as Board
from .games.board import Cell as Cell
from .games.board import Piece as Piece
from .games.cells.game import CellGame as CellGame
from .games.game import DRAW as DRAW
from .games.game import LOSS as LOSS
from .games.game import WIN as WIN
from .games.game import Game as Game
from .games.records.library import read_records as read_records
from .games.records.library import write_records as write_records
from .games.registry import load_game as load_game
from .games.state import State as State
from .jit.bits import U64 as U64
from .jit.bits import bit as bit
from .jit.bits import lowest as lowest
from .jit.bits import popcount as popcount
from .search.bench import bench as bench
from .search.limits import Limits as Limits
from .search.player import Player as Player
from .tools.analysis.review import analyse as analyse
from .tools.arena.rating_list import ratings as ratings
from .tools.arena.run import match as match
from .tools.arena.tuning import tune as tune
from .tools.book import make_book as make_book
from .tools.playtest.run import playtest as playtest
from .tools.tables import build_tables as build_tables
from .tools.training.selfplay.dataset import Dataset as Dataset
from .tools.training.selfplay.run import selfplay as selfplay
from .tools.training.train import train as train

__version__: str
