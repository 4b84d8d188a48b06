"""Putting the style sheet on what is in sight. Hidden parts get it as they are shown.

Qt restyles every widget under a sheet, and most of a panel's hundreds are on hidden pages.
"""

from collections.abc import Callable, Iterator
from typing import cast

from PySide6.QtCore import QChildEvent, QEvent, QObject, Qt
from PySide6.QtWidgets import QApplication, QScrollArea, QWidget
from shiboken6 import isValid

_MOST_UNDER_ONE_SHEET = 40
_DIRECT = Qt.FindChildOption.FindDirectChildrenOnly
_HOLDER = "holder"


def _only_holds(part: QWidget) -> bool:
    """Whether it has many widgets and no look of its own, which would need a name or a role."""
    scrolls = isinstance(part, QScrollArea)
    is_viewport = isinstance(area := part.parent(), QScrollArea) and area.viewport() is part
    is_plain = part.layout() is not None and not (part.objectName() or part.property("role"))
    return (
        (scrolls or is_viewport or is_plain)
        and not (part.isWindow() or part.styleSheet())
        and len(part.findChildren(QWidget)) > _MOST_UNDER_ONE_SHEET
    )


def set_look(widget: QWidget, name: str, on: bool) -> None:
    """Switch a property that the style sheet asks about. Its own sheet is the dresser's to set."""
    if bool(widget.property(name)) != on:
        widget.setProperty(name, on)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        QApplication.sendEvent(widget, QEvent(QEvent.Type.StyleChange))


class Dresser(QObject):
    sheet = ""
    _due: list[QWidget] | None = None

    def dress_again(self, call_parts: Callable[[], None]) -> Iterator[None]:
        """Dress what `call_parts` has had sent to `dress`, a part at a time."""
        due = self._due = []
        call_parts()
        self._due = None
        for part in filter(isValid, due):
            self._put_on(part)
            yield

    def dress(self, *parts: QWidget | None) -> None:
        """Call it once they are built: under a style sheet, each reparenting is slow."""
        for part in filter(None, parts):
            if part.property(_HOLDER) or _only_holds(part):
                part.setProperty(_HOLDER, True)
                part.installEventFilter(self)
                for child in part.findChildren(QWidget, options=_DIRECT):
                    self._dress_when_shown(child)
            elif self._due is None:
                self._put_on(part)
            else:
                self._due.append(part)

    def _put_on(self, part: QWidget) -> None:
        if part.styleSheet() != self.sheet:
            part.setStyleSheet("")  # Qt is quicker to put a sheet on than to change one.
            part.setStyleSheet(self.sheet)

    def _dress_when_shown(self, part: QWidget) -> None:
        part.installEventFilter(self) if part.isHidden() else self.dress(part)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if (kind := event.type()) == QEvent.Type.Show:
            watched.removeEventFilter(self)
            self.dress(cast(QWidget, watched))
        elif kind == QEvent.Type.ChildPolished and watched.property(_HOLDER):
            self._dress_when_shown(cast(QWidget, cast(QChildEvent, event).child()))
        return False
