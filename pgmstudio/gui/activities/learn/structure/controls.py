"""The fields in which scores and searches are set up."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtWidgets import QWidget

from pgmstudio.explain.structure.climbing import CANDIDATES
from pgmstudio.explain.structure.pc import ShownPcOptions
from pgmstudio.explain.structure.words import score_name
from pgmstudio.gui.editors.number_boxes import OnChange, real_box, seed_box, whole_box
from pgmstudio.gui.remembering import Remembered
from pgmstudio.gui.widgets.basics import tooltip
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _, pgettext
from pgmstudio.learning.structure.averaging import MAX_LISTED, AveragingOptions
from pgmstudio.learning.structure.bootstrap import MAX_RESAMPLES, BootstrapOptions
from pgmstudio.learning.structure.climbing import MAX_RESTARTS, MAX_TABU, ClimbOptions
from pgmstudio.learning.structure.pc import MAX_GIVEN, PcOptions
from pgmstudio.learning.structure.problem import Missing
from pgmstudio.learning.structure.scores import Score, Scoring
from pgmstudio.learning.structure.trees import TreeOptions


class MissingPicker(Picker[Missing]):
    def __init__(self, on_change: OnChange) -> None:
        super().__init__(_("Missing values"), lambda _choice: on_change())
        titles = {
            Missing.FILL: _("Fill in (structural EM)"),
            Missing.COMPLETE_ROWS: _("Use only complete rows"),
        }
        self.show_pick(titles, Missing.FILL)

    @property
    def choice(self) -> Missing:
        return list(Missing)[self.currentIndex()]


class Controls:
    """A method's own rows of the set-up, by their names. `rare` ones are folded away."""

    common: Mapping[str, QWidget] = {}
    rare: Mapping[str, QWidget] = {}

    def __init__(self, on_change: OnChange) -> None:
        pass

    def applies(self, field: QWidget) -> bool:
        return True

    def remembered(self) -> Remembered:
        """Each field, by the name of its attribute."""
        fields = [*self.common.values(), *self.rare.values()]
        yield from ((name, field) for name, field in vars(self).items() if field in fields)

    def options(self) -> Any:
        """What the method's line in `learning.structure.methods` takes."""
        raise NotImplementedError


class ScoreControls(Controls):
    def __init__(self, on_change: OnChange) -> None:
        titles = {score: score_name(score) for score in Score} | {Score.LIKELIHOOD: _("Likelihood")}
        self.score = Segments(_("Score"), titles, lambda _score: on_change())
        self.sample_size = real_box(0.01, Scoring.sample_size, on_change)
        self.sample_size.setToolTip(_("BDeu's prior: so many imagined rows, spread evenly."))
        self.common = {_("Score"): self.score, _("Sample size"): self.sample_size}

    def applies(self, field: QWidget) -> bool:
        return field is not self.sample_size or self.score.choice is Score.BDEU

    def options(self) -> Scoring:
        return Scoring(self.score.choice, self.sample_size.value())


class ClimbControls(ScoreControls):
    def __init__(self, on_change: OnChange) -> None:
        super().__init__(on_change)
        self.tabu = whole_box(0, MAX_TABU, ClimbOptions.tabu, on_change)
        self.restarts = whole_box(-1, MAX_RESTARTS, -1, on_change, _("automatic"))
        self.seed = seed_box(ClimbOptions.seed, on_change)
        self.common = {**self.common, _("Tabu moves"): self.tabu, _("Restarts"): self.restarts}
        self.rare = {_("Seed"): self.seed}

    def options(self) -> ClimbOptions:
        return ClimbOptions(
            **vars(super().options()),
            tabu=self.tabu.value(),
            restarts=None if self.restarts.value() < 0 else self.restarts.value(),
            seed=self.seed.value(),
            candidates=CANDIDATES,
        )


class TreeControls(Controls):
    def options(self) -> TreeOptions:
        return TreeOptions(CANDIDATES)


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
