"""Go. Read `rules` first; `game` adds superko, final scoring and the simulator.

Playouts run on `chains`, with `patterns` and `tactics`. `ownership` finds dead stones.
"""

from .game import Go

GAME = Go
