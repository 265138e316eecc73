"""Chess and Chess960 as a `Game`. One compiled search serves both."""

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

from ...base.errors import InputError, brief
from ...jit.bits import U64, bit, mix, popcount
from ...jit.memory import Array
from ..actions import MoveReader, MoveReading
from ..board import Cell
from ..game import DRAW, LOSS, MOVE_KEYS, AnyGame, Game, Grid, NetInputs, later_parameter
from ..parts.customs import Customs
from ..parts.endgame import Endgame
from ..parts.features import Features
from ..parts.patterns import MovePatterns, Pattern
from ..parts.tablebase import PieceRules, Tablebase, TableRules
from ..parts.tactics import NO_CAPTURE, Tactics
from . import endings, features, fen, notation
from .attacks import KING_ATTACKS, KNIGHT_ATTACKS, bishop_attacks, on_both_colours, rook_attacks
from .board import (
    BOARD,
    CHESS960_STARTS,
    PATTERNS,
    chess960_fen,
    pieces_among,
    square_name,
    tapered_tables,
)
from .moves import count_legal_moves, has_free_pawn_push, legal_moves
from .position import (
    BISHOP,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    Position,
    attacked_squares,
    by_kind,
    find_checkers,
    gives_direct_check,
    is_capture,
    is_castling,
    is_promotion,
    moves_diagonally,
    moves_straight,
    null_move,
    origin_of,
    piece_of,
    piece_on,
    play,
    promotion_of,
    target_of,
)
from .see import PIECE_VALUES, good_captures, loses_material, see_below

_START = tuple(fen.read_fen(fen.START))
_HASH_MULTIPLIER = U64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio
_KINDS = KING + 1
_FIFTY_MOVES = 100  # plies
_MAX_PHASE = 24  # the start's material, at 1 for a minor piece, 2 for a rook and 4 for a queen


class SquaresReader(MoveReader):
    def parts(self, game: AnyGame, pos: Position, move: int) -> tuple[int, int, int]:
        return origin_of(move), target_of(move), QUEEN - promotion_of(move)


