"""The filter and the smoother told move by move."""

import functools
import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from pgmstudio.explain.charts import Chart
from pgmstudio.explain.equations import written
from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.gaussians.words import Form, brief
from pgmstudio.explain.kalman import plots, wording
from pgmstudio.explain.kalman.sums import Sums, stated, sums
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.text import Span, Tone, lowered
from pgmstudio.i18n import _
from pgmstudio.inference.kalman.readings import Readings
from pgmstudio.inference.kalman.solving import solved
from pgmstudio.inference.kalman.stepping import Move, Place, Role, Schedule, Working
from pgmstudio.model.state_space import Estimation, Kalman
from pgmstudio.model.watch import UNWATCHED, Watch

_MOST_NAMED_STEPS = 6
_PLOT_HEIGHT = 170
_CANCELLING = 1e-6


def _words(move: Move) -> tuple[str, str]:
    """A title and a sentence, about step {t} and its state {x}."""
    return {
        Move.PREDICT: (
            _("Step {t}: predict"),
            _("The estimate passes through F, and the noise Q widens it."),
        ),
        Move.INNOVATE: (
            _("Step {t}: innovation"),
            _("How far {y} falls from what was expected (e), and how far it might have (S)."),
        ),
        Move.WEIGH: (
            _("Step {t}: gain"),
            _("K weighs what {y} says of {x} against what was known before."),
        ),
        Move.UPDATE: (
            _("Step {t}: update"),
            _("The = node multiplies the two messages: K moves the mean, and P shrinks."),
        ),
        Move.SKIP: (_("Step {t}: a gap"), _("Nothing was measured, so the estimate stands.")),
        Move.TURN: (
            _("Step {t}: turn back"),
            _("Nothing comes after the last step, so its smoothed estimate is the filtered one."),
        ),
        Move.RETURN: (
            _("Step {t}: the backward message"),
            _("What later measurements say of {x}, as a precision W and a weighted mean ξ."),
        ),
        Move.SMOOTH: (
            _("Step {t}: smooth"),
            _("The product of the two messages on {x}, written as Rauch, Tung and Striebel do."),
        ),
    }[move]


