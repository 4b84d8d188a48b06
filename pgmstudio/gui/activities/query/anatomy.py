"""The Model tab: what the model is made of. Pointing at a term or a row lights its nodes."""

from collections.abc import Callable, Collection

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import QWidget

from pgmstudio.explain import anatomy
from pgmstudio.explain.anatomy import Anatomy
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import STRETCH, FormulaLabel, column
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.gui.widgets.sections import Sections
from pgmstudio.i18n import _
from pgmstudio.model.errors import Error
from pgmstudio.model.watch import Watch


class ModelTab(QWidget):
    pointed = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio, self._job = studio, Job(self, _("Computing…"))
        self.topic = "factorisation"
        self.lit: Collection[int] = ()
        self._shown: Anatomy | None = None
        self._asked: object = None
        self.picker: Picker[str] = Picker(_("Topic"), self.turn_to)
        self.formula, self.sections = FormulaLabel(), Sections(studio.preferences)
        self.formula.linkHovered.connect(lambda link: self._point(int(link) if link else None))
        self.formula.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        self.formula.linkActivated.connect(self.formula.linkHovered)
        grid = self.sections.parts[0][2]
        grid.setMouseTracking(True)
        grid.entered.connect(lambda index: self._point(index.row()))
        grid.selectionModel().currentChanged.connect(
            lambda index: self._point(index.row() if index.isValid() else None)
        )
        self.setLayout(column(self.picker, self.formula, self.sections, STRETCH, spacing=6))

    def turn_to(self, topic: str) -> None:
        self.topic = topic
        self.refresh()

    def _point(self, row: int | None) -> None:
        self.lit = () if row is None or self._shown is None else self._shown.nodes(row)
        self.pointed.emit()

    def leaveEvent(self, event: QEvent) -> None:
        self._point(None)

    def rest(self) -> None:
        self._job.drop()
        self._asked, self._shown, self.lit = None, None, ()

    def refresh(self) -> None:
        session = self._studio.session
        source, model = session.source, session.model
        written = session.document if source.slices else source
        chosen = [variable.id for variable in session.selection.variables(model)]
        subject = chosen[0] if len(chosen) == 1 else None
        topics: dict[str, tuple[str, Callable[[Watch], Anatomy]]] = {
            "factorisation": (_("Factorisation"), lambda _watch: anatomy.factorisation(written)),
            "parameters": (_("Free parameters"), lambda _watch: anatomy.parameters(source)),
            "relatives": (
                _("Relatives and Markov blanket"),
                lambda _watch: anatomy.relatives(model, subject),
            ),
            "cliques": (_("Maximal cliques"), lambda watch: anatomy.cliques(model, watch)),
        }
        if model.has_arrows:
            topics["moralising"] = (_("Moralising"), lambda _watch: anatomy.moralising(model))
        self.topic = self.topic if self.topic in topics else "factorisation"
        self.picker.show_pick({key: title for key, (title, _make) in topics.items()}, self.topic)
        asked = (self.topic, model, source.frames, subject if self.topic == "relatives" else None)
        if asked != self._asked:
            self._asked, self._shown, self.lit, make = asked, None, (), topics[self.topic][1]
            self._job.start(make, self._show)

    def _show(self, outcome: Anatomy | Error) -> None:
        self._shown = None if isinstance(outcome, Error) else outcome
        self.restyle()
        self.sections.show_sections(self._shown.sections if self._shown else ())

    def restyle(self) -> None:
        formula = self._shown.formula if self._shown else ()
        self.formula.write(formula, self._studio.preferences.theme)
