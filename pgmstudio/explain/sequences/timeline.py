"""A reading of a sequence: in words, as a plot against the truth, and as a table."""

import numpy as np

from pgmstudio.explain.charts import Chart, Series
from pgmstudio.explain.listing import Listing
from pgmstudio.explain.numbers import ProbabilityFormat, from_log, significant
from pgmstudio.explain.text import Tone, listed, pretty, symbol
from pgmstudio.i18n import _
from pgmstudio.inference.sequences.readings import Asked, Reading
from pgmstudio.model.slice_edits import slices_of
from pgmstudio.model.table import Floats
from pgmstudio.model.tracks import GAP, States, Track
from pgmstudio.model.variable import Variable

_SPAN, _PAGE = 60, 15
_MOST_NAMED_STATES = 12
_HEIGHT = 150


def asked_name(asked: Asked) -> str:
    return {
        Asked.FILTER: _("Filter"),
        Asked.SMOOTH: _("Smooth"),
        Asked.PREDICT: _("Predict"),
        Asked.VITERBI: _("Viterbi"),
    }[asked]


def meaning(asked: Asked) -> str:
    """What the canvas shows."""
    return {
        Asked.SMOOTH: _("Each slice, given all the evidence"),
        Asked.VITERBI: _("Best path; bars are smoothed"),
    }.get(asked, _("Each slice, given the evidence up to it"))


def likelihood(reading: Reading, digits: int) -> str:
    return _("Likelihood {likelihood}, ln = {log}").format(
        likelihood=from_log(reading.log_likelihood, digits + 2),
        log=significant(round(reading.log_likelihood, 12), digits + 3),
    )


def _plotted(states: States, times: range) -> Floats:
    near = states[times.start : times.stop]
    return np.where(near == GAP, np.nan, near)


class Timeline:
    """One variable, in the slices near `centre`."""

    def __init__(self, reading: Reading, variable: Variable, centre: int) -> None:
        self._reading, self._variable = reading, variable
        self._slices = slices_of(reading.source)
        self._beliefs = reading.beliefs[variable.id]
        self._truth = self._slices.truth.get(variable.id, Track())
        self._path = reading.path.states.get(variable.id) if reading.path else None
        self._horizon = reading.seen + reading.ahead - 1
        self._focus = self._horizon if reading.asked is Asked.PREDICT else centre
        length = len(self._beliefs)
        start = max(0, min(round(self._focus / _PAGE) * _PAGE - _SPAN // 2, length - _SPAN))
        self.times = range(start, min(start + _SPAN, length))

    def findings(self, write: ProbabilityFormat) -> str:
        reading, variable, sentences = self._reading, self._variable, []
        if reading.path:
            joint = from_log(reading.path.log_weight, write.digits + 1)
            sentences.append(
                _("With the evidence, this path has probability {joint}.").format(joint=joint)
            )
        if reading.asked is Asked.PREDICT:
            share = write.among(self._beliefs[self._horizon].tolist())
            text = _("In slice {number:,}: {shares}.")
            named = listed(f"{pretty(state)} {share(n)}" for n, state in enumerate(variable.states))
            sentences.append(text.format(number=self._horizon + 1, shares=named))
        elif variable.id in reading.right:
            text = (
                _("It is true in {right:,} of {count:,} slices.")
                if reading.path
                else _("The likeliest state is the true one in {right:,} of {count:,} slices.")
            )
            right, count = reading.right[variable.id]
            sentences.append(text.format(right=right, count=count))
        return " ".join(sentences)

    def chart(self, state: int, cursor: int | None) -> Chart:
        times, variable, reading = self.times, self._variable, self._reading
        numbers = np.arange(times.start, times.stop) + 1
        true = _plotted(self._truth.states, times)
        frame = Chart(
            (),
            x_range=(times.start + 0.5, times.stop + 0.5),
            height=_HEIGHT,
            cursor=None if cursor is None else cursor + 1,
        )
        if self._path is not None:
            path = _plotted(self._path, times)
            series = [Series(_("best path"), Tone.CHOSEN, numbers, path, "steps")]
            named = len(variable.states) <= _MOST_NAMED_STATES
            frame = frame._replace(
                y_names=[*map(pretty, variable.states)] if named else (),
                y_range=(len(variable.states) - 0.6, -0.4),
            )
        else:
            name = f"P({pretty(variable.states[state])})"
            shares = self._beliefs[times.start : times.stop, state]
            known = numbers <= (reading.seen if reading.asked is Asked.PREDICT else times.stop)
            later = numbers >= reading.seen
            series = (
                [Series(name, Tone.FIRST, numbers[known], shares[known])] if known.any() else []
            )
            if not known.all():
                series.append(
                    Series(_("predicted"), Tone.THIRD, numbers[later], shares[later], "dashes")
                )
            frame = frame._replace(y_range=(-0.07, 1.07))
            true = np.where(np.isnan(true), np.nan, true == state)
        if len(true):
            series.append(Series(_("truth"), Tone.RESULT, numbers[: len(true)], true, "crosses"))
        return frame._replace(series=series)

    def _seen(self, time: int) -> str:
        variables = self._reading.source.model.variable_by_id
        return ", ".join(
            pretty(variables[id].states[track.states[time]]) if track.knows(time) else "?"
            for id, track in self._slices.observed.items()
        )

    def listing(self, write: ProbabilityFormat) -> Listing:
        states, truth, path = [*map(pretty, self._variable.states)], self._truth, self._path

        def cell(row: int, column: int) -> str:
            time = self.times[row]
            if column < 2:
                return (self._seen(time) or "?") if column else f"{time + 1:,}"
            if column == 2 + len(answers):
                return states[truth.states[time]] if truth.knows(time) else ""
            if path is None:
                return write.among(self._beliefs[time].tolist())(column - 2)
            return [*states, "?"][int(path[time])]

        def tone(row: int) -> Tone | None:
            predicted = self._reading.asked is Asked.PREDICT and self.times[row] == self._horizon
            return Tone.THIRD if predicted else None

        answers = states if path is None else [symbol(self._variable)]
        headings = [_("slice"), _("seen"), *answers, *[_("truth")] * bool(truth)]
        focus = self._focus - self.times.start if self._focus in self.times else None
        return Listing(headings, len(self.times), cell, 1, tone, focus)
