"""The page that stands in for a topic until there are data."""

from collections.abc import Callable

from PySide6.QtWidgets import QStackedWidget, QWidget

from pgmstudio.gui.current_data import NotRead
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import PANEL_MARGINS, STRETCH, Label, button, column, framed, row
from pgmstudio.i18n import _
from pgmstudio.model.data import Data
from pgmstudio.model.errors import Cancelled, Error


class DataGate(QStackedWidget):
    """Shows `content` while there are usable data, and otherwise how to get some."""

    def __init__(self, studio: Studio, content: QWidget, refresh: Callable[[], None]) -> None:
        """`refresh` is to `check` again, once large data have been read."""
        super().__init__()
        self._data = studio.data
        self.waits = False
        self.reason = Label()
        self.remedy = button(_("Go to Data"), lambda: self._data.topic_wanted.emit("data"))
        advice = Label(_("Open a file, paste from a spreadsheet or sample from the model."), "hint")
        self.addWidget(content)
        self._help = framed(column(advice, row(self.remedy, STRETCH)))
        self._retry = button(_("Compute again"), refresh)
        empty = column(self.reason, self._help, row(self._retry, STRETCH), STRETCH)
        self.addWidget(framed(empty, margins=PANEL_MARGINS))
        studio.data.arrived.connect(refresh)

    def check(self) -> Data | None:
        """Show the page that fits, and return the data if they are usable."""
        self.waits = False
        try:
            data = self._data.require()
        except Error as error:
            self.waits = isinstance(error, NotRead)
            self._help.setVisible(not isinstance(error, NotRead | Cancelled))
            self._retry.setVisible(isinstance(error, Cancelled))
            self.reason.say(str(error))
            self.setCurrentIndex(1)
            return None
        self.setCurrentIndex(0)
        return data
