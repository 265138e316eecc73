"""Runs a subcommand's work, and prints its result as text or as JSON."""

import contextlib
import json
import math
import signal
import sys
from collections.abc import Callable
from typing import TypeVar

from ...base.results import Summary, WorkInterrupt
from ...base.settings import SWITCH, setting
from ..parallel.settings import Reporting
from .progress import notify, reported


class Printing(Reporting):
    json: bool = setting(SWITCH, "print the result as one JSON object", default=False)


S = TypeVar("S", bound=Printing)


def print_result(
    work: Callable[[S], Summary], settings: S, first_line_after: float = math.inf, resumes: str = ""
) -> int:
    """Also of work that is interrupted, which may be one that `resumes`. Returns the exit code."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        # A plug-in's prints must stay out of the result on stdout.
        with contextlib.redirect_stdout(sys.stderr), reported(settings, first_line_after):
            result, code = work(settings), 0
    except WorkInterrupt as interrupt:
        if resumes:
            notify(f"interrupted; the same command resumes the {resumes}")
        result, code = interrupt.result, 130
    print(json.dumps(result) if settings.json else result)
    return code
