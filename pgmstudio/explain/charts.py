"""Plots as plain data."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from numpy.typing import ArrayLike

from pgmstudio.explain.text import Tone

Stroke: TypeAlias = Literal[
    "line", "dashes", "dots", "steps", "area", "points", "crosses", "bars", "rings"
]


class Series(NamedTuple):
    """One without a name stays out of the legend. `band` is a lower and an upper curve.

    `notes` are written beside the points, one each.
    """

    name: str
    tone: Tone
    x: ArrayLike
    y: ArrayLike
    stroke: Stroke = "line"
    band: tuple[ArrayLike, ArrayLike] | None = None
    notes: Sequence[str] = ()


class Level(NamedTuple):
    """A dashed line across the plot, such as an exact value."""

    name: str
    tone: Tone
    y: float


class Chart(NamedTuple):
    """`cursor` is an upright line that moves without the rest being drawn again.

    `x_names` and `y_names` replace the numbers 0, 1, 2 and so on along an axis. With a `height` of
    0, the plot takes whatever room it is given.
    """

    series: Sequence[Series]
    x_title: str = ""
    y_title: str = ""
    levels: Sequence[Level] = ()
    log_x: bool = False
    log_y: bool = False
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None
    x_names: Sequence[str] = ()
    y_names: Sequence[str] = ()
    same_scale: bool = False
    height: int = 190
    cursor: float | None = None
