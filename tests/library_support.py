"""A user's script that runs in parallel, and what it must print."""

from support import ROOT

EXPERIMENT = ROOT / "tests" / "library" / "experiment.py"
EXPERIMENT_OUTPUT = [
    "started",
    "with a lead of 100: 0.5",
    "with a lead of -100: 0.0",
    "the same games: True",
    "as a net: 0.5",
    "on cells: 4 games",
    "fitted: 0.5",
]
