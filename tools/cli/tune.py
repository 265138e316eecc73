"""Tune an engine's numeric options by SPSA, in games against itself. The same command resumes.

A --param is an outside engine's option, one of the search's parameters, or a numeric field of your
evaluator. A fourth number, STEP, says by how much it is tried higher and lower.

example:
  anyply tune --game chess --engine nodes=5000 --param futility_margin=65,20,200 \\
      --games 2000 --out futility
"""

from ...base.arguments import FileName
from ...base.settings import FOLDER, setting
from ..arena.tuning import TuningSettings, run_tuning
from .printing import Printing, print_result


class TuningFlags(TuningSettings, Printing):
    out: FileName = setting(FOLDER, "where its state is kept")


def run(settings: TuningFlags) -> int:
    return print_result(run_tuning, settings, first_line_after=5, resumes="tuning")
