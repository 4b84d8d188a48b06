"""A user who does anything that the window offers, and seldom waits for it."""

import csv
import time
import weakref

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QMenu,
    QMessageBox,
    QPlainTextEdit,
    QWidget,
)
from shiboken6 import isValid

from pgmstudio.formats.examples import example_names, lesson_names
from pgmstudio.gui.activities.group import Group
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.pacing import work_waits
from pgmstudio.gui.starters import blank_models, templates
from tests.gui.driver import CTRL, LEFT, NONE, SHIFT

STARTERS = [f"new-{key}" for key in {**blank_models(), **templates()}]
DOCUMENTS = [*example_names(), *lesson_names(), *STARTERS]
KEYS = (
    "Ctrl+Z Ctrl+Z Ctrl+Z Ctrl+Y Ctrl+Y Del Del Ctrl+D Ctrl+C Ctrl+V Ctrl+E Ctrl+] Ctrl+J Ctrl+T "
    "Right Right Right Right Left End Space Space Esc F2 Tab Up Down Return Ctrl+. F6 F7 F8 "
    "PgDown PgDown PgUp Ctrl+PgDown"
)
TEXTS = [
    "0.3",
    "0",
    "1",
    "2",
    "3",
    "7",
    "A",
    "x_1",
    "-1",
    "",
    "1 0",
    "1e-300",
    "1/3",
    "<b>&",
    "nan",
]
OTHER_WINDOWS = ("window", "close-window", "quit", "gestures")
RESTYLING = ("theme-", "type_size-", "present")
"""Each of these takes as long as thirty other moves, so they are offered less often."""
PATIENCE_SECONDS = 1.5
MOVE = "move:"

# Searching the window's thousands of objects for its jobs would take longer than the moves do.
_started = weakref.WeakSet()


def _noted_start(job, *request, start=Job.start, **options):
    _started.add(job)
    start(job, *request, **options)


Job.start = _noted_start


def usable(parent, kinds=QWidget):
    """The visible and enabled widgets inside it. Most are hidden, and are not searched."""
    found = []
    for child in parent.children():
        if isinstance(child, QWidget) and child.isVisible() and child.isEnabled():
            found += [child] * isinstance(child, kinds) + usable(child, kinds)
    return found