class KalmanStory:
    """`choice` is what the plot shows."""

    def __init__(self, template: Estimation, watch: Watch = UNWATCHED) -> None:
        self.template, self.choice = template, plots.Choice()
        self.readings = Readings(template, solved(template, watch))
        self.schedule, self._dynamic = Schedule(template), isinstance(template, Kalman)
        self.working = functools.lru_cache(maxsize=16)(partial(Working, *self.readings))
        self._predictions = functools.lru_cache(maxsize=2)(self.readings.predictions)

    def place(self, position: int) -> Place | None:
        return self.schedule[position - 1] if position else None

    def phases(self) -> Sequence[tuple[str, range]]:
        schedule, steps = self.schedule, self.template.steps
        forward = [(_("Filter") if self._dynamic else _("Updates"), range(schedule.forward))]
        if len(steps) <= _MOST_NAMED_STEPS:
            name = _("Step {number}")
            forward = [
                (name.format(number=t + 1), range(*schedule.starts[t : t + 2])) for t in steps
            ]
        return forward + [(_("Smoother"), range(schedule.forward, schedule.count))] * self._dynamic

    def status(self, position: int) -> Sequence[str]:
        return wording.status(self.template, self.readings.run.log_likelihood)

    def _progress(self, place: Place | None) -> plots.Progress:
        length = self.template.length
        if place is None:
            return plots.Progress(0, 0, length)
        move, step = place
        if move in (Move.TURN, Move.RETURN, Move.SMOOTH):
            return plots.Progress(length, length, step + (move is Move.RETURN))
        if move is Move.UPDATE or not self.working(step).own.seen:
            ended = not self._dynamic and step + 1 == length
            return plots.Progress(step + 1, step + 1, 0 if ended else length)
        return plots.Progress(step, step + (move is not Move.PREDICT), length, predicts=True)

    def _plot(self, place: Place | None) -> Section:
        steps = plots.nearby(self.template.steps, place.step if place else 0)
        predictions = self._predictions(steps) if self._dynamic else None
        progress = self._progress(place)._replace(predictions=predictions)
        chart = plots.chart(self.readings, self.choice, steps, progress)
        return Section(chart=chart._replace(height=_PLOT_HEIGHT))

    def overview(self) -> Chart:
        return plots.chart(self.readings, self.choice, self.template.steps, None)

    def explain(self, position: int, digits: int) -> Explanation:
        if (place := self.place(position)) is None:
            return self._opening(digits)
        (move, step), working = place, self.working(place.step)
        names = {
            "t": f"{step + 1:,}",
            "x": ("x" if self._dynamic else "θ") + lowered(step + 1),
            "y": "y" + lowered(step + 1),
        }
        title, sentence = (text.format(**names) for text in _words(move))
        worked = sums(working, move, digits)
        if worked is None and move not in (Move.SKIP, Move.TURN):
            sentence = _(
                "The usual formula does not apply, since it would need an infinite variance or "
                "precision. The messages are still exact."
            )
        formula, equations, exercise = worked or self._messages_alone(working, move, digits)
        remark = self._remark(working, move, digits) if worked else ""
        # The backward message changes no estimate, and its sums need the room.
        plot = Section() if move is Move.RETURN else self._plot(place)
        sections = [plot, Section(equations=equations), Section(text=remark)]
        return Explanation(
            title, sentence, formula, None, sections, self._closing(position), exercise=exercise
        )

    def _messages_alone(self, working: Working, move: Move, digits: int) -> Sums:
        own, before, said = working.own, _("before"), _("measured")
        named = {
            Move.PREDICT: {
                before: (own.previous, Role.FORWARD),
                _("predicted"): (own.predicted, Role.RESULT),
            },
            Move.INNOVATE: {before: (own.predicted, Role.FORWARD)},
            Move.WEIGH: {said: (working.evidence, Role.RESULT)},
            Move.UPDATE: {
                before: (own.predicted, Role.FORWARD),
                said: (working.evidence, Role.MEASURED),
                _("product"): (own.filtered, Role.RESULT),
            },
            Move.SKIP: {_("estimate"): (own.filtered, Role.RESULT)},
            Move.TURN: {_("smoothed"): (own.smoothed, Role.RESULT)},
            Move.RETURN: {_("backward"): (own.backward, Role.RESULT)},
            Move.SMOOTH: {
                _("filtered"): (own.filtered, Role.FORWARD),
                _("backward"): (own.backward, Role.BACKWARD),
                _("product"): (own.smoothed, Role.RESULT),
            },
        }[move]
        form = Form.INFORMATION if move is Move.UPDATE else Form.MOMENTS
        lines = (stated(name, *each, digits, form) for name, each in named.items())
        return Sums([], [equation for each in lines for equation in each])

    def _remark(self, working: Working, move: Move, digits: int) -> str:
        own, parts = working.own, []
        if move is Move.PREDICT and not own.seen:
            parts.append(_("Nothing was measured, so the prediction is this step's estimate."))
        if move is Move.INNOVATE:
            if len(own.seen) < self.template.outputs:
                parts.append(_("H and R are cut down to the components that were measured."))
            term = _("The log-likelihood gains ln N(e; 0, S) = {value}.")
            parts.append(term.format(value=wording.precise(own.log_likelihood, digits)))
        if move is Move.UPDATE or move is Move.SMOOTH:
            before, now = (
                (own.predicted, own.filtered)
                if move is Move.UPDATE
                else (own.filtered, own.smoothed)
            )
            if np.any(now.variances < _CANCELLING * before.variances):
                parts.append(
                    _(
                        "Done as written, this subtraction would lose most of its digits. The "
                        "result comes from a square-root form, which subtracts no variances."
                    )
                )
        if (move is Move.WEIGH and working.expected.exact_directions) or (
            move is Move.SMOOTH and working.next.own.predicted.exact_directions
        ):
            parts.append(_("The matrix to invert is singular; a generalised inverse serves."))
        return " ".join(parts)

    def _closing(self, position: int) -> str:
        total = self.readings.run.log_likelihood
        if position == self.schedule.forward:
            if not math.isfinite(total):
                return _("The measurements are too few to determine the state.")
            closing = _("All measurements are in. The log-likelihood is {value}.")
            return closing.format(value=wording.precise(total, 4))
        if position == self.schedule.count:
            return _("Every state now has its estimate from all the measurements.")
        return ""

    def _opening(self, digits: int) -> Explanation:
        template, first = self.template, self.working(0)
        if self._dynamic:
            title = _("The Kalman filter and smoother")
            sentence = _(
                "The filter sends messages to the right, and the smoother sends them back. m and P "
                "are a mean and a covariance; ⁻ marks a prediction, and ˢ a smoothed estimate."
            )
        else:
            title = _("Recursive least squares")
            sentence = _(
                "It is a Kalman filter whose state never moves: F = I and Q = 0, with the row φ "
                "for H. m and P are the mean and the covariance of θ."
            )
        equations = stated(_("prior"), first.own.previous, Role.FORWARD, digits, Form.MOMENTS)
        for name in ("F", "B", "Q", "H", "R"):
            if matrix := getattr(template, name, None):
                equations.append([Span(name), Span("="), written(matrix, digits)])
        formula = [Span(wording.equations(template).replace(",    ", "\n"))]
        sections = [self._plot(None), Section(equations=equations)]
        return Explanation(title, sentence, formula, None, sections)

    def details(self, position: int, digits: int) -> Sequence[Section]:
        """The log-likelihood, term by term."""
        place = self.place(position)
        done = self._progress(place).measured

        def cell(row: int, column: int) -> str:
            own = self.working(row).own
            if not column:
                return f"{row + 1:,}"
            if column == 3 and (own.predicted.proper or not own.seen):
                return wording.precise(own.log_likelihood + 0.0, digits)
            numbers = own.innovation if column == 1 else own.innovation_covariance
            return "–" if numbers is None else brief(numbers, digits)

        headings = [_("step"), "e", "S", "ln N(e; 0, S)"]
        lit = {place.step: Tone.RESULT} if place else {}
        listing = Listing(
            headings, done, cell, 1, lit.get, min(lit, default=None) if done else None
        )
        text = _("It is the sum of each innovation's log-density. Over the whole run, {total}.")
        text = text.format(total=wording.likelihood(self.readings.run.log_likelihood))
        if self.template.covariance is None:
            text += " " + _(
                "With no prior, the first measurements have no innovation; their share is the "
                "integral of their density over the state."
            )
        return [Section(_("The log-likelihood"), text, listing if done else None)]
