"""The strip above the canvas with the scene's caption, and the way to the others."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QMenu, QPlainTextEdit, QToolButton

from pgmstudio.gui.widgets.basics import (
    ENTER_KEYS,
    Label,
    add_choice,
    button,
    column,
    framed,
    row,
    scrolling,
    tool_button,
    tooltip,
    wrapping,
)
from pgmstudio.gui.widgets.icons import icon
from pgmstudio.i18n import _

if TYPE_CHECKING:
    from pgmstudio.gui.teaching.controls import Teaching

_MOST_LINES = 4
_MENU_WIDTH = 520


class CaptionEditor(QPlainTextEdit):
    """Enter keeps the caption, Shift+Enter breaks the line, and Escape abandons."""

    def __init__(self, bar: "SceneBar") -> None:
        super().__init__()
        self._bar = bar
        self.setObjectName("typed")
        self.setAccessibleName(_("Caption"))
        self.setPlaceholderText(_("Type a caption, and press Enter. Shift+Enter starts a line."))
        self.setTabChangesFocus(True)
        wrapping(self)
        self.hide()

    def event(self, event: QEvent) -> bool:
        escape = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape
        if escape and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        shift = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.key() == Qt.Key.Key_Escape:
            self._bar.finish_typing(keep=False)
        elif event.key() in ENTER_KEYS and not shift:
            self._bar.finish_typing()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in (
            Qt.FocusReason.PopupFocusReason,
            Qt.FocusReason.ActiveWindowFocusReason,
        ):
            self._bar.finish_typing()


class SceneBar(QFrame):
    def __init__(self, teaching: "Teaching") -> None:
        super().__init__()
        self.setObjectName("scenes")
        self._teaching, self._lesson, self._studio = teaching, teaching.lesson, teaching.studio
        lesson = teaching.lesson
        self.previous = tool_button(_("Previous scene"), partial(lesson.turn, -1), "flat")
        self.next = tool_button(_("Next scene"), partial(lesson.turn, 1), "flat")
        self.leave = tool_button(_("Back to my own evidence"), lesson.leave, "flat")
        self.stop = tool_button(_("Leave Present (Escape)"), teaching.present.stop, "flat")
        self.chooser, self.more = tool_button(_("Scenes")), tool_button(_("Edit ▾"), role="flat")
        for each, fill in ((self.chooser, self._list), (self.more, teaching.fill_editing)):
            menu = QMenu(each)
            menu.setProperty("long", True)
            menu.aboutToShow.connect(menu.clear)
            menu.aboutToShow.connect(partial(fill, menu))
            each.setMenu(menu)
            each.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.caption, self.lapses = Label(role="caption"), Label(role="fault")
        self._hint, self.editor = Label(role="muted"), CaptionEditor(self)
        self._words = column(self.caption, self._hint, self.lapses, spacing=3)
        words = framed(self._words)
        self._text = scrolling(words)
        self._text.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        words.installEventFilter(self)
        self.reveal = button(_("Reveal"), self._studio.veil.toggle, _("Reveal (F8)"), "primary")
        turning = row(self.previous, self.chooser, self.next, spacing=2)
        ending = row(self.reveal, self.more, self.leave, self.stop, spacing=4)
        layout = row(turning, self._text, self.editor, ending, spacing=12)
        layout.setContentsMargins(10, 5, 10, 5)
        layout.setStretch(1, 1)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.hide()
        self._studio.session.finishing_input.connect(self.finish_typing)
        self._studio.preferences.changed.connect(self._restyle)

    def _restyle(self) -> None:
        if self.isHidden():
            return
        preferences = self._studio.preferences
        side = preferences.choices.type_size + 8
        icons = {
            self.previous: "chevron-left",
            self.next: "chevron-right",
            self.leave: "close",
            self.stop: "fullscreen-exit",
        }
        for each, name in icons.items():
            each.setIcon(icon(name, preferences.theme))
            each.setIconSize(QSize(side, side))
            each.setToolTip(tooltip(each.text()))
        self._fit()

    def refresh(self) -> None:
        lesson, presenting = self._lesson, self._teaching.present.on
        scene, count, hidden = lesson.scene, len(lesson.scenes), self._studio.veil.is_down
        if self.isHidden() == bool(count or self._studio.veil.on):
            self.setVisible(self.isHidden())
            self._restyle()
        if self.isHidden():
            return
        place = "–" if lesson.number is None else lesson.number + 1
        self.chooser.setText(f"{place} / {count} ▾")
        for each, by in ((self.previous, -1), (self.next, 1)):
            each.setEnabled(lesson.neighbour(by) is not None)
        for each in (self.previous, self.chooser, self.next):
            each.setVisible(bool(count))
        self.more.setVisible(bool(count) and not presenting)
        self.leave.setVisible(bool(scene) and not presenting)
        self.stop.setVisible(bool(scene) and presenting)
        self.reveal.setVisible(hidden)
        self.caption.say(scene.caption if scene else "")
        self.lapses.say(" ".join(lesson.lapses))
        self._hint.say(self._hint_text())
        self._fit()

    def _hint_text(self) -> str:
        scene = self._lesson.scene
        if scene:
            unsaid = not (scene.caption or self._teaching.present.on)
            return _("Double-click here to write a caption.") * unsaid
        if self._lesson.scenes:
            return _("This is your own evidence. Page Down goes to the first scene.")
        if self._studio.veil.is_down:
            return _("Results are hidden. What do you predict?")
        return _("The next result will be hidden too.")

    def _fit(self) -> None:
        """A long caption scrolls, rather than crowd out the canvas."""
        most = _MOST_LINES * self.caption.fontMetrics().lineSpacing()
        self._text.setFixedHeight(min(self._words.sizeHint().height(), most))
        self.editor.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 14)

    def eventFilter(self, watched: object, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._fit()
        return False

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self._teaching.present.on:
            self.type_caption()

    def _list(self, menu: QMenu) -> None:
        for number, scene in enumerate(self._lesson.scenes):
            words = " ".join(scene.caption[:300].split())
            shown = self.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, _MENU_WIDTH)
            chosen = number == self._lesson.number
            add_choice(menu, f"{number + 1}.  {shown}", chosen, partial(self._lesson.show, number))

    def type_caption(self) -> None:
        if scene := self._lesson.scene:
            self.editor.setPlainText(scene.caption)
            self.editor.selectAll()
            self._text.hide()
            self.editor.show()
            self.editor.setFocus()

    def finish_typing(self, keep: bool = True) -> None:
        if self._text.isHidden():
            self._text.show()
            if self.editor.hasFocus():
                self._studio.canvas.setFocus()
            self.editor.hide()
            if keep:
                self._lesson.amend(_("Edit the caption"), caption=self.editor.toPlainText().strip())
