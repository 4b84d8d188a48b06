"""An activity made of several topics, each an activity itself."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractButton, QStackedWidget, QWidget

from pgmstudio.gui.activities.activity import Activity, ShownRun
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.theme import SURFACE_ROLE
from pgmstudio.gui.widgets.basics import PANEL_MARGINS, column, framed
from pgmstudio.gui.widgets.player import Player
from pgmstudio.gui.widgets.segments import FoldingRow, FoldingSegments
from pgmstudio.i18n import _
from pgmstudio.model.document import Document


class Topic(NamedTuple):
    """`applies` is asked of the document as drawn. A topic is never active under any other.

    A document that some topic `opens` starts there, and not in Query. `algorithms` gives the search
    the headings of those that it plays, by their names in `Activity.algorithms`.
    """

    title: str
    make: Callable[[Studio], Activity]
    applies: Callable[[Document], object] = lambda source: True
    opens: Callable[[Document], object] = lambda source: False
    algorithms: Callable[[], Mapping[str, str]] = dict


class _Made(dict[str, Activity]):
    """Topics are built when first wanted, so that the window opens without them."""

    def __init__(self, make: Callable[[str], Activity]) -> None:
        self._make = make

    def __missing__(self, key: str) -> Activity:
        self[key] = self._make(key)
        return self[key]


def _give_surface(part: QWidget) -> None:
    part.setBackgroundRole(SURFACE_ROLE)
    part.setAutoFillBackground(True)


class Group(Activity):
    """A switch at the top of the panel picks the topic, unless only one applies."""

    topic_changed = Signal()
    footer: QWidget

    def __init__(self, studio: Studio, title: str, table: Mapping[str, Topic]) -> None:
        super().__init__(studio)
        self.title, self.table = title, table
        self.topics = _Made(self._make)
        self._entered: Activity | None = None
        self.titles = {key: _(each.title) for key, each in table.items()}
        self.switch = FoldingSegments(_("Topic"), self.titles, self._use)
        self._panels, self._footers = QStackedWidget(), column(spacing=0)
        self.footer = framed(self._footers)
        self._above = FoldingRow(self.switch)
        _give_surface(self._above)
        self._above.setContentsMargins(PANEL_MARGINS[0], 10, PANEL_MARGINS[0], 0)
        self.switch.setProperty("tight", True)
        layout = column(self._above, self._panels, spacing=0)
        layout.setSizeConstraint(layout.SizeConstraint.SetNoConstraint)
        self.panel = framed(layout)
        self.session.changing.connect(self._make_way)
        self.session.changed.connect(self._offer)
        self.session.opened.connect(lambda: self.switch.choose(self.offered[0]))
        studio.preferences.restyled.connect(self._dress)
        self._offer()

    @property
    def offered(self) -> list[str]:
        return self.switch.offered

    @property
    def topic(self) -> Activity:
        return self.topics[self.switch.choice]

    def _make(self, key: str) -> Activity:
        topic = self.table[key].make(self.studio)
        _give_surface(topic.panel)
        # A click takes no focus, so a field would otherwise still hold what was typed.
        for each in topic.panel.findChildren(QAbstractButton):
            each.pressed.connect(self.session.finishing_input)
        self._panels.addWidget(topic.panel)
        if topic.footer:
            self._footers.addWidget(topic.footer)
            topic.footer.hide()
        topic.start_afresh()
        self.studio.status.follow_jobs()
        return topic

    def making_ready(self, key: str) -> Iterator[None]:
        """Build and dress a topic ahead of time. That and showing it are too much for one click."""
        topic = self.topics[key]
        yield
        self.studio.preferences.dress(self._above, topic.panel, topic.footer)
        yield

    def shown_player(self) -> Player | None:
        return self.topic.shown_player()

    def shown_run(self) -> ShownRun | None:
        return self.topic.shown_run()

    def enter(self) -> None:
        super().enter()
        self._enter_topic()

    def leave(self) -> None:
        self._leave_topic()
        super().leave()

    def _enter_topic(self) -> None:
        self._entered = topic = self.topic
        self._dress()
        self._panels.setCurrentWidget(topic.panel)
        if topic.footer:
            topic.footer.show()
        self.studio.canvas.setFocus()
        topic.enter()

    def _dress(self) -> None:
        if topic := self._entered:
            self.studio.preferences.dress(self._above, topic.panel, topic.footer)

    def _leave_topic(self) -> None:
        topic, self._entered = self._entered, None
        if topic:
            topic.leave()
            if topic.footer:
                topic.footer.hide()

    def _make_way(self, source: Document) -> None:
        if not self.table[self.switch.choice].applies(source):
            self._leave_topic()

    def _offer(self) -> None:
        source = self.session.source
        moves = self.switch.offer(key for key, each in self.table.items() if each.applies(source))
        self._above.setVisible(len(self.offered) > 1)
        if moves:
            self.switch.show_choice(self.offered[0])
            self._show_topic()

    def _use(self, key: str) -> None:
        if self.active and self.topic is not self._entered:
            self.session.finishing_input.emit()
            self.studio.canvas.notify("")
        self._show_topic()

    def _show_topic(self) -> None:
        if self.active and self.topic is not self._entered:
            self._leave_topic()
            self._enter_topic()
            self.topic_changed.emit()
