"""The interface of a game: four required methods, and optional ones that have defaults.

A position is a flat tuple of integers (`int` or `U64`), and a move is an `int` that is not
negative. A pass is a move, and a move that leaves the side to move as it was gives an extra turn.
The methods marked "compiled" run inside the search and trust their input; the others are plain
Python and check theirs.

A built-in game may also inherit optional parts, which are not public: `Tactics`, `Endgame`,
`Features`, `MovePatterns`, `Playouts` (in simulator.py) and `HistoryRules` (in state.py).
"""

import contextlib
import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeAlias, TypeVar

from ..base.errors import IllegalMoveError, InputError, MalformedMoveError, brief, whole_number
from ..jit.bits import U64, as_words, mix, unsigned
from ..jit.faults import PluginError
from ..jit.memory import Array
from ..jit.struct import Comparison, ResultRange, Struct, is_users
from .actions import actions_of
from .board import Board, Cell, Piece
from .checks import trials

Position: TypeAlias = Any
P = TypeVar("P", bound=tuple[Any, ...])
T = TypeVar("T")
Grid: TypeAlias = Sequence[Sequence[float]]

WIN, DRAW, LOSS = 1, 0, -1
MAX_MARGIN = 3_000_000  # an outcome is nearer to 0 than this
NO_MOVE = -1
NULL_MOVE = -2  # a turn that a record or a GUI skips; never one of the legal moves
MOVE_KEYS = 1 << 14
OWN_EVALUATOR = "game"  # the name of the evaluator that calls `Game.own_score`

_BAD_SIDE = (
    "the side to move is {}, but must be 0 or 1; make it the position's last item, or write a"
    " method side(self, pos)"
)
_BAD_KEY = f"move_key() must be from 0 to {MOVE_KEYS - 1}, not {{}}, and no move may be negative"


def later_parameter(default: T, choices: Sequence[T] = (), only_scores: bool = False) -> T:
    """A parameter that came after a release. At its default it is left out of the game's `spec`,
    so what was stored under that name still fits.

    One that `only_scores` changes no move, so weights and openings serve for any value of it.
    """
    metadata = {"is_later": True, "choices": tuple(choices), "only_scores": only_scores}
    return dataclasses.field(default=default, metadata=metadata)


class NetInputs(NamedTuple):
    """What a game may say about the NNUE that suits it. The default serves any board."""

    units: int = 128  # for each player's view
    uses_patterns: bool = False  # the contents of each of the game's patterns are an input too
    # Each view is mirrored so that its player's piece of this kind is on the left.
    king: str = ""


class _ActionCount:
    """Unlike a property, it leaves a game free to have an attribute of that name."""

    def __get__(self, game: Any, _: type | None = None) -> int:
        return 0 if game is None else actions_of(game.as_game()).size


class GameDefinition(Struct):
    """What `Game` and `CellGame` share. The fields, all with defaults, are the parameters."""

    name: ClassVar[str]
    sides: ClassVar[tuple[str, str]] = ("first", "second")
    extra_planes: ClassVar[int] = 0  # for a policy net, from `fill_planes`
    actions = _ActionCount()  # how many logits a policy net gives; `State.action` numbers the moves

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if GameDefinition not in cls.__bases__ and not hasattr(cls, "name"):
            cls.name = cls.__name__.lower()

    @property
    def spec(self) -> str:
        """The name with its parameters, as `--game` takes it."""
        values = [
            (field.name, getattr(self, field.name))
            for field in self.parameters()
            if not field.metadata.get("is_later") or getattr(self, field.name) != field.default
        ]
        settings = ",".join(f"{name}={str(value).lower()}" for name, value in values)
        return f"{self.name}:{settings}" if settings else self.name

    @classmethod
    def parameters(cls) -> list["dataclasses.Field[Any]"]:
        return [field for field in dataclasses.fields(cls) if field.init]

    def as_game(self) -> "AnyGame":
        """The `Game` that the search and all the tools use."""
        raise NotImplementedError

    def written(self) -> "GameDefinition":
        """The game as its author wrote it."""
        return self


