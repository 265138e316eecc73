"""The flag --plot."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from ..base.plots import Curve as Curve
from ..base.plots import claim_plot
from ..base.plots import save_plot as save_plot


def plot_path(args: argparse.Namespace, reads: Iterable[str | Path] = ()) -> Path | None:
    return claim_plot(args.plot, reads, args.force)
