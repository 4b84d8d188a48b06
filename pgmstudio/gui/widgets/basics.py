"""Labels, buttons and layouts with this window's manners. Text is never read as markup."""

import html
import re
from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QAbstractSlider,
    QBoxLayout,
    QCheckBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSpinBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from pgmstudio.explain.text import Span
from pgmstudio.gui.theme import Theme

ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
"""How far each key goes across and down."""
ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
CLICK_KEYS = (*ENTER_KEYS, Qt.Key.Key_Space)
_BESIDE_AN_IDEOGRAPH = re.compile(r"(?<=\S)(?=[一-鿿])|(?<=[一-鿿])(?=\S)")
"""Where Qt would otherwise break a line, in the middle of a name or before its subscript."""


def html_element(text: str, tag: str = "p", role: str = "") -> str:
    """Nothing for no text. `role` is a class of the style sheet."""
    opening = f'{tag} class="{role}"' if role else tag
    return f"<{opening}>{html.escape(text)}</{tag}>".replace("\n", "<br>") if text else ""


def tooltip(text: str) -> str:
    return html_element(text, "qt")


def literal(text: str) -> str:
    """For menus and buttons, where `&` would mark a shortcut."""
    return text.replace("&", "&&")


class Label(QLabel):
    """Wrapping text that takes no room while it is empty. `role` picks its look."""

    def __init__(self, text: str = "", role: str = "", wrap: bool = True) -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setWordWrap(wrap)
        if wrap:
            self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        if not text:
            self.hide()

    def say(self, text: str) -> None:
        self.setText(text)
        self.setVisible(bool(text))

    # If layouts saw a height that depends on width, they would never shrink the tables near it.
    def hasHeightForWidth(self) -> bool:
        return False

    def sizeHint(self) -> QSize:
        hint = super().sizeHint()
        return QSize(hint.width(), self.heightForWidth(self.width())) if self.wordWrap() else hint

    def minimumSizeHint(self) -> QSize:
        return QSize(1, self.sizeHint().height()) if self.wordWrap() else super().minimumSizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.updateGeometry()


class FormulaLabel(Label):
    def __init__(self) -> None:
        super().__init__(role="formula")
        self.setTextFormat(Qt.TextFormat.RichText)

    def write(self, formula: Sequence[Span], theme: Theme) -> None:
        def markup(span: Span) -> str:
            tag, text = "sub" if span.subscript else "span" if span.link is None else "a", span.text
            if len(text) < 30:
                text = text.replace(", ", ",\u00a0").replace(" | ", "\u00a0|\u2060\u00a0")
                text = _BESIDE_AN_IDEOGRAPH.sub("\u2060", text)
            link = "" if span.link is None else f' href="{span.link}"'
            style = f"color:{theme.tones[span.tone].name()}; text-decoration:none"
            return f'<{tag}{link} style="{style}">{html.escape(text)}</{tag}>'

        self.say("".join(map(markup, formula)).replace("\n", "<br>"))
        self.setAccessibleName("".join(span.text for span in formula))


def button(text: str, on_click: Callable[[], object], tip: str = "", role: str = "") -> QPushButton:
    result = QPushButton(literal(text))
    result.setProperty("role", role)
    result.setToolTip(tooltip(tip))
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    result.clicked.connect(lambda: on_click())
    return result


def tool_button(
    text: str, on_click: Callable[[], object] | None = None, role: str = ""
) -> QToolButton:
    result = QToolButton()
    result.setText(literal(text))
    result.setAccessibleName(text)
    result.setProperty("role", role)
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if on_click:
        result.clicked.connect(lambda: on_click())
    return result


STRETCH = None


def _filled(layout: QBoxLayout, parts: tuple[QWidget | QLayout | None, ...], spacing: int) -> None:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for part in parts:
        if part is STRETCH:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part)
        else:
            layout.addLayout(part)


def row(*parts: QWidget | QLayout | None, spacing: int = 6) -> QHBoxLayout:
    layout = QHBoxLayout()
    _filled(layout, parts, spacing)
    return layout


def column(*parts: QWidget | QLayout | None, spacing: int = 8) -> QVBoxLayout:
    layout = QVBoxLayout()
    _filled(layout, parts, spacing)
    return layout


def framed(layout: QLayout, name: str = "", margins: tuple[int, int] = (0, 0)) -> QFrame:
    frame = QFrame()
    frame.setObjectName(name)
    layout.setContentsMargins(*margins, *margins)
    frame.setLayout(layout)
    return frame


PANEL_MARGINS = (16, 12)


class _Scrolling(QScrollArea):
    """Qt refits content whenever it is resized, which recurs for ever if its height wavers."""

    _fitting = False

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Resize or watched is not self.widget():
            return super().eventFilter(watched, event)
        if not self._fitting:
            self._fitting = True
            super().eventFilter(watched, event)
            self._fitting = False
        return False


def scrolling(content: QWidget) -> QScrollArea:
    """Large type or a small screen makes a panel scroll rather than clip."""
    area = _Scrolling()
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
    area.setWidget(content)
    for each in (area.viewport(), content):
        each.setAutoFillBackground(False)
    return area


def wrapping(area: QPlainTextEdit) -> QPlainTextEdit:
    """A space at the end of a full line would have the two scroll bars take turns for ever."""
    area.setLineWrapMode(QPlainTextEdit.LineWrapMode.WidgetWidth)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


def passing_menu(parent: QWidget) -> QMenu:
    """A menu that is made for one showing."""
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu


def add_choice(menu: QMenu, text: str, checked: bool, choose: Callable[[], object]) -> None:
    action = menu.addAction(literal(text), choose)
    action.setCheckable(True)
    action.setChecked(checked)


def check_box(text: str, on_click: Callable[[], object]) -> QCheckBox:
    box = QCheckBox(text)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.clicked.connect(lambda: on_click())
    return box


def spin_box(
    name: str, least: int, most: int, value: int, act: Callable[[int], object] | None = None
) -> QSpinBox:
    """`act` hears a typed number only once it is finished."""
    box = QSpinBox(minimum=least, maximum=most, value=value)
    box.setAccessibleName(name)
    box.setKeyboardTracking(False)
    if act:
        box.valueChanged.connect(act)
    return box


def show_value(box: QSpinBox | QAbstractSlider, value: int) -> None:
    """Without the box's `act`, which is for the user's choices."""
    with QSignalBlocker(box):
        box.setValue(min(value, box.maximum()))


def form(rows: Mapping[str, QWidget | QLayout]) -> QFormLayout:
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setVerticalSpacing(6)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for name, field in rows.items():
        layout.addRow(Label(name, wrap=False), field)
        if isinstance(field, QWidget) and not field.accessibleName():
            field.setAccessibleName(name)
    return layout
