"""The page that stands in for a topic until there are data."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import PANEL_MARGINS, STRETCH, Label, button, column, framed, row
from pgmstudio.i18n import _
from pgmstudio.model.data import Data
from pgmstudio.model.errors import Error


class DataGate(QStackedWidget):
    """Shows `content` while there are usable data, and otherwise how to get some."""

    def __init__(self, studio: Studio, content: QWidget) -> None:
        super().__init__()
        self._data = studio.data
        self.reason = Label()
        self.remedy = button(_("Go to Data"), lambda: self._data.topic_wanted.emit("data"))
        advice = Label(_("Open a file, paste from a spreadsheet or sample from the model."), "hint")
        self.addWidget(content)
        empty = column(self.reason, advice, row(self.remedy, STRETCH), STRETCH)
        self.addWidget(framed(empty, margins=PANEL_MARGINS))

    def check(self) -> Data | None:
        """Show the page that fits, and return the data if they are usable."""
        try:
            data = self._data.require()
        except Error as error:
            self.reason.say(str(error))
            self.setCurrentIndex(1)
            return None
        self.setCurrentIndex(0)
        return data
