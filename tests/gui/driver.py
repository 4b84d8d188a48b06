"""Drives the real window with mouse and key events, as a user would."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QLabel,
    QLineEdit,
    QProgressDialog,
)

from pgmstudio.graphs.layout import placed
from pgmstudio.gui import pacing, waiting
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.pacing import work_waits
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.settings import Settings
from pgmstudio.gui.window import Window

# On a busy machine, a pause or a dialog would otherwise come between a test and its answers.
waiting.PATIENCE_SECONDS = pacing.STRETCH_SECONDS = 10**6

LEFT, MIDDLE = Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton
NONE, CTRL, SHIFT = Qt.NoModifier, Qt.ControlModifier, Qt.ShiftModifier


class Driver:
    def __init__(self, folder, motion=False, settings=None):
        preferences = Preferences(settings or Settings())
        preferences.choose(motion=motion)
        window = Window(preferences, folder / "recovery")
        preferences.setParent(window)
        window.resize(1366, 768)
        window.show()
        self._sit_at(window)

    def _sit_at(self, window):
        self.window, self.studio = window, window.studio
        self.session, self.canvas = window.studio.session, window.studio.canvas
        self.activate()
        self.settle()

    @property
    def table(self):
        topic = "sequence" if self.session.source.slices else "model"
        return self.window.querying.topics[topic].inspector.editor.view

    def activate(self):
        """A dialog that has just closed can still take the focus, and counts as the window's."""
        for _turn in range(200):
            self.window.activateWindow()
            QTest.qWait(1)
            if QApplication.activeWindow() is self.window:
                return
        raise TimeoutError

    def close(self):
        self.session.finishing_input.emit()
        self.session.history.setClean()
        self.window.close()
        for job in self.window.findChildren(Job):
            job.wait()
        self.window.deleteLater()

    def settle(self):
        busy = []
        for _turn in range(60_000):
            QApplication.processEvents()
            busy = [job for job in busy if job.busy]
            busy = busy or [job for job in self.window.findChildren(Job) if job.busy]
            if self.studio.preferences.restyling.busy or work_waits():
                continue
            if not busy:
                QApplication.processEvents()
                if not work_waits():
                    return
                continue
            busy[0].wait(0.002)
        raise TimeoutError

    def rest(self):
        """Until a scene that is being recalled has arrived, too."""
        self.settle()
        while self.window.teaching.lesson.recall.under_way:
            self.settle()
        self.settle()
        return self

    def offer_recovery(self):
        self.window.files.offer_recovery(lambda: self.window.files)

    def example(self, name):
        self.window.files.open_example(name)
        self.settle()
        return self

    def show(self, document):
        self.session.open(placed(document))
        self.settle()
        return self

    def go_to(self, activity, topic):
        self.window.show_topic(activity, topic)
        self.settle()
        return self.window.topic()

    def command(self, id):
        self.window.menus.by_id[id].trigger()
        self.settle()

    @property
    def model(self):
        return self.session.model

    def item(self, name):
        variables = self.model.variables
        named = (
            variables[name]
            if name in variables
            else next(f for f in self.model.factors if f.name == name)
        )
        return self.canvas.figure.nodes[named.id]

    def point(self, at):
        return self.canvas.camera.to_window(QPointF(at)).toPoint()

    def title(self, name):
        item = self.item(name)
        is_card = item.rect.width() > 185
        return self.point(
            item.title_rect().center() - QPointF(40, 0) if is_card else item.rect.center()
        )

    def state(self, name, state):
        return self.point(
            self.item(name)._cell(self.model.variables[name].states.index(state)).center()
        )

    def handle(self, name):
        return self.point(self.item(name).handles()[2])

    def edge(self, a, b):
        return self.point(
            self.canvas.figure.edge_between(self.item(a).key, self.item(b).key).along(0.25)
        )

    def click(self, point, modifiers=NONE, widget=None):
        QTest.mouseClick(widget or self.canvas, LEFT, modifiers, point)
        self.settle()

    def double_click(self, point):
        QTest.mouseClick(self.canvas, LEFT, NONE, point)
        QTest.mouseDClick(self.canvas, LEFT, NONE, point)
        QTest.mouseRelease(self.canvas, LEFT, NONE, point)
        self.settle()

    def hold(self, start, end, button=LEFT, widget=None):
        widget = widget or self.canvas
        QTest.mousePress(widget, button, NONE, start)
        for step in (1, 2, 3, 4):
            QTest.mouseMove(widget, start + (end - start) * (step / 4))
        QApplication.processEvents()

    def drag(self, start, end, button=LEFT, widget=None):
        self.hold(start, end, button, widget)
        QTest.mouseRelease(widget or self.canvas, button, NONE, end)
        self.settle()

    def keys(self, *sequences):
        for sequence in sequences:
            QTest.keySequence(QApplication.focusWidget() or self.window, sequence)
            self.settle()

    def type(self, text, then="Return"):
        for character in text:
            QTest.keyClicks(QApplication.focusWidget(), character)
        self.keys(then)

    def retype(self, field, text):
        """Type over what the field holds."""
        field.setFocus()
        self.keys("Ctrl+A")
        self.type(text)

    def fill(self, field, text):
        """Retype the field, and leave it."""
        self.retype(field, text)
        self.canvas.setFocus()

    def drop(self, path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path))])
        for kind in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(
                self.window, kind(QPointF(9, 9), Qt.CopyAction, data, LEFT, NONE)
            )
        self.settle()
        return self.window.topic()

    def add(self, name, x, y):
        self.double_click(QPoint(x, y))
        self.type(name)

    def observe(self, name, state, modifiers=NONE):
        self.click(self.state(name, state), modifiers)

    def click_cell(self, grid, row, column):
        index = grid.model().index(row, column)
        grid.scrollTo(index)
        self.click(grid.visualRect(index).center(), widget=grid.viewport())

    def type_column(self, name, column, texts):
        self.click(self.title(name))
        self.click_cell(self.table, 0, self.table.table.first_value + column)
        for text in texts:
            self.type(text)

    def button(self, text, parent=None):
        buttons = (parent or self.window).findChildren(QAbstractButton)
        return next(b for b in buttons if b.isVisible() and b.text().replace("&", "") == text)

    def press(self, text, parent=None):
        QTest.mouseClick(self.button(text, parent), LEFT)
        self.settle()

    def pick(self, combo, text):
        """Choose from a drop-down list by its arrow keys."""
        wanted = combo.findText(text)
        assert wanted >= 0 and combo.isVisible()
        combo.showPopup()
        combo.view().setCurrentIndex(combo.model().index(wanted, 0))
        QTest.keyClick(combo.view(), Qt.Key_Return)
        self.activate()
        self.settle()

    def tick(self, checklist, row):
        index = checklist.model().index(row)
        checklist.scrollTo(index)
        self.click(checklist.visualRect(index).center(), widget=checklist.viewport())

    def menu(self, point, *path):
        """Choose from the context menu."""
        self.canvas.menu_wanted.emit(
            self.canvas.pointer_at(QPointF(point)), self.canvas.mapToGlobal(point)
        )
        self.choose(QApplication.activePopupWidget(), *path)

    def choose(self, menu, *path):
        for text in path:
            action = next(a for a in menu.actions() if a.text().replace("&", "") == text)
            menu.setActiveAction(action)
            QTest.keyClick(menu, Qt.Key_Return)
            menu = action.menu()
        self.activate()
        self.settle()

    def answering(self, act, *answers):
        """Do something that opens dialogs; each answer is a button's text or a path to type."""
        seen, left = [], list(answers)

        def answer():
            dialog = QApplication.activeModalWidget()
            if dialog is None or isinstance(dialog, QProgressDialog):
                return
            seen.append(" ".join(label.text() for label in dialog.findChildren(QLabel)))
            if not left:
                dialog.reject()
            elif isinstance(dialog, QFileDialog):
                field = dialog.findChild(QLineEdit, "fileNameEdit")
                field.setText(str(left.pop(0)))
                QTest.keyClick(field, Qt.Key_Return)
            else:
                self.button(left.pop(0), dialog).click()

        timers = [QTimer(interval=10 + extra) for extra in range(2)]
        for timer in timers:
            timer.timeout.connect(answer)
            timer.start()
        act()
        self.settle()
        for timer in timers:
            timer.stop()
        assert len(seen) == len(answers), seen
        if self.window.isVisible():
            self.activate()
        return seen

    def shown(self, name):
        """The numbers written on a card."""
        beliefs = self.item(name).numbers(self.canvas.marks.beliefs)
        return beliefs and list(
            map(self.studio.preferences.probability.among(beliefs), range(len(beliefs)))
        )

    @property
    def notice(self):
        return self.canvas.notice.text if self.canvas.notice else ""

    @property
    def panel_text(self):
        return "\n".join(
            label.text() for label in self.window.findChildren(QLabel) if label.isVisible()
        )

    def explained(self, section=0):
        """A table of the Independence panel."""
        return self.listing(self.window.independence.panel.sections, section)

    def listing(self, sections, section=0):
        return self.cells(sections.parts[section][2])

    @staticmethod
    def cells(grid):
        sheet = grid.sheet
        assert grid.isVisible()
        return [
            [sheet.cell(r, c).text for c in range(len(sheet.headings))] for r in range(sheet.rows)
        ]


class At(Driver):
    """A user at one of the application's windows."""

    def __init__(self, window):
        self._sit_at(window)
        self.settle()
