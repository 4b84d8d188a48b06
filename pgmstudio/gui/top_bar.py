"""The bar above the canvas: drawing tools, activities, and undo."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QLayout

from pgmstudio.gui.canvas.commands import Commands
from pgmstudio.gui.canvas.tools.adding import FactorTool, NoteTool, VariableTool
from pgmstudio.gui.canvas.tools.base import Tool
from pgmstudio.gui.canvas.tools.connecting import ConnectTool
from pgmstudio.gui.canvas.tools.enclosing import FrameTool
from pgmstudio.gui.canvas.tools.selecting import SelectTool
from pgmstudio.gui.widgets.basics import STRETCH, framed, row, tool_button, tooltip
from pgmstudio.gui.widgets.icons import icon
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import N_, _
from pgmstudio.model.model import Kind, Model


class ToolEntry(NamedTuple):
    title: str
    icon: str
    tip: str
    make: Callable[[Commands], Tool]


TOOLS = {
    "select": ToolEntry(
        N_("Select"),
        "cursor-default-outline",
        N_("Select, move and observe. Double-click to add a variable."),
        SelectTool,
    ),
    "variable": ToolEntry(
        N_("Variable"), "circle-outline", N_("Click to add a variable."), VariableTool
    ),
    "factor": ToolEntry(
        N_("Factor"),
        "square",
        N_("Click to give the selected variables a factor or potential."),
        FactorTool,
    ),
    "connect": ToolEntry(
        N_("Connect"), "arrow-top-right", N_("Drag from one node to another."), ConnectTool
    ),
    "plate": ToolEntry(
        N_("Plate"),
        "checkbox-multiple-blank-outline",
        N_("Drag round the variables to repeat."),
        FrameTool,
    ),
    "box": ToolEntry(
        N_("Box"),
        "select-group",
        N_("Drag round part of the graph, then close it into one factor."),
        FrameTool,
    ),
    "note": ToolEntry(N_("Note"), "note-text-outline", N_("Click to add a note."), NoteTool),
}
_GAP = 8
_SHORTCUT_ICONS = {
    "undo": "undo",
    "redo": "redo",
    "layout": "sitemap-outline",
    "fit": "fit-to-screen-outline",
    "circles": "circle-multiple-outline",
    "capture": "camera-plus-outline",
}


def suits(tool: str, model: Model) -> bool:
    forney = model.kind is Kind.FORNEY_GRAPH
    return {
        "variable": not forney,
        "factor": not model.directed,
        "plate": not forney,
        "box": forney,
    }.get(tool, True)


class TopBar(QFrame):
    def __init__(
        self,
        commands: Commands,
        activities: Mapping[str, str],
        show_activity: Callable[[str], None],
    ) -> None:
        super().__init__()
        self.setObjectName("bar")
        self._commands, self._preferences = commands, commands.canvas.preferences
        self.tools = Segments(
            _("Tool"), {key: _(entry.title) for key, entry in TOOLS.items()}, self._use
        )
        self.activities = Segments(_("Activity"), activities, show_activity, accent=True)
        self.shortcuts = {key: tool_button("", role="flat") for key in _SHORTCUT_ICONS}
        for key, entry in TOOLS.items():
            self.tools.buttons[key].setToolTip(tooltip(_(entry.tip)))
        self.present = tool_button(_("Present"), lambda: self._actions["present"].trigger())
        self.present.setToolTip(tooltip(_("Full screen with large type (F5). Escape returns.")))
        self._icons = shortcuts = framed(row(*self.shortcuts.values(), spacing=2))
        # The activities keep their place, whichever tools the model has.
        layout = row(self.tools, STRETCH, self.activities, shortcuts, self.present, spacing=_GAP)
        self.tools.setProperty("snug", True)
        layout.setContentsMargins(12, 3, 12, 8)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(layout)
        self._actions: Mapping[str, QAction] = {}
        self._use("select")
        commands.session.opened.connect(self._start_afresh)
        self._preferences.followed.connect(self._restyle)

    def adopt(self, actions: Mapping[str, QAction]) -> None:
        self._actions = actions
        for key, each in self.shortcuts.items():
            each.setDefaultAction(actions[key])
            each.setAccessibleName(actions[key].text().replace("&", ""))
            actions[key].setIconVisibleInMenu(False)

    def show_tools(self, shown: bool) -> None:
        for each in (self.tools, self.shortcuts["layout"]):
            each.setVisible(shown)
        self.present.setText(_("Present") if shown else _("Leave"))
        self.present.setAccessibleName(self.present.text())

    def _use(self, key: str) -> None:
        self._commands.canvas.use(TOOLS[key].make(self._commands))

    def _start_afresh(self) -> None:
        self.tools.choose("select")
        for key, each in self.tools.buttons.items():
            each.setVisible(suits(key, self._commands.session.model))
        self._fit_titles()

    def minimumSizeHint(self) -> QSize:
        return QSize(self.activities.sizeHint().width() + 350, self.sizeHint().height())

    def showEvent(self, event: QShowEvent) -> None:
        self._restyle()

    def resizeEvent(self, event: QResizeEvent) -> None:
        # Trying the icons changes the height, which must not set off another try.
        if event.size().width() != event.oldSize().width():
            self._fit_titles()

    def _restyle(self) -> None:
        """Icons wait until the bar is seen, since loading their font takes a moment."""
        if not self.isVisible():
            return
        theme, side = self._preferences.theme, self._preferences.choices.type_size + 3
        for key, entry in TOOLS.items():
            self.tools.buttons[key].setIcon(icon(entry.icon, theme, inverts=True))
            self.tools.buttons[key].setIconSize(QSize(side, side))
        for key, name in _SHORTCUT_ICONS.items():
            self._actions[key].setIcon(icon(name, theme))
            self.shortcuts[key].setIconSize(QSize(side + 3, side + 3))
        self._fit_titles()

    def _fit_titles(self) -> None:
        """In a narrow window the tools lose their names, the last first; then the icons go."""
        # Showing the icons to measure them would lay the whole window out again.
        hidden = self._icons.sizeHint().width() + _GAP if self._icons.isHidden() else 0
        buttons, style = list(self.tools.buttons.values()), Qt.ToolButtonStyle
        for each in buttons:
            each.setToolButtonStyle(style.ToolButtonTextBesideIcon)
        for unnamed in [None, *reversed(buttons)]:
            if unnamed:
                unnamed.setToolButtonStyle(style.ToolButtonIconOnly)
            self.tools.updateGeometry()
            if self.sizeHint().width() + hidden <= self.width():
                self._icons.show()
                return
        self._icons.hide()
