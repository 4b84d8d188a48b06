from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from pgmstudio.gui.widgets.basics import scrolling


class Wavering(QWidget):
    """It needs a scroll bar only while it has none."""

    resizes = 0

    def minimumSizeHint(self):
        wide = self.parent() and self.width() >= self.parent().parent().width()
        return QSize(1, 300 if wide and self.resizes < 200 else 100)

    def resizeEvent(self, event):
        self.resizes += 1


def test_content_whose_height_wavers_is_not_refitted_until_the_stack_overflows(qtbot):
    area = scrolling(content := Wavering())
    qtbot.addWidget(area)
    area.resize(200, 200)
    area.show()
    qtbot.wait(5)
    area.resize(210, 200)
    assert content.resizes < 200
