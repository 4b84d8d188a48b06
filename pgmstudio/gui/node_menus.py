"""Menus whose entries depend on what is selected."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from pgmstudio.explain.text import cluster_name, pretty
from pgmstudio.graphs.diagrams import Shape
from pgmstudio.gui.actions import UNSEARCHED
from pgmstudio.gui.canvas.commands import Commands
from pgmstudio.gui.canvas.gaussian_findings import add_value_entries
from pgmstudio.gui.canvas.items.state import StateItem
from pgmstudio.gui.canvas.tools.base import Pointer
from pgmstudio.gui.soft_evidence import SoftEvidence
from pgmstudio.gui.widgets.basics import add_choice, literal, passing_menu
from pgmstudio.i18n import _
from pgmstudio.model.evidence import forced
from pgmstudio.model.selection import Selection
from pgmstudio.model.variable import Variable

_MOST_INLINE_STATES, _MOST_LISTED_STATES = 8, 100


def add_evidence_entries(menu: QMenu, commands: Commands) -> bool:
    """For the one selected variable, or those of one cluster; return whether there are any."""
    session = commands.session
    variables = session.selection.variables(session.model)
    if len(variables) == 1:
        _add_finding_entries(menu, commands, variables[0])
        return True
    members = _in_selected_cluster(commands)
    for variable in members:
        _add_finding_entries(menu.addMenu(literal(pretty(variable.title))), commands, variable)
    return bool(members)


def _in_selected_cluster(commands: Commands) -> list[Variable]:
    keys, known = commands.session.selection.nodes, commands.session.model.variable_by_id
    return [
        known[id]
        for node in commands.canvas.figure.diagram.nodes
        if node.shape is Shape.CLUSTER and keys == (node.key,)
        for id in node.members
        if id in known
    ]


def _add_finding_entries(menu: QMenu, commands: Commands, variable: Variable) -> None:
    session, canvas = commands.session, commands.canvas
    finding = session.document.findings.get(variable.id)
    if variable.dimension:
        add_value_entries(menu, canvas, commands.set_finding, variable)
    else:
        _add_state_entries(menu, commands, variable)
    menu.addAction(
        _("Retract finding"), partial(commands.set_finding, variable.id, None)
    ).setEnabled(bool(finding))


def _list_states(
    menu: QMenu, states: Sequence[str], part: range, add: Callable[[QMenu, int, str], None]
) -> None:
    """Many go into submenus, each filled as it is first opened."""
    if len(part) <= _MOST_LISTED_STATES:
        for index in part:
            add(menu, index, pretty(states[index]))
        return
    for start in range(0, len(part), _MOST_LISTED_STATES):
        run = part[start : start + _MOST_LISTED_STATES]
        inner = menu.addMenu(literal(f"{pretty(states[run[0]])} … {pretty(states[run[-1]])}"))
        inner.setProperty(UNSEARCHED, True)
        fill = partial(_list_states, inner, states, run, add)
        inner.aboutToShow.connect(fill, Qt.ConnectionType.SingleShotConnection)


def _add_state_entries(menu: QMenu, commands: Commands, variable: Variable) -> None:
    session, canvas = commands.session, commands.canvas
    finding = session.document.findings.get(variable.id)
    inline = len(variable.states) <= _MOST_INLINE_STATES

    def observing(into: QMenu, index: int, state: str) -> None:
        text = _("Observe {state}").format(state=state) if inline else state
        observed = bool(finding and finding.state == index)
        add_choice(into, text, observed, partial(commands.observe, variable.id, index))

    def ruling_out(into: QMenu, index: int, state: str) -> None:
        ruled_out = bool(finding and finding.state is None and not finding.weights[index])
        add_choice(into, state, ruled_out, partial(commands.rule_out, variable.id, index))

    def setting(into: QMenu, index: int, state: str) -> None:
        done = bool(finding and finding.forced and finding.state == index)

        def toggle() -> None:
            commands.set_finding(variable.id, None if done else forced(variable, index))

        add_choice(into, f"do({state})", done, toggle)

    states, every = variable.states, range(len(variable.states))
    _list_states(menu if inline else menu.addMenu(_("Observe")), states, every, observing)
    _list_states(menu.addMenu(_("Rule out")), states, every, ruling_out)
    if session.model.directed:
        _list_states(menu.addMenu(_("Intervene")), states, every, setting)

    def type_likelihoods() -> None:
        canvas.reveal([variable.id])
        canvas.settle()
        item = canvas.figure.nodes.get(variable.id)
        corner = (
            canvas.camera.to_window(item.rect.topRight()).toPoint()
            if item
            else canvas.rect().center()
        )
        SoftEvidence(commands, variable, corner + QPoint(10, 0))

    menu.addAction(_("Soft evidence…"), type_likelihoods)


def _add_edge_entries(menu: QMenu, commands: Commands) -> None:
    """Edges are too thin to reach by keyboard, so a node's menu selects them."""
    session, edges = commands.session, commands.canvas.figure.edges
    if len(session.selection.nodes) != 1:
        return
    # While stepping, a large rule is drawn as pieces that the session's model lacks.
    model, [key] = commands.canvas.figure.document.model, session.selection.nodes

    def name(key: int) -> str:
        if isinstance(item := commands.canvas.figure.nodes[key], StateItem):
            return pretty(item.name)
        if key < 0:
            return cluster_name(-key)
        return (
            pretty(model.variable_by_id[key].title)
            if key in model.variable_by_id
            else model.factor_by_id[key].title
        )

    if touching := [edge for edge in edges if key in edge][:40]:
        submenu = menu.addMenu(_("Select an edge"))
        for edge in touching:
            arrow = "→" if edges[edge].edge.directed else "—"
            arrow = "←" if edges[edge].edge.backwards else arrow
            text = literal(f"{name(edge[0])} {arrow} {name(edge[1])}")
            submenu.addAction(text, partial(session.select, Selection(edges=(edge,))))


def context_menu(commands: Commands, actions: dict[str, QAction], pointer: Pointer | None) -> QMenu:
    """For what is under the pointer or, from the keyboard, for the selection."""
    session, menu = commands.session, passing_menu(commands.canvas)
    if pointer and not (pointer.target.size and session.selection.includes(pointer.target)):
        session.select(pointer.target)
    if session.selection.size:
        add_evidence_entries(menu, commands)
        menu.addSeparator()
        _add_edge_entries(menu, commands)
        keys = ["table", "rename", "join", "add-factor", "add-frame", "duplicate", "copy", "delete"]
    else:
        at = pointer.at if pointer else None
        menu.addAction(_("Add node"), lambda: commands.drawing.add_node(at))
        if actions["add-factor"].isEnabled():
            menu.addAction(_("Add factor"), lambda: commands.add_factor(at))
        menu.addAction(_("Add note"), lambda: commands.drawing.add_note(at))
        menu.addSeparator()
        keys = ["paste", "select-all", "layout", "fit", "copy-picture", "clear-evidence"]
    menu.addActions([actions[key] for key in keys if actions[key].isEnabled()])
    return menu
