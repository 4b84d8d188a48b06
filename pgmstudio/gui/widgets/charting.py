"""Draws a chart with matplotlib, on any thread."""

import functools
import pickle
import sys
import threading
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QImage

from pgmstudio.explain.charts import Chart, Series
from pgmstudio.gui.theme import Theme
from pgmstudio.model.watch import UNWATCHED, Watch, give_way, giving_way

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from matplotlib.ticker import Formatter
    from matplotlib.transforms import Transform

# The margins and ticks of a logarithmic axis reach far past its values, and must not overflow.
_FLOOR, _CEILING = 1e-16, 1e150
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_MARKED_POINTS = 30
_LEGEND_LETTERS_A_ROW = 52
_LINES: dict[str, dict[str, Any]] = {
    "line": {},
    "area": {},
    "dashes": {"linestyle": "--"},
    "dots": {"linestyle": ":"},
    "steps": {"drawstyle": "steps-mid", "marker": "", "linewidth": 1.2},
    "rings": {"linewidth": 0.7, "alpha": 0.6},
    "points": {"linestyle": "", "marker": "o"},
    "crosses": {"linestyle": "", "marker": "x", "markersize": 5, "markeredgewidth": 1.3},
}
_CHINESE_FAMILIES = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "WenQuanYi Micro Hei",
)
_one_at_a_time = threading.Lock()


class Look(NamedTuple):
    size: QSize
    pixel_ratio: float
    theme: Theme
    type_size: int


class Drawn(NamedTuple):
    """`axes` is in the widget's pixels, and `transform` leads from data to them."""

    image: QImage
    axes: QRectF
    transform: "Transform"

    def cursor_at(self, x: float) -> QRectF:
        """An upright line, kept within the axes."""
        axes, pixel = self.axes, float(self.transform.transform((x, 1))[0])
        return QRectF(min(max(pixel, axes.left()), axes.right()) - 0.5, axes.y(), 1, axes.height())

    def data_at(self, pixel: QPointF) -> tuple[float, float]:
        x, y = self.transform.inverted().transform((pixel.x(), pixel.y()))
        return float(x), float(y)


def fingerprint(chart: Chart) -> bytes:
    """Equal for charts that are drawn alike. Arrays do not compare as a whole, but bytes do."""
    return pickle.dumps(chart._replace(cursor=None))


def drawn(chart: Chart, look: Look, watch: Watch = UNWATCHED) -> Drawn:
    import matplotlib
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    size, ratio = look.size, look.pixel_ratio
    with _one_at_a_time, matplotlib.rc_context(_settings(look)):  # type: ignore[arg-type]
        watch.check()
        figure = Figure((size.width() / 72, size.height() / 72), 72 * ratio, layout="constrained")
        canvas = FigureCanvasAgg(figure)
        # matplotlib calls these at each change of the figure, and for each part that it draws.
        hooks = (figure, "stale_callback"), (canvas.get_renderer(), "open_group")  # type: ignore[no-untyped-call]
        for owner, hook in hooks:
            setattr(owner, hook, lambda *_given, **_named: watch.check())
        try:
            axes = _add_axes(figure)
            _plot(axes, chart, look.theme)
            _add_legend(figure, axes)
            return _rendered(canvas, axes, ratio)
        finally:
            # A figure is thousands of objects in cycles, which would wait for a full collection.
            figure.stale_callback = None
            for artist in giving_way(figure.findobj()):
                vars(artist).clear()


def _add_axes(figure: "Figure") -> "Axes":
    """This takes long and calls no hook, so the worker gives way at each of its calls."""
    usual = sys.gettrace()
    sys.settrace(lambda *_call: give_way())
    try:
        return figure.add_subplot()
    finally:
        sys.settrace(usual)


