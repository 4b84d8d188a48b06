"""Time in GeNIe's XDSL.

The table of order k lists only the parents k slices back. Its numbers run over the node's ordinary
parents, less the initial ones, and then over its earlier parents, the nearest first.
"""

from collections.abc import Callable
from dataclasses import replace
from xml.etree.ElementTree import Element

from pgmstudio.formats.markup import Markup, child
from pgmstudio.formats.network import Entry, Network, Node
from pgmstudio.formats.tables import spelled
from pgmstudio.i18n import _
from pgmstudio.model import axes
from pgmstudio.model.document import Document
from pgmstudio.model.dynamic import with_transitions
from pgmstudio.model.factor import Factor
from pgmstudio.model.ids import copy_number, template_of
from pgmstudio.model.rules import Rule
from pgmstudio.model.slice_edits import slices_of
from pgmstudio.model.slices import Role, check_lag, earlier
from pgmstudio.model.table import Floats
from pgmstudio.model.variable import Variable

NODE_TAGS = ("cpt", "deterministic", "noisymax")

_ROLES = {
    "": Role.STATIC,
    "anchor": Role.INITIAL,
    "plate": Role.REPEATED,
    "terminal": Role.TERMINAL,
}
_USUAL_LENGTH = "10"


def _number(source: Markup, element: Element, attribute: str, usual: str = "") -> int:
    text = element.get(attribute, usual).strip()
    if not (text.isdecimal() and len(text) < 19):
        message = _("{attribute} must be a whole number, not “{text}”.")
        raise source.error(message.format(attribute=attribute, text=text[:40]), id(element))
    return int(text)


def with_time(
    document: Document, source: Markup, entry_of: Callable[[Markup, Element], Entry]
) -> Document:
    """`document` has the file's list of nodes, which is the first slice."""
    model, [nodes] = document.model, source.root.findall("nodes")
    tables = [table for section in source.root.findall("dynamic") for table in section]
    if not tables and not any(node.get("dynamic") for node in nodes):
        return document
    outside = {}
    for node in nodes:
        if (role := _ROLES.get(node.get("dynamic", ""))) is None:
            message = _("A node's place in time is plate, anchor or terminal, not “{text}”.")
            raise source.error(message.format(text=node.get("dynamic", "")[:40]), id(node))
        if role is not Role.REPEATED:
            outside[model.variable(node.get("id", "")).id] = role

    parents: dict[int, list[Variable]] = {}
    later: list[Factor] = []
    for element in sorted(tables, key=lambda element: _number(source, element, "order")):
        if element.tag not in NODE_TAGS:
            raise source.misplaced(", ".join(NODE_TAGS), element)
        order, entry = _number(source, element, "order"), entry_of(source, element)
        with source.blaming(id(element)):
            check_lag(order)
            own = model.variable(element.get("id", ""))
            usual = model.cpt_of[own.id].parents
            family = parents.setdefault(
                own.id, [v for v in usual if outside.get(v.id) is not Role.INITIAL]
            )
            family += (earlier(model.variable(name), order) for name in entry.parents)
            table = _table(source, [*family, own], entry)
        later.append(replace(table, id=model.next_id + len(later)))
    section = next(source.root.iterfind("dynamic"), nodes[0])
    with source.blaming(id(section)):
        length = _number(source, section, "numslices", _USUAL_LENGTH)
        return with_transitions(document, length, later, outside)


def _table(source: Markup, family: list[Variable], entry: Entry) -> Factor:
    """Read as the one table of a small network, so that it is checked as any other."""
    found = Network(source)
    for variable in family:
        found.add(Node(entry.at, variable.name, variable.states))
    entry.parents = [variable.name for variable in family[:-1]]
    found.define(family[-1].name, entry)
    return replace(found.document().factors[-1], variables=tuple(family))


def holds_time(document: Document) -> bool:
    """Only first-order tables and static variables are written in time, and the rest unrolled."""
    slices = slices_of(document)
    later = [factor for _start, factor in slices.transitions]
    first = [document.model.cpt_of[factor.ids[-1]] for factor in later]
    return (
        all(link.lag == 1 for link in slices.links)
        and set(slices.outside.values()) <= {Role.STATIC}
        and len(slices.outside) < len(document.variables)
        and not any(isinstance(factor.kind, Rule) for factor in (*first, *later))
    )


def write_time(root: Element, document: Document, numbers: Callable[[Factor], Floats]) -> None:
    """`root` has the nodes of the first slice, and `numbers` puts a table's states in its order."""
    model, slices = document.model, slices_of(document)
    for node in root.iterfind("nodes/*"):
        if model.variables[node.attrib["id"]].id not in slices.outside:
            node.set("dynamic", "plate")
    section = child(root, "dynamic", numslices=str(slices.length))
    for _start, factor in slices.transitions:
        own, linked = factor.ids[-1], [id for id in factor.ids if copy_number(id)]
        element = child(section, "cpt", id=factor.scope[-1], order="1")
        child(
            element,
            "parents",
            " ".join(model.variable_by_id[template_of(id)].name for id in linked),
        )
        table = axes.reorder(factor, [*model.parents[own], *linked, own])
        child(element, "probabilities", spelled(numbers(table)))
