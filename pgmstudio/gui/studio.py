"""The parts of a window that activities and actions work with."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from pgmstudio.explain.numbers import ProbabilityFormat
from pgmstudio.gui.answers import Answers
from pgmstudio.gui.canvas.canvas import Canvas
from pgmstudio.gui.canvas.commands import Commands
from pgmstudio.gui.canvas.pixels import Pixels
from pgmstudio.gui.canvas.slice_bar import SliceBar
from pgmstudio.gui.current_data import CurrentData
from pgmstudio.gui.notation import NotationChoices
from pgmstudio.gui.practice.switch import PracticeSwitch
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.session import Session
from pgmstudio.gui.status_bar import StatusBar
from pgmstudio.gui.veil import Veil
from pgmstudio.gui.views import Views
from pgmstudio.gui.waiting import waited_for


class Studio(QObject):
    steps_wanted = Signal(object)
    """Carries the arithmetic to step through."""
    row_wanted = Signal(object, object)
    """Carries a factor's id and the row to edit. The id of a copy is too large for Qt's int."""

    def __init__(self, window: QWidget, preferences: Preferences) -> None:
        super().__init__(window)
        self.preferences = preferences
        self.session = Session(self, partial(waited_for, window))
        self.data = CurrentData(self.session)
        self.practice = PracticeSwitch(self)
        self.notation = NotationChoices(self)
        self.canvas = Canvas(self.session, preferences)
        self.commands = Commands(self.canvas)
        self.views = Views(self.commands)
        self.slice_bar = SliceBar(self.canvas)
        self.pixels = Pixels(self.commands)
        self.views.chosen_changed.connect(self.pixels.uncover_graph)
        self.answers = Answers(self.session)
        self.veil = Veil(self)
        self.status = StatusBar(window, self.commands.clear_evidence)
        self.session.remarked.connect(self.canvas.notify)

    @property
    def tabled_probability(self) -> ProbabilityFormat:
        """Unlike a node's card, a table has room for fractions."""
        return self.preferences.probability._replace(fractions=self.notation.chosen.fractions)
