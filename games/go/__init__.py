"""Go. Read `rules` first; `game` adds superko, the final count and playouts."""

from .game import Go

GAME = Go
