"""Go. Read `rules` first; `game` adds superko, final scoring and the simulator.

Playouts run on `chains`, with `patterns` and `tactics`. `ownership` finds dead stones,
`scoring` counts a finished game, and `closing` says when the engine may pass.
"""

from .game import Go

GAME = Go
