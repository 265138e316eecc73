"""Line charts for the argument `plot`. matplotlib is an extra, so it is imported late."""

import importlib.util
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .arguments import argument, file_path
from .errors import InputError, UsageError
from .files import atomic_write, open_binary
from .outputs import FileKind, claim_output

_SUFFIXES = (".png", ".svg", ".pdf")
# How matplotlib's files begin: it names itself in a PNG or SVG, and has its own PDF comment.
_SIGNATURES = (b"Matplotlib", b"\n%\xac\xdc \xab\xba\n")


class Curve(NamedTuple):
    label: str
    x: Sequence[float]
    y: Sequence[float]
    band: tuple[Sequence[float], Sequence[float]] | None = None  # an interval's lows and highs
    marks: Mapping[int, str] | None = None  # the points to pick out, by index, with their labels


def _verify_plot(path: Path) -> None:
    """A photograph or a paper has the suffix of a plot, but must not be replaced by one."""
    with open_binary(path) as stream:
        start = stream.read(1024)
    is_picture = start.startswith((b"\x89PNG", b"<?xml", b"%PDF"))
    if not is_picture or not any(signature in start for signature in _SIGNATURES):
        raise InputError("anyply did not draw it")


def claim_plot(plot: object, reads: Iterable[str | Path], force: bool) -> Path | None:
    """The checked path, if a plot is wanted. Call it before the long work."""
    if plot is None:
        return None
    path, name = file_path("plot", plot), argument("plot")
    if path.suffix.lower() not in _SUFFIXES:
        raise UsageError(f"{name} takes a file that ends in {', '.join(_SUFFIXES)}, not {path}")
    claim_output(path, FileKind("plot", _SUFFIXES, _verify_plot), reads, force)
    if importlib.util.find_spec("matplotlib") is None:
        raise UsageError(f"{name} needs matplotlib: pip install 'anyply[plot]'")
    return path


def save_plot(
    path: Path,
    panels: Mapping[str, Sequence[Curve]],
    title: str,
    x_label: str | Sequence[str],
    y_range: tuple[float, float] | None = None,
) -> None:
    """`panels` maps the label of each vertical axis to its curves. They may share an `x_label`."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context({"text.parse_math": False}):  # a name may hold a dollar sign
        figure = Figure(figsize=(8, 2 + 2.5 * len(panels)), layout="constrained")
        is_shared = isinstance(x_label, str)
        column = figure.subplots(len(panels), sharex=is_shared, squeeze=False)[:, 0]
        column[0].set_title(title)
        for axes, label in (
            [(column[-1], x_label)] if is_shared else zip(column, x_label, strict=True)
        ):
            axes.set_xlabel(label)
        for axes, (y_label, curves) in zip(column, panels.items(), strict=True):
            axes.set_ylabel(y_label)
            _draw(axes, curves)
            if y_range:
                axes.set_ylim(y_range)
        with atomic_write(path) as stream:
            figure.savefig(stream, format=path.suffix[1:].lower(), dpi=120)


def _label(axes: Any, text: str, point: tuple[float, float], is_high: bool) -> None:
    """Upright, so that neighbours stay apart, and towards the middle, where there is room."""
    offset, anchor = ((0, -8), "top") if is_high else ((0, 8), "bottom")
    style = {"rotation": 90, "fontsize": 8, "ha": "center", "va": anchor}
    backing = {"color": "white", "alpha": 0.8, "pad": 0.5}
    axes.annotate(text, point, offset, textcoords="offset points", bbox=backing, **style)


def _draw(axes: Any, curves: Sequence[Curve]) -> None:
    # An infinite bound of a band is clipped to the edge of the chart.
    series = [values for curve in curves for values in (curve.y, *(curve.band or ()))]
    finite = [y for values in series for y in values if math.isfinite(y)] or [0]
    margin = 0.05 * (max(finite) - min(finite)) or 1
    bottom, top = min(finite) - margin, max(finite) + margin
    for curve in curves:
        marker = "o" if len(curve.x) < 30 else None
        (line,) = axes.plot(curve.x, curve.y, label=curve.label, marker=marker)
        for index, label in (curve.marks or {}).items():
            point = curve.x[index], curve.y[index]
            axes.plot(*point, "o", ms=8, mfc="crimson", mec=line.get_color(), clip_on=False)
            if len(curves) == 1:  # the labels of several would hide one another
                _label(axes, label, point, is_high=point[1] > (bottom + top) / 2)
        if curve.band:
            lows, highs = ([min(max(y, bottom), top) for y in end] for end in curve.band)
            axes.fill_between(curve.x, lows, highs, color=line.get_color(), alpha=0.2, lw=0)
            axes.set_ylim(bottom, top)
    axes.grid(alpha=0.3)
    if curves:
        axes.legend()