def _add_legend(figure: "Figure", axes: "Axes") -> None:
    if names := axes.get_legend_handles_labels()[1]:
        across = max(1, _LEGEND_LETTERS_A_ROW // (5 + max(map(len, names))))
        if sum(4 + len(name) for name in names) <= _LEGEND_LETTERS_A_ROW:
            across = len(names)
        legend = figure.legend(loc="outside upper center", ncols=min(across, len(names)))
        for text in legend.get_texts():
            text.set(text=text.get_text().lstrip(), parse_math=False)


def _rendered(canvas: "FigureCanvasAgg", axes: "Axes", ratio: float) -> Drawn:
    from matplotlib.transforms import Affine2D

    pixels, (width, height) = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
    image = QImage(pixels, width, height, QImage.Format.Format_RGBA8888).copy()
    image.setDevicePixelRatio(ratio)
    to_widget = Affine2D().translate(0, -height).scale(1 / ratio, -1 / ratio)
    left, top, right, bottom = axes.bbox.transformed(to_widget).extents
    box = QRectF(QPointF(left, top), QPointF(right, bottom)).normalized()
    return Drawn(image, box, cast("Transform", (axes.transData + to_widget).frozen()))


@functools.cache
def _families() -> list[str]:
    """matplotlib falls back only to fonts that it is told of."""
    from matplotlib.font_manager import get_font_names

    installed = set(get_font_names())
    return ["DejaVu Sans", *(family for family in _CHINESE_FAMILIES if family in installed)]


def _settings(look: Look) -> dict[str, object]:
    theme = look.theme
    return {
        "font.family": _families(),
        "font.size": look.type_size - 2,
        "figure.facecolor": theme.surface.name(),
        "text.color": theme.ink.name(),
        "axes.facecolor": "none",
        "axes.edgecolor": theme.outline.name(),
        "axes.labelcolor": theme.muted.name(),
        "axes.labelpad": max(1, look.type_size - 15),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.useoffset": False,
        "axes.xmargin": 0.02,
        "lines.linewidth": max(1.5, look.type_size / 4 - 2.25),
        "lines.markersize": max(4, look.type_size / 2 - 4),
        "legend.frameon": False,
        "legend.borderpad": 0,
        "legend.columnspacing": 1.2,
        "legend.handlelength": 1.6,
        **{f"{axis}tick.color": theme.muted.name() for axis in "xy"},
        **{f"{axis}tick.labelsize": look.type_size - 3 for axis in "xy"},
    }


def _label(name: str) -> str:
    """The space keeps a name that starts with an underscore in the legend."""
    return name and f" {name}"


def _plot(axes: "Axes", chart: Chart, theme: Theme) -> None:
    bars = [series for series in chart.series if series.stroke == "bars"]
    drawn_bars = 0
    for series in chart.series:
        colour = theme.tones[series.tone].name()
        x, y = np.asarray(series.x, float), np.asarray(series.y, float)
        y = y.clip(_FLOOR, _CEILING) if chart.log_y else y
        if series.stroke == "bars":
            width = 0.8 / len(bars)
            x = x + (drawn_bars - (len(bars) - 1) / 2) * width
            axes.bar(x, y, width, color=colour, label=_label(series.name))
            drawn_bars += 1
        else:
            _curve(axes, series._replace(x=x, y=y), colour)
        for note, at in zip(series.notes, zip(x, y, strict=True), strict=False):
            axes.annotate(note, at, (5, 3), textcoords="offset points", parse_math=False)
    for name, tone, level in chart.levels:
        axes.axhline(level, color=theme.tones[tone].name(), ls="--", lw=1.2, label=_label(name))
    _frame(axes, chart)


def _curve(axes: "Axes", series: Series, colour: str) -> None:
    marker = "o" if series.stroke == "line" and np.size(series.x) < _MARKED_POINTS else ""
    style: dict[str, Any] = {"marker": marker} | _LINES[series.stroke]
    axes.plot(series.x, series.y, color=colour, label=_label(series.name), **style)
    if band := (0, series.y) if series.stroke == "area" else series.band:
        axes.fill_between(series.x, *band, color=colour, alpha=0.18, linewidth=0)


def _power(value: float) -> str:
    digits, exponent = f"{value:e}".split("e")
    power = "10" + str(int(exponent)).translate(_RAISED)
    return power if float(digits) == 1 else f"{float(digits):g}×{power}"


@functools.cache
def _plain_powers() -> "type[Formatter]":
    """Parsing the usual labels, which are mathtext, leaves 10,000 objects in cycles."""
    from matplotlib.ticker import LogFormatter

    class PlainPowers(LogFormatter):
        def __call__(self, value: float, pos: int | None = None) -> str:
            return _power(value) if super().__call__(value, pos) else ""

    return PlainPowers


def _frame(axes: "Axes", chart: Chart) -> None:
    whole = all(np.all(np.mod(np.asarray(each.x, float), 1) == 0) for each in chart.series)
    if chart.log_x:
        axes.set_xscale("log")
    else:
        axes.locator_params("x", integer=whole, nbins=5)
    if chart.log_y:
        axes.set_yscale("log")
    if chart.x_range:
        axes.set_xlim(chart.x_range)
    if chart.y_range:
        axes.set_ylim(chart.y_range)
    if chart.same_scale:
        axes.set_aspect("equal", adjustable="datalim")
    for axis, title, names in (
        (axes.xaxis, chart.x_title, chart.x_names),
        (axes.yaxis, chart.y_title, chart.y_names),
    ):
        axis.set_label_text(title, parse_math=False)
        if axis.get_scale() == "log":
            axis.set(major_formatter=_plain_powers()(), minor_formatter=_plain_powers()())
        if names:
            axis.set_ticks(range(len(names)), names, parse_math=False)