class Game(GameDefinition, Generic[P]):
    """Subclass this. The fields, all with defaults, are the game's parameters."""

    max_moves: ClassVar[int] = 256  # in any one position
    max_depth: ClassVar[int] = 128  # plies that a search may look ahead
    pass_move: ClassVar[int] = NO_MOVE
    draws_need_claim: ClassVar[bool] = False  # whether play may go on after a draw by rule

    default_evaluator: ClassVar[str] = "none"
    default_search: ClassVar[str] = "alphabeta"
    default_protocol: ClassVar[str] = "ugi"  # which outside engines of this game mostly speak
    clear_lead: ClassVar[int] = 100  # the score at which the leader wins about three games in four
    search_tuning: ClassVar[dict[str, Any]] = {}  # in place of the defaults of `SearchParameters`

    # Set from the hooks that a subclass has, so that the search can leave out what is unused.
    has_captures: ClassVar[bool]
    can_repeat: ClassVar[bool]
    may_hide_counter: ClassVar[bool]
    moves_are_cells: ClassVar[bool]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.has_captures = cls.captures is not Game.captures or cls.forced is not Game.forced
        inherited = {it for base in cls.__bases__ if issubclass(base, Game) for it in base.__mro__}
        with_mixins = set(cls.__mro__) - inherited
        own = {name for scope in with_mixins for name in vars(scope)}
        if "counts_material" not in own:
            cls.counts_material |= "captures" in own or "forced" in own
        cls.moves_are_cells = cls.move_text is Game.move_text
        cls.can_repeat = cls.reversible_plies is not Game.reversible_plies
        cls.may_hide_counter = cls.drawn is not Game.drawn and cls.hash is not Game.hash

    def as_game(self) -> "AnyGame":
        return self

    def _comparison(self, others: Sequence[Struct]) -> Comparison | None:
        return trials.comparison_of(self) if is_users(type(self.written())) else None

    def _result_ranges(self) -> dict[str, ResultRange]:
        most = self.max_moves
        count = f"must return how many moves it wrote to `out`, not {{}}; max_moves is {most}"
        return {
            "side": ResultRange(2, _BAD_SIDE, "play"),
            "moves": ResultRange(int(most) + 1, f"moves() {count}", "moves"),
            "captures": ResultRange(int(most) + 1, f"captures() {count}", "captures"),
            "move_key": ResultRange(MOVE_KEYS, _BAD_KEY, "moves"),
        }

    def is_played_as(self, spec: str, ignored: Iterable[str] = ()) -> bool:
        """Whether `spec` names this game, apart from `ignored` and `only_scores` parameters."""
        left_out = {field.name for field in self.parameters() if field.metadata.get("only_scores")}
        left_out.update(ignored)

        def name_and_settings(text: str) -> tuple[str, set[str]]:
            name, _, settings = text.partition(":")
            return name, {
                it for it in settings.split(",") if it and it.split("=")[0] not in left_out
            }

        return name_and_settings(spec) == name_and_settings(self.spec)

    # The rules (compiled).

    def start(self) -> P:
        raise NotImplementedError(f"{type(self).__name__} needs a method start(self)")

    def moves(self, pos: P, out: Array) -> int:
        """Write the legal moves to `out` and return their number, which is 0 once it is over."""
        raise NotImplementedError(f"{type(self).__name__} needs a method moves(self, pos, out)")

    def play(self, pos: P, move: int) -> P:
        raise NotImplementedError(f"{type(self).__name__} needs a method play(self, pos, move)")

    def outcome(self, pos: P) -> int:
        """For the side to move, with no moves left: WIN, DRAW, LOSS or a margin in hundredths."""
        raise NotImplementedError(f"{type(self).__name__} needs a method outcome(self, pos)")

    def side(self, pos: P) -> int:
        """0 if the first player is to move, else 1."""
        return int(pos[-1])

    def hash(self, pos: P) -> U64:
        """Equal for positions that count as the same."""
        key = U64(0)
        for word in as_words(pos):
            key = mix(key, word)
        return key

    def drawn(self, pos: P) -> bool:
        """Whether a rule other than repetition draws the game, although there are moves."""
        return False

    def reversible_plies(self, pos: P) -> int:
        """How far back this position could have stood before. Its third occurrence draws."""
        return 0

    def plies_to_draw(self, pos: P) -> int:
        """For so many plies, no counter that `hash` leaves out can make the game `drawn`.

        The search takes a win from its table only if it comes that soon.
        """
        return 0 if self.may_hide_counter else 1 << 30

    # For evaluators. `planes` and `phase` are compiled.

    board: ClassVar[Board | None] = None
    phases: ClassVar[int] = 1
    # Whether having more pieces is the main advantage. Training then starts from their values.
    counts_material: ClassVar[bool] = False
    royal_piece: ClassVar[str] = ""  # the name of the board's piece that can be in check
    net_inputs: ClassVar[NetInputs] = NetInputs()

    def planes(self, pos: P) -> tuple[U64, ...]:
        """The pieces as bitboards: the first player's, then the second's, as `board` says."""
        raise NotImplementedError(f"{type(self).__name__} needs a method planes(self, pos)")

    def phase(self, pos: P) -> int:
        """From 0 in the opening to `phases - 1` at the end."""
        return 0

    def own_score(self, pos: P) -> int:
        """A `CellGame`'s `evaluate`. Compiled."""
        raise NotImplementedError

    def tables(self) -> dict[str, Sequence[Grid]]:
        """Named tables for `squares`, as in a table file. The first is its default."""
        return {}

    def patterns(self) -> Sequence[Sequence[str]]:
        """Groups of cells, by name, for the `regression` evaluator. Images need not be listed."""
        return ()

    # For policy nets. They are compiled, and get zeros, which they index by bit.

    def fill_planes(self, pos: P, planes: Array) -> None:
        """Set `planes[plane, bit]` to whatever helps a net, from -1 to 1."""

    def fill_owners(self, pos: P, owners: Array) -> None:
        """At the game's end: 1 for the first player's cells, and -1 for the second's."""

    # For a faster or deeper search (compiled).

    def count_moves(self, pos: P, scratch: Array) -> int:
        return self.moves(pos, scratch)

    def is_over(self, pos: P, scratch: Array) -> bool:
        return self.count_moves(pos, scratch) == 0

    def priority(self, pos: P, move: int, depth: int) -> int:
        """Moves are tried from high to low. Among moves of priority 0, history decides."""
        return 0

    def move_key(self, move: int) -> int:
        """A number below MOVE_KEYS that seldom stands for two moves of one position."""
        return default_move_key(move)

    def is_quiet(self, pos: P, move: int) -> bool:
        """Whether the move may be searched less deeply, or skipped where it looks hopeless."""
        return True

    def captures(self, pos: P, out: Array) -> int:
        """Like `moves`, for the moves that are worth playing out before an evaluation."""
        return 0

    def forced(self, pos: P) -> bool:
        """Whether the mover must act (in check, or bound to capture), so cannot be evaluated."""
        return False

    def playout_move(self, pos: P, moves: Array, drawn_move: int) -> int:
        """Which of `moves` a playout makes. `drawn_move` is one at random."""
        return drawn_move

    # Notation. By default a move is a cell's bit, and a position is the text of its cells.

    @property
    def goal_text(self) -> str:
        """How to win, in a sentence, where people may not know."""
        return ""

    def start_fens(self) -> Sequence[str]:
        """If each game draws one of many start positions, as in Chess960: their texts."""
        return ()

    def ending(self, pos: P) -> str:
        """Why the game is over or `drawn`, in a few words."""
        return "by the rules"

    def has_winning_material(self, pos: P, side: int) -> bool:
        """Whether `side` could still win. If not, the other's flag falling only draws."""
        return True

    def move_text(self, pos: P, move: int) -> str:
        if move == self.pass_move:
            return "pass"
        return self.board.by_bit[move].name if self.board else str(move)

    def move_path(self, pos: P, move: int) -> tuple[str, ...]:
        """The names of the cells that a move visits, in order. A pass has none."""
        text = self.move_text(pos, move)
        return (text,) if self.board and text in self.board.by_name else ()

    def move_paths(self, pos: P, move: int) -> list[tuple[str, ...]]:
        """Every way to click the move, where `move_path` is not the only one."""
        return [self.move_path(pos, move)]

    def parse_move(self, pos: P, text: str, legal: Sequence[int]) -> int:
        """The one of the `legal` moves that `text` names. An error's message is a predicate."""
        wanted = text.lower()
        for move in legal:
            if self.move_text(pos, move).lower() == wanted:
                return move
        is_cell = self.board is not None and wanted in self.board.by_name
        if is_cell or wanted == "pass" or wanted.isdigit():
            raise IllegalMoveError("is illegal")
        raise MalformedMoveError(f"is malformed: it is no move of {self.name}")

    def set_up(self, planes: tuple[U64, ...], side: int) -> P:
        """The inverse of `planes` and `side`. Raise InputError if it cannot be played.

        Without it, the text of a position is its numbers.
        """
        raise NotImplementedError

    def position_text(self, pos: P) -> str:
        if self.board and type(self).set_up is not Game.set_up:
            return self.board.write(self.planes(pos), self.side(pos))
        return " ".join(str(int(number)) for number in pos)

    def parse_position(self, text: str) -> P:
        if self.board and type(self).set_up is not Game.set_up:
            return self.set_up(*self.board.read(text))
        model, words = self.start(), text.split()
        if len(words) != len(model):
            raise InputError(f"a position of {self.name} is {len(model)} numbers: '{brief(text)}'")
        numbers = [whole_number(word, "each part of a position", 20) for word in words]
        for part, number in zip(model, numbers, strict=True):
            if not -(2**63) <= number < (2**63 if type(part) is int else 2**64):
                raise InputError(f"a part of the position is too large for 64 bits: {number}")
        pos: P = like(model, numbers)
        with contextlib.suppress(PluginError):  # which would blame the game for the text
            if self.side(pos) in (0, 1):
                return pos
        raise InputError(f"the position '{brief(text)}' has no side to move")

    def cell_array(self, pos: P) -> Array:
        """`State.cells`. Without it, those are the board's pieces."""
        raise NotImplementedError

    def variables_of(self, pos: P) -> Any:
        """None for a game that declares no `variables`."""
        return None

    def shown_pieces(self, pos: P) -> Iterator[tuple[Cell, int | None, Piece]]:
        """What people see on each cell that is not empty, and whose it is, if anyone's."""
        if board := self.board:
            for cell, side, kind in board.occupants(self.planes(pos)):
                yield cell, side, board.pieces[kind]

    def shown_variables(self, pos: P) -> list[str]:
        """What people are told of the position beside its board, a line for each thing."""
        return []

    def own_drawing(self, pos: P) -> str:
        """A `CellGame`'s `draw`, which the terminal shows in place of its own picture."""
        return ""

    def placeable_pieces(self) -> list[tuple[int | None, Piece]]:
        """What a person may put on the cells to set up a position, as `shown_pieces` gives it."""
        if not self.board or self.board.piles or type(self).set_up is Game.set_up:
            return []
        return [(side, piece) for side in (0, 1) for piece in self.board.pieces]

    def with_pieces(self, pos: P, pieces: Mapping[Cell, tuple[int | None, str]], side: int) -> P:
        """`pos` with another mover and other pieces, each given by its owner and its name."""
        assert self.board
        kinds = [piece.name for piece in self.board.pieces]
        occupants = [(cell, owner or 0, kinds.index(it)) for cell, (owner, it) in pieces.items()]
        return self.set_up(self.board.planes_of(occupants), side)

    def draw(self, pos: P) -> str:
        return self.board.draw(self.planes(pos)) if self.board else self.position_text(pos)


AnyGame: TypeAlias = Game[Any]


def part_of(game: AnyGame, part: type[T]) -> T:
    """The game itself if it has this optional part, or else the part's defaults."""
    return game if isinstance(game, part) else part()


def turn_sign(game: AnyGame, pos: Position, after: Position) -> int:
    """What turns a score at `after` into one at `pos`: -1, or 1 for an extra turn. Compiled."""
    return 1 if game.side(after) == game.side(pos) else -1


def default_move_key(move: int) -> int:
    return move if move < MOVE_KEYS else int((unsigned(move) * 0x2545F4914F6CDD1D) >> 50)


def is_same_game(one: AnyGame, other: AnyGame) -> bool:
    return one is other or (type(one.written()) is type(other.written()) and one.spec == other.spec)


def like(model: Position, numbers: Sequence[int]) -> Position:
    """A position of `model`'s type, from plain integers."""
    parts = [
        number if type(part) is int else unsigned(number)
        for part, number in zip(model, numbers, strict=False)
    ]
    return tuple.__new__(type(model), parts)
