"""The engine's options. Light to import, since a handshake lists them."""

import os
import sys
from collections.abc import Sequence
from typing import Literal, NamedTuple

from ..base.errors import InputError, brief, whole_number

FULL_STRENGTH = 10  # the top Level; levels.py has the others
# The rating of each level below that, for UCI_Elo. docs/performance.md has the method.
# Levels 1 and 2 lost nearly every game, so their figures mean little. UCI_Elo starts above them.
LEVEL_ELOS = (-880, -50, 780, 1170, 1770, 1920, 2170, 2370, 2580)
NO_FILE, AUTO = "none", "auto"
FIELD_PREFIX = "Evaluator."  # of an option that sets a field of a user's evaluator

# Each value of the Search option, and the module and class that play it.
SEARCHES = {
    "alphabeta": "alphabeta.deepening.AlphaBeta",
    "mcts": "mcts.search.MonteCarlo",
    "random": "simple.RandomMover",
    "greedy": "simple.Greedy",
    "tactical": "simple.Tactical",
    "minimax": "simple.Minimax",
    "mean": "simple.Mean",
    "fewest-replies": "simple.FewestReplies",
    "most-moves": "simple.MostMoves",
}


def machine_megabytes() -> int:
    if sys.platform == "win32":
        import ctypes

        kilobytes = ctypes.c_ulonglong()
        ctypes.windll.kernel32.GetPhysicallyInstalledSystemMemory(ctypes.byref(kilobytes))
        return kilobytes.value >> 10 or 1024
    return (os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")) >> 20


class Option(NamedTuple):
    name: str
    kind: Literal["string", "spin", "check", "combo", "button"]
    default: str
    least: int = 0
    most: int = 0
    choices: tuple[str, ...] = ()

    def normalise(self, text: str) -> str:
        """The value in its usual spelling. Raises InputError if it is not allowed."""
        text = text.strip()
        if self.kind == "string":
            return self.default if text in ("", "<empty>") else text  # UCI's word for no text
        if self.kind == "spin":
            number = whole_number(text, self.name)
            if not self.least <= number <= self.most:
                raise InputError(
                    f"{self.name} must be from {self.least} to {self.most}, not {number}"
                )
            return str(number)
        choices = self.choices or ("true", "false")
        if text.lower() not in choices:
            known = ", ".join(choices)
            raise InputError(f"{self.name} must be one of {known}, not '{brief(text)}'")
        return text.lower()


OPTIONS = (
    Option("Game", "string", "othello"),
    Option("Evaluator", "string", "auto"),
    Option("Agent", "string", NO_FILE),
    Option("Search", "combo", "auto", choices=("auto", *SEARCHES)),
    Option("Hash", "spin", "32", 1, machine_megabytes()),
    Option("Threads", "spin", "1", 1, 256),
    Option("MultiPV", "spin", "1", 1, 1000),
    Option("Level", "spin", str(FULL_STRENGTH), 1, FULL_STRENGTH),
    Option("UCI_LimitStrength", "check", "false"),
    Option("UCI_Elo", "spin", "1500", 250, LEVEL_ELOS[-1]),
    Option("Book", "string", NO_FILE),
    Option("Tables", "string", NO_FILE),
    Option("Seed", "spin", "0", 0, 2**63 - 1),
    Option("Ponder", "check", "false"),
    Option("UCI_AnalyseMode", "check", "false"),
    Option("UCI_ShowWDL", "check", "false"),
    Option("UCI_Chess960", "check", "false"),
    Option("Move Overhead", "spin", "30", 0, 10_000),
    Option("Resign", "spin", "5", 0, 50),
    Option("GTP_Name", "string", "anyply"),
    Option("Techniques", "string", "auto"),
)


_LISTED = {option.name for option in OPTIONS}


def find_option(name: str, among: Sequence[Option] = OPTIONS) -> Option:
    """Letter case, spaces, hyphens and underscores do not matter.

    Any other name may be a tunable number (`tunables.py`), which only a `Player` can check.
    """
    for option in among:
        if plain_name(option.name) == plain_name(name):
            return option
    return Option(name.strip(), "string", AUTO)


def is_listed(proper_name: str) -> bool:
    return proper_name in _LISTED


def plain_name(name: str) -> str:
    return "".join(name.lower().replace("_", " ").replace("-", " ").split())