class RandomUser:
    """Prints each move before making it, for the report of a failure or a crash."""

    def __init__(self, user, rng, folder):
        self.user, self.rng, self.folder = user, rng, folder
        self.window, self.canvas, self.session = user.window, user.canvas, user.session
        user.settle = QApplication.processEvents
        self._usual_weights = self.weights = {
            self.click_canvas: 14,
            self.drag: 5,
            self.double_click: 2,
            self.context_menu: 3,
            self.type: 3,
            self.press_key: 20,
            self.press_button: 18,
            self.fill_field: 9,
            self.click_panel: 6,
            self.command: 9,
            self.change_topic: 8,
            self.give_data: 1,
            self.open_another: 0.4,
        }
        self._answering = QTimer(self.window, interval=5)
        self._answering.timeout.connect(self._answer_dialog)
        self._answering.start()

    def _answer_dialog(self):
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QMessageBox):
            keen = [b for b in dialog.buttons() if b.text() == "&Discard"]
            (keen or dialog.buttons())[0].click()
        elif dialog:
            dialog.reject()

    def move(self):
        [move] = self.rng.choices(list(self.weights), list(self.weights.values()))
        print(MOVE, move.__name__)
        move() if self.window.has_model() else self.open_another()
        for _depth in range(4):
            if popup := QApplication.activePopupWidget():
                self._use_popup(popup)
        if QApplication.activeWindow() is not self.window:
            self.user.activate()
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def wait(self):
        """Until all work is done, and say whether it is. What takes long is cancelled."""
        recall, end = self.window.teaching.lesson.recall, time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < end:
            QApplication.processEvents()
            busy = [job for job in _started if job.busy and isValid(job)]
            if not (busy or recall.under_way):
                QApplication.processEvents()
                if not work_waits():
                    return True
            busy[0].wait(0.01) if busy else QTest.qWait(3)
        self._note("cancel")
        self.window.menus.by_id["cancel"].trigger()
        return False

    def _note(self, *details):
        print("   ", *details)

    def _seldom(self):
        return self.rng.random() < 0.25

    def _pick(self, choices):
        choice = self.rng.choice(choices)
        self._note(repr(choice))
        return choice

    def _control(self, *kinds, within=None):
        controls = usable(within or self.window.centralWidget(), kinds)
        controls = [w for w in controls if w is not self.window.bar.present or self._seldom()]
        found = [widget for kind in kinds for widget in controls if isinstance(widget, kind)]
        if not found:
            return None
        widget = self.rng.choice(found)
        self._note(type(widget).__name__, widget.accessibleName(), widget.property("text"))
        return widget

    def _somewhere(self):
        rng, items = self.rng, self.canvas.figure.items
        if not items or rng.random() < 0.2:
            return self._within(self.canvas)
        item = rng.choice(items)
        inside = item.rect.center() + QPoint(rng.randint(-12, 12), rng.randint(-25, 25))
        point = self.user.point(rng.choice([inside, inside, *item.handles()[:1]]))
        return point if self.canvas.rect().contains(point) else self._within(self.canvas)

    def _within(self, widget):
        return QPoint(*(self.rng.randint(1, max(1, side - 1)) for side in widget.size().toTuple()))

    def _use_popup(self, popup):
        if isinstance(popup, QMenu):
            offered = [a for a in popup.actions() if a.isEnabled() and a.isVisible() and a.text()]
            if offered:
                action = self.rng.choice(offered)
                self._note(action.text())
                popup.setActiveAction(action)
                if action.menu():
                    return self._use_popup(action.menu())
                QTest.keyClick(popup, Qt.Key_Return)
                return None
        elif isinstance(popup.parent(), QComboBox):
            view = popup.parent().view()
            for _step in range(self.rng.randrange(4)):
                QTest.keyClick(view, self.rng.choice([Qt.Key_Down, Qt.Key_Down, Qt.Key_Up]))
            QTest.keyClick(view, Qt.Key_Return)
        popup.close()

    def click_canvas(self):
        self.user.click(self._somewhere(), self.rng.choice([NONE, NONE, NONE, CTRL, SHIFT]))

    def drag(self):
        """A key may be pressed on the way."""
        start, end = self._somewhere(), self._somewhere()
        self.user.hold(start, end)
        if self.rng.random() < 0.15:
            self.press_key()
        QTest.mouseRelease(self.canvas, LEFT, NONE, end)

    def double_click(self):
        self.user.double_click(self._somewhere())

    def context_menu(self):
        point = self._somewhere()
        pointer = self.canvas.pointer_at(QPointF(point))
        self.canvas.menu_wanted.emit(pointer, self.canvas.mapToGlobal(point))

    def type(self):
        for character in self._pick(TEXTS):
            QTest.keyClicks(QApplication.focusWidget() or self.window, character)
        if self.rng.random() < 0.8:
            self.user.keys("Return")

    def press_key(self):
        self.user.keys(self._pick(KEYS.split()))

    def press_button(self):
        within = self.rng.choice([None, self.window.panels, self.window.panels])
        if button := self._control(QAbstractButton, within=within):
            if menu := getattr(button, "menu", bool)():
                # A button's menu has an event loop of its own, which would wait for ever.
                menu.popup(button.mapToGlobal(QPoint()))
            else:
                self.user.click(
                    QPoint(min(8, button.width() // 2), button.height() // 2), widget=button
                )

    def fill_field(self):
        field = self._control(QLineEdit, QAbstractSpinBox, QComboBox, QComboBox, QPlainTextEdit)
        if isinstance(field, QComboBox):
            field.showPopup()
        elif field:
            field.setFocus()
            if isinstance(field, QAbstractSpinBox):
                self.user.keys(self._pick(["Up", "Down"]))
            else:
                self.user.keys("Ctrl+A")
                self.type()

    def click_panel(self):
        """In a table, a plot, the time line or whatever else is drawn."""
        if self.rng.random() < 0.6 and (grid := self._control(QAbstractItemView)):
            self.user.click(self._within(grid.viewport()), widget=grid.viewport())
            if self.rng.random() < 0.5:
                self.type()
            return
        drawn = [
            type(widget)
            for widget in usable(self.window.centralWidget())
            if "mousePressEvent" in vars(type(widget))
        ]
        if widget := self._control(*dict.fromkeys(drawn)):
            self.user.click(self._within(widget), widget=widget)

    def command(self):
        actions = self.window.menus.by_id
        left_out = (*OTHER_WINDOWS, *STARTERS, "close")
        offered = [id for id in actions if actions[id].isEnabled() and id not in left_out]
        offered = [id for id in offered if not id.startswith("language-")]
        offered = [id for id in offered if not id.startswith(RESTYLING) or self._seldom()]
        actions[self._pick(offered)].trigger()

    def change_topic(self):
        number, activity = self.rng.choice(list(enumerate(self.window.activities.values(), 1)))
        self._note(activity.title)
        if activity is self.window.learn and not self.session.source.data:
            self.give_data()
        self.user.keys(f"Ctrl+{number}")
        if isinstance(activity, Group) and activity.active:
            activity.switch.buttons[self._pick(activity.offered)].click()

    def give_data(self):
        variables = [v for v in self.session.source.variables.values() if v.states][:8]
        columns = {v.name: v.states for v in variables} or {"A": "01", "B": "xyz", "C": "01"}
        gaps = self.rng.choice([0, 0, 0.2])
        rows = [
            ["" if self.rng.random() < gaps else self.rng.choice(s) for s in columns.values()]
            for _row in range(self.rng.choice([1, 30, 30]))
        ]
        path = self.folder / "rows.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([list(columns), *rows])
        self.window.files.open(path)

    def open_another(self):
        self.open(self._pick([*DOCUMENTS, "close"]))

    def open(self, name):
        """Habits change with the document, or drawing would soon leave every model unfinished."""
        self.weights = {
            move: weight * self.rng.choice([0.1, 1, 2])
            for move, weight in self._usual_weights.items()
        }
        if action := self.window.menus.by_id.get(name):
            action.trigger()
        else:
            self.window.files.open_example(name)
