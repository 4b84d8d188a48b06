"""The table of methods in the Search topic."""

from collections.abc import Callable
from typing import Any, NamedTuple

from pgmstudio.explain.structure.averaging import AverageStory, BootstrapStory
from pgmstudio.explain.structure.climbing import ClimbStory
from pgmstudio.explain.structure.pc import PcStory
from pgmstudio.explain.structure.story import GraphStory
from pgmstudio.explain.structure.trees import TreeStory
from pgmstudio.gui.activities.learn.structure.controls import (
    AveragingControls,
    BootstrapControls,
    ClimbControls,
    Controls,
    PcControls,
    TreeControls,
)
from pgmstudio.i18n import N_
from pgmstudio.learning.structure.problem import Problem
from pgmstudio.model.constraints import Constraints


class ShownMethod(NamedTuple):
    """`story` is made on the worker's thread, from the options and what the method found."""

    title: str
    about: str
    controls: type[Controls]
    story: Callable[[Problem, Constraints, Any, Any], GraphStory]


# The keys are those of `learning.structure.methods.METHODS`.
SHOWN_METHODS = {
    "hill-climbing": ShownMethod(
        N_("Hill climbing"),
        N_("Changes one edge at a time. Tabu moves and restarts lead it off low peaks."),
        ClimbControls,
        ClimbStory,
    ),
    "chow-liu": ShownMethod(
        N_("Chow-Liu tree"),
        N_("The likeliest graph in which no variable has more than one parent."),
        TreeControls,
        TreeStory,
    ),
    "pc": ShownMethod(
        N_("PC-stable (independence tests)"),
        N_("Removes edges by tests of independence, then directs those that it can."),
        PcControls,
        PcStory,
    ),
    "averaging": ShownMethod(
        N_("Exact averaging"),
        N_("The probability of each edge, summed over every graph. Up to 12 variables."),
        AveragingControls,
        AverageStory,
    ),
    "bootstrap": ShownMethod(
        N_("Bootstrap averaging"),
        N_("How often hill climbing finds each edge when the rows are resampled."),
        BootstrapControls,
        BootstrapStory,
    ),
}
