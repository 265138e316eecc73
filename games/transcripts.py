"""Moves that are written with no spaces between them, as Othello's usually are: `f5d6c3`."""

import re
from collections.abc import Iterable

from .game import AnyGame, Game

_MOVE = re.compile(r"[a-z][0-9]{1,2}|(pass|pa|ps|--)", re.IGNORECASE)
_TRANSCRIPT = re.compile(rf"(?:{_MOVE.pattern}){{2,}}+", re.IGNORECASE)


def split_transcripts(game: AnyGame, texts: Iterable[str]) -> list[str]:
    """One text for each move. Only where a move is one cell, since `e2e4` is one move of chess."""
    if game.board is None or type(game).move_text is not Game.move_text:
        return list(texts)
    moves = []
    for text in texts:
        if _TRANSCRIPT.fullmatch(text) and text.lower() not in game.board.by_name:
            moves += ["pass" if move[1] else move[0] for move in _MOVE.finditer(text)]
        else:
            moves.append(text)
    return moves
