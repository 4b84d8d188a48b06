"""The main window, which wires the parts together."""

import contextlib
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QChildEvent, QEvent, QPoint, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QMainWindow,
    QStackedWidget,
    QWidget,
)

from pgmstudio.graphs.layout import placed
from pgmstudio.gui.actions import Actions
from pgmstudio.gui.activities import topics
from pgmstudio.gui.activities.activity import Activity, ShownRun
from pgmstudio.gui.activities.group import Group
from pgmstudio.gui.canvas import clipboard
from pgmstudio.gui.canvas.tools.base import Pointer
from pgmstudio.gui.export.picture import picture
from pgmstudio.gui.files import Files
from pgmstudio.gui.focus import Focus
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.menus import all_menus
from pgmstudio.gui.node_menus import context_menu
from pgmstudio.gui.pacing import Painting
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.splitter import PanelSplitter
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.teaching.controls import Teaching
from pgmstudio.gui.top_bar import TopBar
from pgmstudio.gui.tour import Tour
from pgmstudio.gui.waiting import progress
from pgmstudio.gui.welcome import Welcome
from pgmstudio.gui.widgets.basics import column, framed
from pgmstudio.gui.widgets.player import Player
from pgmstudio.i18n import _
from pgmstudio.inference.converting import converted
from pgmstudio.inference.derived import derived
from pgmstudio.inference.sequences.stretch import unrolled_whole
from pgmstudio.inference.traces.steps import Arithmetic
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Cancelled, Error
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.selection import Selection
from pgmstudio.model.watch import Watch

if TYPE_CHECKING:
    from pgmstudio.gui.activities.independence.activity import IndependenceActivity
    from pgmstudio.gui.activities.learn.data.topic import DataTopic
    from pgmstudio.gui.activities.query.activity import QueryActivity
    from pgmstudio.gui.activities.sequence.activity import SequenceActivity
    from pgmstudio.gui.activities.steps.activity import StepsActivity
    from pgmstudio.gui.editors.inspector import Inspector
    from pgmstudio.gui.practice.topic import QuestionsTopic

_USUAL_SIZE = QSize(1366, 768)
_CONTROL_KEYS = (Qt.Key.Key_Space, Qt.Key.Key_Left, Qt.Key.Key_Right)


