"""The fields in which PC and the two kinds of averaging are set up."""

from typing import Any

from pgmstudio.explain.structure.pc import ShownPcOptions
from pgmstudio.gui.activities.learn.structure.controls import (
    ClimbControls,
    Controls,
    ScoreControls,
)
from pgmstudio.gui.editors.number_boxes import (
    OnChange,
    real_box,
    whole_box,
)
from pgmstudio.gui.widgets.basics import tooltip
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _, pgettext
from pgmstudio.learning.structure.averaging import MAX_LISTED, AveragingOptions
from pgmstudio.learning.structure.bootstrap import MAX_RESAMPLES, BootstrapOptions
from pgmstudio.learning.structure.pc import MAX_GIVEN, PcOptions
from pgmstudio.learning.structure.scores import Score


class PcControls(Controls):
    def __init__(self, on_change: OnChange) -> None:
        self.alpha = real_box(0.0001, PcOptions.alpha, on_change, 0.9999, decimals=4)
        self.alpha.setSingleStep(0.01)
        self.alpha.setToolTip(tooltip(_("An edge goes when a test's p-value is above this.")))
        self.max_given = whole_box(0, MAX_GIVEN, PcOptions.max_given, on_change)
        self.max_given.setToolTip(tooltip(_("The size of the largest conditioning set.")))
        self.every_test = Segments(
            pgettext("which steps", "Steps"),
            {True: _("Every test"), False: _("Removals")},
            lambda _key: on_change(),
        )
        self.test = Segments(
            _("Test"), {"g": _("G-test"), "chi-square": _("Pearson's χ²")}, lambda _key: on_change()
        )
        self.freedom = Segments(
            _("Freedom"),
            {"seen": _("States seen"), "full": _("All states")},
            lambda _key: on_change(),
        )
        self.freedom.setToolTip(
            tooltip(_("Whether empty rows and columns add degrees of freedom, as in most books."))
        )
        self.common = {
            _("Level α"): self.alpha,
            _("Most given"): self.max_given,
            pgettext("which steps", "Steps"): self.every_test,
        }
        self.rare = {_("Test"): self.test, _("Freedom"): self.freedom}

    def options(self) -> ShownPcOptions:
        return ShownPcOptions(
            self.alpha.value(),
            self.max_given.value(),
            self.test.choice,
            self.freedom.choice,
            self.every_test.choice,
        )


class AveragingControls(ScoreControls):
    def __init__(self, on_change: OnChange) -> None:
        super().__init__(on_change)
        self.score.buttons[Score.LIKELIHOOD].hide()
        self.score.show_choice(Score(AveragingOptions.score))
        self.best = whole_box(1, MAX_LISTED, AveragingOptions.best, on_change)
        self.rare = {_("Graphs listed"): self.best}

    def options(self) -> AveragingOptions:
        return AveragingOptions(**vars(super().options()), best=self.best.value())


class BootstrapControls(ClimbControls):
    def __init__(self, on_change: OnChange) -> None:
        super().__init__(on_change)
        self.resamples = whole_box(1, MAX_RESAMPLES, BootstrapOptions.resamples, on_change)
        self.best = whole_box(1, MAX_LISTED, BootstrapOptions.best, on_change)
        climbing = {name: f for name, f in self.common.items() if f in (self.tabu, self.restarts)}
        self.common = {name: field for name, field in self.common.items() if name not in climbing}
        self.common = {**self.common, _("Resamples"): self.resamples}
        self.rare = {**climbing, **self.rare, _("Graphs listed"): self.best}

    def options(self) -> BootstrapOptions:
        climbing: dict[str, Any] = dict(vars(super().options()), candidates=1)
        return BootstrapOptions(
            **climbing, resamples=self.resamples.value(), best=self.best.value()
        )
