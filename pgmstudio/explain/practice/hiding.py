"""A step with its inputs but not its results."""

from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.practice.exercise import Exercise
from pgmstudio.i18n import _


def without_results(step: Explanation, exercise: Exercise | None = None) -> Explanation:
    """Of a step with no exercise nothing is known to be safe, not even its title."""
    if (exercise := exercise or step.exercise()) is None:
        return Explanation(_("What comes next?"), "")
    return Explanation(
        step.title if exercise.title is None else exercise.title,
        step.sentence if exercise.sentence is None else exercise.sentence,
        step.formula if exercise.formula is None else exercise.formula,
        step.worksheet and step.worksheet.inputs_only(),
        exercise.given,
        key=step.key,
    )
