"""The mixtures of states that no output has seen, which a flat prior leaves flat.

A sweep cannot keep track of them: where they decay faster than the rest, each step magnifies the
rounding in their direction, until it passes for a measurement. So they are found from F and H
alone, as in Kalman's decomposition, and the sweep is run on the rest of the state.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pgmstudio.inference.gaussian.rows import FIRST, ROUNDING
from pgmstudio.inference.gaussian.series import Series
from pgmstudio.inference.gaussian.span import SINGULAR, Span, product
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

_MOST_ENTRIES = 400_000


class Stage(NamedTuple):
    """Over these `steps`, all that can be known of the state x is `basis` · x.

    The `columns` of the basis are the identity. `log_growth` is ln of the factor by which each
    step stretches the volume of the rest.
    """

    steps: slice
    basis: Floats
    columns: list[int]
    log_growth: float

    def reduced(self, series: Series) -> Series:
        """The series of that part alone."""
        series, basis = series.part(self.steps), self.basis
        return series._replace(
            F=product(basis, series.F[:, self.columns], ROUNDING),
            H=series.H.take(self.columns, axis=2),
            Q=product(product(basis, series.Q, ROUNDING), basis.T, ROUNDING),
            mean=series.mean[self.columns],
            pushes=None if series.pushes is None else product(series.pushes, basis.T, ROUNDING),
        )

    def narrowed(self, message: Floats) -> Floats:
        places = [*range(FIRST), *(FIRST + column for column in self.columns)]
        return message[: len(self.basis)].take(places, axis=1)

    def widen(self, messages: Floats, into: Floats) -> None:
        size = len(self.basis)
        into[:, size:] = 0
        into[:, :size, :FIRST] = messages[:, :, :FIRST]
        into[:, :size, FIRST:] = product(messages[:, :, FIRST:], self.basis, ROUNDING)


def _stage(steps: slice, transition: Floats, unseen: Floats) -> Stage:
    """Of the `unseen` columns, those that F wipes out in time do not stay flat."""
    while True:
        image = Span(len(transition))
        moved = product(transition, unseen, SINGULAR).T
        lasting = [new for row in moved if (new := image.add(row)) is not None]
        if len(lasting) == unseen.shape[1]:
            break
        unseen = np.reshape(lasting, (-1, len(transition))).T
    basis, columns = image.normals.T, image.free
    rest = np.delete(np.arange(len(transition)), columns)
    within = transition[rest][:, rest] - transition[rest][:, columns] @ basis[:, rest]
    return Stage(steps, basis, columns, float(np.linalg.slogdet(within)[1]))


def _next_news(series: Series, seen: Span, start: int) -> tuple[int, Floats]:
    """The first step from `start` on that measures something outside `seen`, with those rows."""
    (length, m), n, count = series.y.shape, len(series.F), 1
    while start < length:
        steps = slice(start, start + count)
        matrices = series.sensors(steps)
        news = seen.beyond(matrices).any(axis=2) & ~np.isnan(series.y[steps])
        if news.any():
            at = int(news.any(axis=1).argmax())
            return start + at, matrices[at if len(matrices) > 1 else 0, news[at]]
        start, count = steps.stop, min(8 * count, 1 + _MOST_ENTRIES // (m * n))
    return length, np.empty((0, n))


def stages(series: Series, watch: Watch) -> Iterator[Stage]:
    """The stretches in which some of a flat state is watched, and some is not. They adjoin."""
    if series.covariance is not None:
        return
    seen = Span(len(series.F))
    start, rows = _next_news(series, seen, 0)
    while waiting := list(rows):
        for row in watch.over(waiting):
            if (new := seen.add(row)) is not None:
                waiting.append(product(new, series.F, SINGULAR))
        if not seen.free:
            return
        stop, rows = _next_news(series, seen, start + 1)
        stage = _stage(slice(start, stop), series.F, seen.normals)
        if len(stage.basis) == len(series.F):
            return
        yield stage
        start = stop
