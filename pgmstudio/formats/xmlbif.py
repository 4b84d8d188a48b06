"""XMLBIF. Version 0.3 lists a table with the child fastest; older files have it slowest."""

import functools
import itertools
import re
from xml.etree.ElementTree import Element

from pgmstudio.formats import network, tables
from pgmstudio.formats.fitting import Capacity, Part
from pgmstudio.formats.markup import Markup, child, content, contents, serialised
from pgmstudio.formats.names import Spelling
from pgmstudio.formats.network import Entry, Family, Network, Node
from pgmstudio.formats.properties import describe_network, describe_node
from pgmstudio.i18n import _
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.watch import Watch

SIGNATURE = re.compile(r"(?is)\A\s*+(?=<).*?<BIF[\s>]")
CAPACITY = Capacity(
    {Part.TITLE, Part.DESCRIPTION, Part.LABELS, Part.COMMENTS, Part.POSITIONS} | {Part.UNFILLED},
    names=Spelling.printable(),
    states=Spelling.printable(),
)

_BEYOND = {
    "decision": network.DECISION,
    "utility": network.UTILITY,
    "continuous": network.CONTINUOUS,
}
_WEKA_INTERVAL = re.compile(r"\\?'([(\[].*[)\]]|All)\\?'")


def read(text: str) -> Document:
    source = Markup(text)
    if not source.root.tag.isupper():
        for element in source.root.iter():
            element.tag = element.tag.upper()
    networks = list(source.root.iter("NETWORK"))
    if not networks:
        raise source.misplaced(_("a BIF element with a NETWORK"), source.root)
    if len(networks) > 1:
        raise source.error(_("The file holds a second network."), id(networks[1]))
    found = Network(source)
    for element in networks[0]:
        if element.tag == "VARIABLE":
            _variable(found, element)
        elif element.tag in ("DEFINITION", "PROBABILITY"):
            _definition(found, element)
        elif element.tag == "NAME":
            title = (element.text or "").strip()
            found.title = "" if title == "unknown" else title
        elif element.tag == "PROPERTY":
            describe_network(found, element.text or "")
        else:
            raise source.misplaced(_("a VARIABLE or a DEFINITION"), element)
    return found.document()


def _variable(found: Network, element: Element) -> None:
    states: list[str] = []
    node = Node(id(element), content(element, "NAME"), states)
    for part in element:
        if part.tag in ("OUTCOME", "VALUE"):
            states.append((part.text or "").strip())
        elif part.tag == "PROPERTY":
            describe_node(node, part.text or "")
    if states and states[0].startswith(("'", "\\'")):
        node.states = [m[1] if (m := _WEKA_INTERVAL.fullmatch(s)) else s for s in states]
    kind = (element.get("TYPE") or element.get("type") or content(element, "TYPE")).lower()
    if kind not in ("nature", "", "chance", "discrete"):
        found.refuse(_BEYOND.get(kind, network.UNKNOWN), node.name, node.at)
    found.add(node)


def _definition(found: Network, element: Element) -> None:
    children, parents, listed, by_entries = [], [], [], False
    for part in element:
        if part.tag == "GIVEN":
            parents.append((part.text or "").strip())
        elif part.tag == "FOR":
            children.append((part.text or "").strip())
        elif part.tag == "TABLE":
            listed.append((part.text or "").strip())
        else:
            by_entries |= part.tag in ("ENTRY", "DEFAULT")
    entry = Entry(id(element), parents)
    if len(children) != 1 or len(listed) > 1:
        raise found.source.error(_("A definition has one FOR and at most one TABLE."), entry.at)
    if by_entries:
        entry.numbers = functools.partial(_by_entries, element)
    elif any(listed):
        old = element.tag == "PROBABILITY"
        entry.numbers = functools.partial(_table, element) if old else listed[0].replace(",", " ")
    found.define(children[0], entry)


def _listed(element: Element) -> str:
    return content(element, "TABLE").replace(",", " ")


def _table(element: Element, family: Family) -> str:
    text, width = _listed(element), len(family[-1].states)
    if element.tag == "PROBABILITY" and (words := text.split()) and len(words) % width == 0:
        return " ".join(tables.child_fastest(words, width))
    return text


def _by_entries(element: Element, family: Family) -> str:
    """Old files may give rows by their parents' states, and a default for the rest."""
    width, default = len(family[-1].states), element.find("DEFAULT")
    listed = element.findall("ENTRY")
    rows = {tuple(contents(row, "VALUE")): _listed(row).split() for row in listed}
    whole, given = _table(element, family).split(), len(listed)
    if whole and len(whole) != network.size_of(family):
        return " ".join(whole)
    usual = [] if default is None else _listed(default).split()
    words: list[str] = []
    for states in itertools.product(*(parent.states for parent in family[:-1])):
        given -= states in rows
        row = rows.get(states) or whole[len(words) : len(words) + width] or usual
        if len(row) != width:
            message = _("The row for ({row}) needs {count} numbers.")
            raise ModelError(message.format(row=", ".join(states), count=width))
        words += row
    if given:
        raise ModelError(_("An ENTRY is repeated, or names states that the parents lack."))
    return " ".join(words)


def write(document: Document, watch: Watch) -> bytes:
    model, root = document.model, Element("BIF", VERSION="0.3")
    net = child(root, "NETWORK")
    child(net, "NAME", document.title or "unknown")
    if document.description:
        child(net, "PROPERTY", f"description = {document.description}")
    for id, variable in watch.over(model.variable_by_id.items()):
        element = child(net, "VARIABLE", TYPE="nature")
        child(element, "NAME", variable.name)
        for state in variable.states:
            child(element, "OUTCOME", state)
        for key, text in (("label", variable.label), ("comment", variable.comment)):
            if text:
                child(element, "PROPERTY", f"{key} = {text}")
        if position := document.positions.get(id):
            child(element, "PROPERTY", f"position = ({round(position[0])}, {round(position[1])})")
    for id, variable in watch.over(model.variable_by_id.items()):
        factor, element = model.cpt_of[id], child(net, "DEFINITION")
        child(element, "FOR", variable.name)
        for parent in factor.parents:
            child(element, "GIVEN", parent.name)
        if factor.kind.filled:
            child(element, "TABLE", tables.spelled(factor.kind.entries))
    return serialised(root)
