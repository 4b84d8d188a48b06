"""A comparison of methods as a table, a plot and a few sentences."""

import math
from collections.abc import Mapping, Sequence

from pgmstudio.explain import reports
from pgmstudio.explain.charts import Chart, Series
from pgmstudio.explain.methods import method_heading
from pgmstudio.explain.numbers import log_text, significant
from pgmstudio.explain.text import Tone
from pgmstudio.i18n import _
from pgmstudio.inference.comparison import OutOfTime, Trial, has_exact
from pgmstudio.inference.results import Beliefs, Best
from pgmstudio.model.errors import Error, ModelError, TooLarge

_ROUNDING = 1e-12
_MOST_DECADES = 5


def time_text(seconds: float) -> str:
    """
    >>> time_text(0.00123), time_text(0.25), time_text(12.3)
    ('1.2 ms', '250 ms', '12 s')
    """
    if seconds < 1:
        return _("{time} ms").format(time=significant(1000 * seconds, 2))
    return _("{time} s").format(time=significant(seconds, 2))


def _gap_text(gap: float | None) -> str:
    return "–" if gap is None else significant(gap, 2) if gap > _ROUNDING else "0"


def headings(trials: Sequence[Trial], maximises: bool) -> list[str]:
    if maximises:
        return [_("Method"), _("ln weight"), _("Short by"), _("Time")]
    largest = _("Error") if has_exact(trials) or not trials else _("Gap")
    return [_("Method"), largest, _("Mean"), _("Time")]


def is_doubtful(trial: Trial) -> bool:
    """A search is judged by its weight alone."""
    return isinstance(trial.answer, Beliefs) and not trial.answer.converged


def _refusal_text(refusal: Error | None) -> str:
    reasons = {OutOfTime: _("too slow"), TooLarge: _("too large"), ModelError: _("does not apply")}
    return next((text for kind, text in reasons.items() if isinstance(refusal, kind)), _("gave up"))


def line(number: int, trial: Trial, maximises: bool) -> list[str]:
    name, answer = row_name(number, trial.method, maximises), trial.answer
    if answer is None:
        return [name, _refusal_text(trial.refusal), "", ""]
    if isinstance(answer, Best):
        figures = [log_text(answer.log_weight, 2), _gap_text(trial.error)]
    else:
        figures = [_gap_text(trial.error) + " !" * is_doubtful(trial), _gap_text(trial.mean_error)]
    return [name, *figures, time_text(trial.seconds)]


def row_name(number: int, method: str, maximises: bool) -> str:
    return f"{number}  {'ICM' if method == 'icm' else method_heading(method, maximises)}"


def yardstick_text(trials: Sequence[Trial], maximises: bool) -> str:
    if maximises and has_exact(trials):
        return _("Each method's ln weight, and how far it falls short of the exact MAP's.")
    if maximises:
        return _("No exact MAP: each is set against the best found, and a better one may exist.")
    if has_exact(trials):
        return _("The largest and the mean error in any probability.")
    return _(
        "No exact answer, so no true error: the largest and the mean gap from the median of the "
        "estimates. They could all be wrong."
    )


def remarks(trials: Sequence[Trial]) -> list[str]:
    """Why each row that lacks an answer does, and what is wrong with each doubtful one."""
    reasons: dict[str, list[str]] = {}
    for number, each in enumerate(trials, 1):
        if isinstance(each.answer, Beliefs) and each.answer.convergence and is_doubtful(each):
            reasons.setdefault(reports.ending(each.answer.convergence), []).append(f"{number} !")
        elif each.refusal:
            reasons.setdefault(str(each.refusal), []).append(str(number))
    lines = [f"{', '.join(numbers)}: {reason}" for reason, numbers in reasons.items()]
    return (
        [_("Click a row for its answer on the graph, or why it has none."), *lines]
        if trials
        else []
    )


def _notes(spots: Mapping[int, tuple[float, float]], width: float, height: float) -> dict[int, str]:
    """Each point's number. Those too close to be told apart share the note of the rightmost."""
    groups: dict[int, list[int]] = {}
    for number, (x, y) in sorted(spots.items(), key=lambda item: -item[1][0]):
        near = (
            other
            for other, members in groups.items()
            if spots[members[-1]][0] - x < width / 16 and abs(spots[other][1] - y) < height / 8
        )
        groups.setdefault(next(near, number), []).append(number)
    return {number: ", ".join(map(str, members[::-1])) for number, members in groups.items()}


def chart(trials: Sequence[Trial], maximises: bool) -> Chart | None:
    """Error against time, both in logarithms, with a line at the bottom for no error."""
    errors = {
        number: each.error
        for number, each in enumerate(trials, 1)
        if each.error is not None and math.isfinite(each.error)
    }
    if not errors:
        return None
    logs = {number: math.log10(error) for number, error in errors.items() if error > _ROUNDING}
    top = math.ceil(max(logs.values(), default=0))
    bottom = max(math.floor(min(logs.values(), default=0)), top - _MOST_DECADES) - 1
    spots = {
        n: (math.log10(1000 * trials[n - 1].seconds), max(logs.get(n, bottom) - bottom, 0))
        for n in errors
    }
    times = [x for x, _y in spots.values()]
    left, right = math.floor(min(times) - 0.1), math.ceil(max(times) + 0.4)
    notes, series = _notes(spots, right - left, top - bottom), []
    for exact, name, tone in ((True, _("exact"), Tone.THIRD), (False, _("estimate"), Tone.FIRST)):
        if own := [n for n in spots if has_exact([trials[n - 1]]) == exact]:
            x, y = [10 ** spots[n][0] for n in own], [spots[n][1] for n in own]
            marked = [notes.get(n, "") for n in own]
            series.append(Series(name, tone, x, y, "crosses" if exact else "points", notes=marked))
    return Chart(
        series,
        _("time in ms"),
        headings(trials, maximises)[1 + maximises].lower(),
        log_x=True,
        x_range=(10.0**left, 10.0**right),
        y_range=(-0.3, top - bottom + 0.6),
        y_names=["≈0", *(f"{10.0**power:g}" for power in range(bottom + 1, top + 1))],
        height=200,
    )