class Chess(
    Game[Position], Tactics, Features, Endgame, Tablebase, Customs, MovePatterns, MoveReading
):
    variant: str = later_parameter("standard", ("standard", "960"))

    sides = fen.SIDES
    titles: ClassVar = {"Chess": {"variant": "standard"}, "Chess960": {"variant": "960"}}
    max_moves = 416  # fifteen queens with 27 moves each, and a king
    draws_need_claim = True
    null_move_texts = ("0000", "--", "Z0")
    default_evaluator = "nnue"
    default_protocol = "uci"
    clear_lead = 200
    search_tuning: ClassVar = {
        "techniques": "quiescence quiescence-table singular-extension reductions"
        " adaptive-reductions null-move continuation-history futility see-pruning endings"
        " correction-history capture-history pawn-history threat-history",
        "bench_depth": 11,
        "aspiration_margin": 20,
        "futility_margin": 55,
        "razoring_margin": 580,
        "see_margin": 75,
        "double_extension_margin": 20,
        "correction_margin": 1150,
        "null_move_reduction": 5,
        "reduction_percent": 84,
        "base_reduction": -10,
        "cut_node_reduction": 230,
        "worsening_reduction": 105,
        "killer_reduction": -150,
        "history_per_ply": 7500,
        "late_move_count": 7,
        "history_bonus": 560,
        "base_moves": 20.0,
        "patience_percent": 160,
    }
    board = BOARD
    royal_piece = "king"
    net_inputs = NetInputs(king="king")
    phases = _MAX_PHASE + 1
    feature_tables = features.TABLES
    max_features = features.MAX_FEATURES

    @property
    def is_960(self) -> bool:
        return self.variant == "960"

    def is_played_as(self, spec: str, ignored: Iterable[str] = ()) -> bool:
        """Chess960 includes standard chess, so its weights, openings and tables serve."""
        return spec == self.name or super().is_played_as(spec, ignored)

    def start(self) -> Position:
        return Position(*_START)

    def start_fens(self) -> Sequence[str]:
        return [chess960_fen(n) for n in range(CHESS960_STARTS)] if self.is_960 else ()

    def moves(self, pos: Position, out: Array) -> int:
        return legal_moves(pos, out)

    def count_moves(self, pos: Position, scratch: Array) -> int:
        return count_legal_moves(pos)

    def is_over(self, pos: Position, scratch: Array) -> bool:
        return not has_free_pawn_push(pos) and count_legal_moves(pos) == 0

    def play(self, pos: Position, move: int) -> Position:
        return play(pos, move)

    def outcome(self, pos: Position) -> int:
        return LOSS if pos.checkers else DRAW

    def side(self, pos: Position) -> int:
        return pos.plies & 1

    def hash(self, pos: Position) -> U64:
        # Three bitboards tell the six kinds of piece apart. Two chains of mixes run in parallel.
        kinds = mix(mix(pos.plies & 1, pos.diagonal | pos.pawns), pos.straight | pos.knights)
        return mix(kinds ^ mix(mix(0, pos.own), pos.rights), pos.pawns | pos.knights | pos.kings)

    def drawn(self, pos: Position) -> bool:
        if pos.clock >= _FIFTY_MOVES:
            return not is_checkmate(pos)
        return lacks_mating_material(pos)

    def reversible_plies(self, pos: Position) -> int:
        return pos.clock

    def plies_to_draw(self, pos: Position) -> int:
        return _FIFTY_MOVES - pos.clock

    def ending(self, pos: Position) -> str:
        if is_checkmate(pos):
            return "checkmate"
        if lacks_mating_material(pos):
            return "insufficient material"
        return "the fifty-move rule" if count_legal_moves(pos) else "stalemate"

    def has_winning_material(self, pos: Position, side: int) -> bool:
        """FIDE 6.9: a mate must be possible, if only with the other side's help."""
        own, other = (pos.own, pos.other) if side == self.side(pos) else (pos.other, pos.own)
        minors = own & (pos.knights | pos.diagonal)
        if own & (pos.pawns | pos.straight):
            return True
        if own & pos.knights:  # a lone one needs a piece to hem the king in, and a queen will not
            queens = pos.diagonal & pos.straight
            return popcount(minors) > 1 or bool(other & ~(pos.kings | queens))
        bishops = pos.diagonal & ~pos.straight
        return bool(minors and (on_both_colours(bishops) or pos.pawns or pos.knights))

    def planes(self, pos: Position) -> tuple[U64, ...]:
        white, black = (pos.other, pos.own) if pos.plies & 1 else (pos.own, pos.other)
        return pieces_among(pos, white) + pieces_among(pos, black)

    def phase(self, pos: Position) -> int:
        left = popcount(pos.knights | pos.diagonal) + 2 * popcount(pos.straight)
        return max(_MAX_PHASE - left - popcount(pos.diagonal & pos.straight), 0)

    def tables(self) -> dict[str, Sequence[Grid]]:
        return {"tapered": tapered_tables()}

    def patterns(self) -> Sequence[Sequence[str]]:
        return PATTERNS

    def list_features(self, planes: Sequence[U64], side: int, out: Array) -> int:
        return features.list_features(planes, side, out)

    def priority(self, pos: Position, move: int, depth: int) -> int:
        """MVV-LVA for good captures; captures that lose by SEE and underpromotions come last."""
        if not (is_capture(pos, move) | is_promotion(move)):
            return 0
        gain = int(PIECE_VALUES[piece_on(pos, target_of(move))])
        if is_promotion(move):
            return gain + int(PIECE_VALUES[QUEEN]) if promotion_of(move) == QUEEN else -1
        # At depth 0 the moves come from `captures`, which has dropped the losing ones.
        return -1 if depth and loses_material(pos, move) else gain + KING - piece_of(move)

    def move_key(self, move: int) -> int:
        return move & (MOVE_KEYS - 1)

    def move_readers(self) -> Sequence[MoveReader]:
        return [SquaresReader(cells=2, variants=4)]

    def piece_to(self, move: int) -> int:
        return 64 * piece_of(move) + target_of(move)

    def capture_key(self, pos: Position, move: int) -> int:
        if not is_capture(pos, move) | is_promotion(move):
            return NO_CAPTURE
        return KING * self.piece_to(move) + piece_on(pos, target_of(move))

    def threats(self, pos: Position) -> U64:
        return attacked_squares(pos)

    def exposure(self, threats: U64, move: int) -> int:
        return 2 * int((threats >> origin_of(move)) & 1) + int((threats >> target_of(move)) & 1)

    def is_quiet(self, pos: Position, move: int) -> bool:
        """All but promotions, and the captures and checks that lose no material."""
        is_forcing = is_capture(pos, move) | gives_direct_check(pos, move)
        return not is_promotion(move) and (not is_forcing or loses_material(pos, move))

    def see_below(self, pos: Position, move: int, threshold: int) -> bool:
        return not is_promotion(move) and see_below(pos, move, threshold)

    def correction_keys(self, pos: Position) -> tuple[U64, U64, U64]:
        """Of the pawns, of White's other pieces, and of Black's."""
        planes, white, black = self.planes(pos), U64(0), U64(0)
        for kind in range(KNIGHT, _KINDS):
            white = (white ^ (white >> 29) ^ planes[kind]) * _HASH_MULTIPLIER
            black = (black ^ (black >> 29) ^ planes[_KINDS + kind]) * _HASH_MULTIPLIER
        return mix(planes[PAWN] * _HASH_MULTIPLIER, planes[_KINDS + PAWN]), white, black

    def captures(self, pos: Position, out: Array) -> int:
        return good_captures(pos, out)

    def forced(self, pos: Position) -> bool:
        return pos.checkers != 0

    def adjusted_score(self, pos: Position, score: int) -> int:
        return endings.adjusted_score(pos, score)

    def allows_null_move(self, pos: Position) -> bool:
        return (pos.own & ~(pos.pawns | pos.kings)) != 0  # with pawns alone, zugzwang is common

    def null_move(self, pos: Position) -> Position:
        return null_move(pos)

    def after_null_move(self, pos: Position) -> Position:
        return null_move(pos)._replace(clock=pos.clock + 1)

    def move_text(self, pos: Position, move: int) -> str:
        if self.is_960 and is_castling(move):
            return "".join(notation.king_and_rook(pos, move))
        return notation.write_coordinates(move)

    def move_path(self, pos: Position, move: int) -> tuple[str, ...]:
        return self.move_paths(pos, move)[0]

    def move_paths(self, pos: Position, move: int) -> list[tuple[str, ...]]:
        """To castle, the king goes to its target or onto its rook."""
        origin, target = square_name(origin_of(move)), square_name(target_of(move))
        paths: list[tuple[str, ...]] = [(origin, target)] if origin != target else []
        if is_castling(move):
            paths.insert(0 if self.is_960 else 1, notation.king_and_rook(pos, move))
        return list(dict.fromkeys(paths))

    def move_pattern(self, text: str) -> Pattern | None:
        return notation.move_pattern(text)

    def move_facts(self, pos: Position, move: int) -> int:
        return notation.move_facts(move)

    def parse_move(self, pos: Position, text: str, legal: Sequence[int]) -> int:
        return notation.read_move(pos, text, legal)

    def set_up(self, planes: tuple[U64, ...], side: int) -> Position:
        return fen.set_up(planes, side)

    def with_pieces(
        self, pos: Position, pieces: Mapping[Cell, tuple[int | None, str]], side: int
    ) -> Position:
        kept = pos.rights if self.is_960 else None
        return fen.with_castling(super().with_pieces(pos, pieces, side), kept)

    def position_text(self, pos: Position) -> str:
        return fen.write_fen(pos)

    def parse_position(self, text: str) -> Position:
        if self.is_960 and text.isascii() and text.isdigit():
            if len(text) > 3 or int(text) >= CHESS960_STARTS:
                raise InputError(f"Chess960's start positions are 0 to 959, not {brief(text)}")
            text = chess960_fen(int(text))
        return fen.read_fen(text, self.is_960)

    # For endgame tables.

    def table_rules(self) -> TableRules:
        pawn, king = PieceRules("P", rows=range(1, 7)), PieceRules("K", is_royal=True)
        return TableRules("chess", (pawn, *map(PieceRules, "NBRQ"), king), "all")

    def place(self, planes: Array, side: int) -> Position:
        own = other = none = U64(0)
        for kind in range(_KINDS):
            own |= planes[_KINDS * side + kind]
            other |= planes[_KINDS * (1 - side) + kind]
        queens = _of_both_sides(planes, QUEEN)
        pieces = (
            _of_both_sides(planes, PAWN),
            _of_both_sides(planes, KNIGHT),
            _of_both_sides(planes, BISHOP) | queens,
            _of_both_sides(planes, ROOK) | queens,
            _of_both_sides(planes, KING),
        )
        checkers = find_checkers(Position(*pieces, own, other, none, none, 0, side))
        return Position(*pieces, own, other, none, checkers, 0, side)

    def is_legal(self, pos: Position) -> bool:
        return find_checkers(null_move(pos)) == 0

    def is_reversible(self, pos: Position, move: int) -> bool:
        return (piece_of(move) != PAWN) & (not pos.other & bit(target_of(move)))

    def has_rights(self, pos: Position) -> bool:
        return pos.rights != 0

    def about_to_draw(self, pos: Position) -> Position:
        last = _FIFTY_MOVES - 1
        return Position(
            *by_kind(pos), pos.own, pos.other, pos.rights, pos.checkers, last, pos.plies
        )

    def origins(self, plane: int, square: int, empty: U64) -> U64:
        kind, reach = plane % _KINDS, U64(0)
        if kind == KING:
            reach = KING_ATTACKS[square]
        if kind == KNIGHT:
            reach = KNIGHT_ATTACKS[square]
        if moves_diagonally(kind):
            reach |= bishop_attacks(square, ~empty)
        if moves_straight(kind):
            reach |= rook_attacks(square, ~empty)
        return reach & empty


def _of_both_sides(planes: Array, kind: int) -> U64:
    return U64(planes[kind] | planes[_KINDS + kind])


def is_checkmate(pos: Position) -> bool:
    return pos.checkers != 0 and count_legal_moves(pos) == 0


def lacks_mating_material(pos: Position) -> bool:
    """Insufficient material: bare kings, a lone knight, or bishops all of one colour."""
    if pos.pawns | pos.straight:
        return False
    if pos.knights:
        return popcount(pos.knights | pos.diagonal) == 1
    return not on_both_colours(pos.diagonal)