class Window(QMainWindow):
    another_wanted = Signal()
    closed = Signal()

    def __init__(self, preferences: Preferences, recovery_folder: Path) -> None:
        super().__init__()
        self.painting = Painting(self, preferences.restyling)
        self.studio = studio = Studio(self, preferences)
        # Before all else that follows `ready`, and after topics, however late they are built.
        studio.session.ready.connect(self._show_workspace)
        self.files = Files(self, studio, recovery_folder)
        self.querying = Group(studio, _("Query"), topics.QUERY)
        self.stepping = Group(studio, _("Step through"), topics.STEPS)
        self.sample = Group(studio, _("Sample"), topics.SAMPLE)
        self.learn = Group(studio, _("Learn"), topics.LEARN)
        self.activities: dict[str, Group] = {
            "query": self.querying,
            "independence": Group(studio, _("Independence"), topics.INDEPENDENCE),
            "steps": self.stepping,
            "sample": self.sample,
            "learn": self.learn,
        }
        self.bar = TopBar(
            studio.commands,
            {key: each.title for key, each in self.activities.items()},
            self.show_activity,
        )
        self._converting = Job(self, _("Converting…"))
        self.welcome = Welcome(self.files, preferences)
        self._assemble()
        self.focus, self.tour = Focus(self, preferences), Tour(self)
        self.menus = Actions(self, all_menus(self), self.studio.session.finishing_input.emit)
        self.bar.adopt(self.menus.by_id)
        self.teaching.keep_keys()
        self._connect()
        self._dress()
        self._refresh()
        self.setAcceptDrops(True)
        if not self.restoreGeometry(preferences.settings.kept.geometry):
            self.resize(_USUAL_SIZE.boundedTo(self.screen().availableSize()))
        # At 150%, X11 rounds sizes down to a grid from this, or else from the changing minimum.
        self.setBaseSize(1, 1)

    @property
    def query(self) -> "QueryActivity":
        return cast("QueryActivity", self.querying.topics["model"])

    @property
    def independence(self) -> "IndependenceActivity":
        return cast("IndependenceActivity", self.activities["independence"].topic)

    @property
    def steps(self) -> "StepsActivity":
        return cast("StepsActivity", self.stepping.topics["model"])

    def _assemble(self) -> None:
        self.panels = QStackedWidget()
        stage = column(self.studio.canvas, spacing=0)
        stage.setStretch(0, 1)
        for activity in self.activities.values():
            self.panels.addWidget(activity.panel)
            stage.addWidget(activity.footer)
            activity.footer.hide()
        self.splitter = PanelSplitter(framed(stage), self.panels, self.studio.preferences)
        self.teaching = Teaching(self)
        workspace = column(self.bar, self.teaching.bar, self.splitter, spacing=0)
        workspace.setStretch(2, 1)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(framed(workspace))
        self.setCentralWidget(self._pages)
        self.setStatusBar(self.studio.status)

    def _connect(self) -> None:
        studio, session = self.studio, self.studio.session
        studio.status.follow_jobs()
        studio.preferences.restyled.connect(self._dress)
        self._pages.currentChanged.connect(self._dress)
        for group in self.activities.values():
            group.topic_changed.connect(self._refresh)
        session.finishing_input.connect(self._finish_number)
        session.opening.connect(lambda: self.show_activity(None))
        for signal in (
            session.history.indexChanged,
            session.history.cleanChanged,
            session.selection_changed,
            studio.views.changed,
            studio.pixels.offer_changed,
            self.files.renamed,
            self.teaching.present.changed,
            studio.veil.changed,
        ):
            signal.connect(self._refresh)
        for each in self.bar.tools.buttons.values():
            each.clicked.connect(self._refresh)
        studio.canvas.menu_wanted.connect(self._offer_menu)
        studio.canvas.escaped.connect(self._escape)
        studio.commands.table_wanted.connect(self._edit_table)
        studio.views.make_model.clicked.connect(self.make_model)
        studio.data.topic_wanted.connect(lambda topic: self.show_topic("learn", topic))
        self.files.data_wanted.connect(lambda path: self.shown_data().open(path))
        studio.row_wanted.connect(self._edit_row)
        studio.steps_wanted.connect(self._step_through)

    def _dress(self) -> None:
        """All but the topics, which their groups dress."""
        direct = self.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
        around = [child for child in direct if child is not self._pages]
        workspace = self.bar, self.teaching.bar, self.studio.canvas
        within = workspace if self.has_model() else (self.welcome, *workspace)
        self.studio.preferences.dress(*around, *within)

    def _finish_number(self) -> None:
        if isinstance(box := self.focusWidget(), QAbstractSpinBox):
            box.interpretText()

    def has_model(self) -> bool:
        return self._pages.currentWidget() is not self.welcome

    def shown_model(self) -> Model:
        return self.studio.session.model

    def _refresh(self) -> None:
        self.menus.refresh()
        self.tour.follow()
        mark = "*" if self.studio.session.modified else ""
        self.setWindowTitle(
            f"{self.files.name}{mark} – pgmstudio" if self.has_model() else "pgmstudio"
        )

    def _show_workspace(self) -> None:
        self._pages.setCurrentIndex(1)
        opening = (
            (key, name)
            for key, group in self.activities.items()
            for name, topic in group.table.items()
            if topic.opens(self.studio.session.source)
        )
        self.show_topic(*next(opening, ("query", self.querying.offered[0])))
        self.studio.canvas.fit(animate=False)

    def show_activity(self, key: str | None) -> None:
        if key is None or not self.activities[key].active:
            self.studio.canvas.notify("")
        self.studio.session.finishing_input.emit()
        for name, activity in self.activities.items():
            if activity.active and name != key:
                activity.leave()
            activity.footer.setVisible(name == key)
        if key is not None:
            self.bar.activities.show_choice(key)
            self.panels.setCurrentWidget(self.activities[key].panel)
            self.studio.canvas.setFocus()
            if not self.activities[key].active:
                self.activities[key].enter()
        self._refresh()

    def show_topic(self, key: str, topic: str) -> None:
        group = self.activities[key]
        if topic in group.offered:
            group.switch.choose(topic)
        self.show_activity(key)

    def shown_data(self) -> "DataTopic":
        if not self.has_model():
            self.files.new(lambda: Document(Model(Kind.BAYESIAN_NETWORK)))
        self.show_topic("learn", "data")
        return cast("DataTopic", self.learn.topic)

    def paste(self) -> None:
        if self.learn.active and self.learn.switch.choice == "data" and not clipboard.has_nodes():
            self.shown_data().paste()
        else:
            clipboard.paste(self.studio.commands)

    def topic(self) -> Activity:
        return self.activities[self.bar.activities.choice].topic

    def player(self) -> Player | None:
        activity = self.activities[self.bar.activities.choice]
        return activity.shown_player() if activity.active and activity.topic.active else None

    def show_questions(self, printing: bool = False) -> None:
        self.show_topic("learn", "questions")
        cast("QuestionsTopic", self.learn.topic).tabs.choose(printing)

    def shown_run(self) -> ShownRun:
        for activity in self.activities.values():
            if activity.active and (run := activity.shown_run()):
                return run
        raise Error(_("There is no run to export. Choose an algorithm in Step through."))

    def pause(self) -> None:
        for player in self.findChildren(Player):
            player.pause()

    def close_model(self) -> None:
        if self.files.new(lambda: Document(Model(self.studio.session.model.kind))):
            self.teaching.present.stop()
            self._pages.setCurrentWidget(self.welcome)
            self.show_activity(None)
            self.studio.status.say([])

    def _offer_menu(self, pointer: Pointer | None, at: QPoint) -> None:
        context_menu(self.studio.commands, self.menus.by_id, pointer).popup(at)

    def _escape(self) -> None:
        self.studio.canvas.notify("")
        if self.bar.tools.choice == "select":
            self.studio.session.select(Selection())
        self.bar.tools.choose("select")
        self._refresh()

    def _shown_inspector(self) -> "Inspector":
        topic = "sequence" if self.studio.session.source.slices else "model"
        self.show_topic("query", topic)
        return cast("QueryActivity | SequenceActivity", self.querying.topic).inspector

    def _edit_table(self) -> None:
        self._shown_inspector().focus_numbers()

    def _edit_row(self, factor_id: int, row: int) -> None:
        self._shown_inspector().edit_row(factor_id, row)

    def _step_through(self, arithmetic: Arithmetic) -> None:
        self.steps.begin(arithmetic)
        self.show_topic("steps", "model")

    def make_model(self) -> None:
        session, view = self.studio.session, self.studio.views.chosen
        source, shown = session.source, session.document

        def work(watch: Watch) -> Document:
            document = derived(unrolled_whole(source)) if source.slices else shown
            document = replace(document, positions={}) if source.plates else document
            return placed(converted(document, view), watch=watch)

        def deliver(outcome: Document | Error) -> None:
            if isinstance(outcome, Error):
                self.studio.session.refused.emit(str(outcome))
            else:
                self.files.adopt(outcome)

        self._converting.start(work, deliver)

    def copy_picture(self) -> None:
        with contextlib.suppress(Cancelled), progress(self, _("Preparing…")) as watch:
            QApplication.clipboard().setImage(picture(self.studio.canvas, watch))
            self.studio.canvas.notify(_("The picture is on the clipboard."))

    def event(self, event: QEvent) -> bool:
        """A control reached with Tab keeps Space and the arrows, which else drive the player."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            focused = self.focusWidget()
            if (
                focused
                and focused.focusPolicy() == Qt.FocusPolicy.TabFocus
                and event.key() in _CONTROL_KEYS
            ):
                event.accept()
                return True
        if event.type() == QEvent.Type.UpdateRequest:
            self.painting.ask(partial(super().event, QEvent(event.type())))
            return True
        return super().event(event)

    def childEvent(self, event: QChildEvent) -> None:
        """Dialogs and pop-ups are dressed as they are first shown."""
        if event.polished() and (child := event.child()) is not self.centralWidget():
            self.studio.preferences.dress(cast(QWidget, child))

    def focusNextPrevChild(self, next: bool) -> bool:
        return self.focus.step(next)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() < event.oldSize().width():
            QTimer.singleShot(0, self, self._narrow_panel)

    def _narrow_panel(self) -> None:
        """Large type widens the panel, which a smaller window must not let crowd out the canvas."""
        canvas, panel = self.splitter.sizes()
        if panel > canvas:
            self.splitter.setSizes([2 * (canvas + panel) // 3, (canvas + panel) // 3])

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if paths:
            event.acceptProposedAction()
            self.files.open(paths[0])

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_discard():
            event.ignore()
            return
        self.studio.preferences.restyling.finish()
        self.studio.preferences.settings.keep(geometry=self.teaching.present.own_geometry().data())
        self.teaching.present.stop_at_once()
        self.teaching.lesson.recall.abandon()
        self.studio.session.history.setClean()
        self.studio.session.history.blockSignals(True)
        self.files.autosave.finish()
        self.pause()
        for job in self.findChildren(Job):
            job.drop()
        self.closed.emit()
