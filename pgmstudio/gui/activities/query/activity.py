"""Query: the selected node's editor above, and answers below."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from pgmstudio.explain.text import Tone
from pgmstudio.gui.activities.activity import Activity
from pgmstudio.gui.activities.gaussians.tabs import MarginalsTab, RealJointTab
from pgmstudio.gui.activities.obstacle import Obstacle
from pgmstudio.gui.activities.query.anatomy import ModelTab
from pgmstudio.gui.activities.query.best import BestTab
from pgmstudio.gui.activities.query.effect import EffectTab
from pgmstudio.gui.activities.query.estimates import Estimates
from pgmstudio.gui.activities.query.joint import JointTab
from pgmstudio.gui.activities.query.meanings import MeaningsTab
from pgmstudio.gui.activities.query.question import Question
from pgmstudio.gui.canvas.marks import Key
from pgmstudio.gui.editors.inspector import Inspector
from pgmstudio.gui.notation import FOR_ANSWERS
from pgmstudio.gui.remembering import Remembered, held
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import PANEL_MARGINS, column, framed, scrolling
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _

_FIRST_ESTIMATE = "belief-propagation"
_TABS = ("best", "joint", "effect", "meanings", "model")
_REAL_TABS = ("marginals", "real-joint", "model")


class QueryActivity(Activity):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        answers = studio.answers
        self.inspector = Inspector(studio.commands)
        self.inspector.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        estimate = (_("Estimate the marginals"), lambda: answers.use(_FIRST_ESTIMATE))
        self.obstacle = Obstacle(studio, answers.ask, estimate)
        self.estimates = Estimates(_("Marginals by"), answers.use, maximises=False)
        self.best, self.meanings = BestTab(studio), MeaningsTab(studio)
        self.joint, self.effect = JointTab(studio), EffectTab(studio)
        self.model = ModelTab(studio)
        self.marginals, self.real_joint = MarginalsTab(studio), RealJointTab(studio)
        self._tabs: dict[str, Question[Any] | ModelTab | MarginalsTab] = {
            "marginals": self.marginals,
            "real-joint": self.real_joint,
            "model": self.model,
            "best": self.best,
            "joint": self.joint,
            "effect": self.effect,
            "meanings": self.meanings,
        }
        self.tabs = Segments(
            _("Answer"),
            {
                "best": _("Most probable"),
                "joint": _("Joint"),
                "effect": _("Effect"),
                "meanings": _("Compare"),
                "marginals": _("Marginals"),
                "real-joint": _("Joint"),
                "model": _("Model"),
            },
            lambda _key: self.refresh(),
        )
        self.tabs.setProperty("tight", True)
        rule = QFrame()
        rule.setObjectName("rule")
        self._answers = framed(
            column(self.estimates, self.obstacle, self.tabs, *self._tabs.values(), spacing=7)
        )
        self._answers.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self.panel = scrolling(
            framed(column(self.inspector, rule, self._answers, spacing=10), margins=PANEL_MARGINS)
        )
        self.best.answered.connect(self._mark)
        self.effect.answered.connect(self._mark)
        self.model.pointed.connect(self._mark)
        studio.views.chosen_changed.connect(self._follow_view)
        self.session.changed.connect(self._follow_frames)
        answers.changed.connect(self.refresh)
        self.session.selection_changed.connect(self._follow_selection)
        studio.notation.changed.connect(self.refresh)
        studio.canvas.rebuilt.connect(self._mark)

    def covered(self) -> list[QWidget]:
        return [
            *super().covered(),
            self.best.grid,
            self.best.ties,
            self.joint.grid,
            self.effect.view,
            self.meanings.grid,
            self.model.formula,
        ]

    def remembered(self) -> Remembered:
        yield from self.best.remembered()
        yield "about", held(self.model, "topic", str)
        yield "finding", held(self.effect, "picked", int | None, nodes=True)
        yield from self.studio.notation.remembered(*FOR_ANSWERS)
        yield "page", self.tabs

    def _follow_selection(self) -> None:
        if (
            len(self.session.selection.variables(self.session.model)) > 1
            and self.tabs.choice in ("best", "marginals")
            and not self.best.on_graph.isChecked()
        ):
            self.tabs.show_choice("joint" if self.tabs.choice == "best" else "real-joint")
        self.refresh()

    def _follow_frames(self) -> None:
        if self.active and self.tabs.choice == "model":
            self.model.refresh()

    def _is_moralised(self) -> bool:
        return self.studio.views.chosen == "moral" and self.session.model.has_arrows

    def _follow_view(self) -> None:
        if self._is_moralised():
            self.model.topic = "moralising"
            self.tabs.show_choice("model")
        self.refresh()

    def leave(self) -> None:
        super().leave()
        for tab in self._tabs.values():
            tab.rest()

    def refresh(self) -> None:
        if not self.active:
            return
        answers = self.studio.answers
        if not answers.stale:
            self.obstacle.show_error(answers.error)
        self.estimates.show_method(answers.method)
        offered = _REAL_TABS if self.session.source.is_gaussian else _TABS
        for key, each in self.tabs.buttons.items():
            each.setVisible(key in offered)
        if self.tabs.choice not in offered:
            self.tabs.show_choice(offered[0])
        for key, tab in self._tabs.items():
            tab.setVisible(key == self.tabs.choice)
            if key == self.tabs.choice or (tab is self.best and self.best.on_graph.isChecked()):
                tab.refresh()
            else:
                tab.rest()
        self._mark()
        self.show_live_status()

    def restyle(self) -> None:
        self.model.restyle()
        self.refresh()

    def _mark(self) -> None:
        if self.active:
            marks, chosen = self.effect.marked(self.live_marks()), self.best.chosen()
            key = [Key("fill", Tone.CHOSEN, self.best.chosen_title())] if chosen else []
            if self._is_moralised():
                key.append(Key("dashes", Tone.MUTED, _("added by moralising")))
            lit = dict.fromkeys(self.model.lit, Tone.THIRD)
            self.studio.canvas.show_marks(
                replace(
                    marks,
                    chosen=chosen,
                    fills={**marks.fills, **lit},
                    outlines={**lit, **marks.outlines},
                    legend=[*key, *marks.legend],
                )
            )
