"""Chess on bitboards.

Reading order: `attacks`, `position` (making a move), `moves` (legal move generation), `see`, then
`rules`, which is the game. `features` and `endings` evaluate; `fen` and `notation` handle text.
Chess960 shares all of it: only its start positions and its text differ.
"""

from .rules import Chess

GAME = Chess
