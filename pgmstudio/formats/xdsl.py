"""GeNIe's XDSL. A noisy-MAX node's last state is its absent one."""

import functools
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from xml.etree.ElementTree import Element

import numpy as np

from pgmstudio.formats import equations, network, tables, xdsl_time
from pgmstudio.formats.fitting import Capacity, Part
from pgmstudio.formats.markup import Markup, child, serialised
from pgmstudio.formats.names import Spelling
from pgmstudio.formats.network import Entry, Family, Network, Node, listing, shape_of
from pgmstudio.formats.scanner import Scanner
from pgmstudio.graphs.layout import placed
from pgmstudio.i18n import N_, _
from pgmstudio.model.cycles import parents_first
from pgmstudio.model.document import Document, Note, Point
from pgmstudio.model.errors import ModelError
from pgmstudio.model.evidence import state_index
from pgmstudio.model.factor import Factor
from pgmstudio.model.ids import template_of
from pgmstudio.model.model import Model
from pgmstudio.model.noisy import Deterministic, NoisyMax
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

SIGNATURE = re.compile(r"(?s)\A\s*+(?=<).*?<smile[\s>]")

_BEYOND = {
    "decision": network.DECISION,
    "utility": network.UTILITY,
    "mau": network.UTILITY,
    "noisyadder": N_("noisy-adder nodes"),
}
# These take a third of the time to parse, and go unread. In a CDATA section they would be text.
_DECORATION = re.compile(r"<(?:interior|outline|font|barchart) [^<>\n]*+(?<=/)>")
_NODE_SIZE = (100, 50)
_NOTE_SIZE = (240, 80)


def read(text: str) -> Document:
    source = Markup(text if "<![CDATA[" in text else _DECORATION.sub("", text))
    root = source.root
    if root.tag != "smile" or len(lists := root.findall("nodes")) != 1:
        raise source.misplaced(_("a smile element with one list of nodes"), root)
    found = Network(source, root.get("id", ""))
    hybrid = any(lists[0].find(tag) is not None for tag in xdsl_time.NODE_TAGS)
    for element in lists[0]:
        if element.tag == "equation":
            equations.add_node(found, element, hybrid)
        else:
            _node(found, element)
    for extensions in root.findall("extensions"):
        for drawing in extensions.findall("genie"):
            _drawing(found, drawing)
    found.title = "" if found.title == "unknown" else found.title
    return xdsl_time.with_time(found.document(), source, _entry)


def _words(element: Element, tag: str) -> list[str]:
    return element.findtext(tag, "").split()


def _node(found: Network, element: Element) -> None:
    name, at, kind = element.get("id", ""), id(element), element.tag
    if kind not in xdsl_time.NODE_TAGS:
        found.refuse(_BEYOND.get(kind, network.UNKNOWN), name, at)
    states: Sequence[str] = [state.get("id", "") for state in element.findall("state")]
    if not all(states):
        bounds = network.intervals(_words(element, "intervals"))
        states = network.state_names(len(states), bounds, _words(element, "pointvalues"))
    found.add(Node(at, name, states))
    found.define(name, _entry(found.source, element))


def _entry(source: Scanner, element: Element) -> Entry:
    entry, table = Entry(id(element), _words(element, "parents")), element.find("probabilities")
    if element.tag == "noisymax":
        entry.rule = functools.partial(_noisy_max, source, element)
    elif table is not None and (numbers := (table.text or "").strip()):
        entry.at, entry.numbers = id(table), numbers
    elif outcomes := _words(element, "resultingstates"):
        entry.numbers = functools.partial(_deterministic, outcomes)
    return entry


def _deterministic(outcomes: Sequence[str], family: Family) -> Deterministic:
    index = {state: state_index(family[-1], state) for state in dict.fromkeys(outcomes)}
    return Deterministic(shape_of(family), tuple(index[state] for state in outcomes))


def _noisy_max(source: Scanner, element: Element, family: Family) -> NoisyMax:
    *counts, width = shape_of(family)
    at, words = id(element), _words(element, "parameters")
    if len(words) != (sum(counts) + 1) * width:
        raise source.miscount((sum(counts) + 1) * width, len(words), at)
    numbers = tables.entries(source, words, at)
    *rows, leak = map(tuple, tables.distributions(numbers, width).tolist())
    ranks = _words(element, "strengths") or [str(state) for n in counts for state in range(n)]
    effects, strengths = [], []
    for start, stop in itertools.pairwise(itertools.accumulate(counts, initial=0)):
        if len(ranks) != len(rows) or set(ranks[start:stop]) != set(map(str, range(stop - start))):
            raise ModelError(_("A parent's order of strength lists each of its states once."))
        strengths.append(tuple(map(int, ranks[start:stop])))
        by_state = sorted(zip(strengths[-1], rows[start:stop], strict=True))
        effects.append(tuple(row for _state, row in by_state))
    severity = tuple(reversed(range(width)))
    return NoisyMax(shape_of(family), tuple(effects), leak, severity, tuple(strengths))


def _prose(element: Element, tag: str) -> str:
    text = element.findtext(tag, "").strip()
    if "\\" not in text:
        return text
    return "\\".join([part.replace("\\n", "\n") for part in text.split("\\\\")])


def _centre(element: Element, offset: float) -> Point | None:
    try:
        left, top, right, bottom = element.findtext("position", "").split()
        x, y = float(left) + float(right), float(top) + float(bottom)
    except ValueError:
        return None
    return network.within_reach(x / 2, y / 2 + offset)


def _drawing(found: Network, drawing: Element) -> None:
    found.title, found.description = drawing.get("name", found.title), _prose(drawing, "comment")
    # Each submodel is drawn in a window of its own, so here they are set one below another.
    top = 0.0
    for sheet in (drawing, *drawing.iter("submodel")):
        bottom = top
        for element in sheet:
            centre = _centre(element, top)
            if centre and centre[1] + _NODE_SIZE[1] > bottom:
                bottom = centre[1] + _NODE_SIZE[1]
            if element.tag == "node" and (node := found.nodes.get(element.get("id", ""))):
                node.label, node.comment = _prose(element, "name"), _prose(element, "comment")
                node.position = centre
            elif element.tag == "textbox" and (caption := _prose(element, "caption")):
                found.notes.append(Note(caption, centre or (0, top)))
        top = bottom


def _rule(factor: Factor) -> NoisyMax | Deterministic | None:
    """The factor's rule, if XDSL has a node for it."""
    if isinstance(factor.kind, NoisyMax):
        rule = factor.kind.with_inert_states_last()
        return rule if rule.has_inactive_states else None
    return factor.kind if isinstance(factor.kind, Deterministic) and factor.kind.filled else None


def _state_orders(model: Model) -> dict[int, Sequence[int]]:
    orders: dict[int, Sequence[int]] = {}
    for id, factor in model.cpt_of.items():
        rule = _rule(factor)
        orders[id] = rule.severity[::-1] if isinstance(rule, NoisyMax) else range(factor.shape[-1])
    return orders


def _remarks(document: Document) -> Iterator[str]:
    variables, orders = document.model.variable_by_id, _state_orders(document.model)
    if names := [variables[id].name for id, order in orders.items() if [*order] != sorted(order)]:
        sentence = _("States are reordered, the most severe first, in {names}.")
        yield sentence.format(names=listing(names))


CAPACITY = Capacity(
    {Part.TITLE, Part.DESCRIPTION, Part.LABELS, Part.COMMENTS, Part.POSITIONS, Part.NOTES},
    names=Spelling.identifiers(),
    states=Spelling.identifiers(initial="s"),
    holds_rule=lambda factor: _rule(factor) is not None,
    remarks=_remarks,
    holds_time=xdsl_time.holds_time,
)


def write(document: Document, watch: Watch) -> bytes:
    model, orders = document.model, _state_orders(document.model)
    root = Element("smile", version="1.0", id="unknown", numsamples="10000")
    nodes = child(root, "nodes")
    # GeNIe needs this order.
    for id in watch.over(parents_first(model.parents)):
        _write_node(nodes, model.cpt_of[id], orders)
    if document.slices:
        xdsl_time.write_time(root, document, lambda f: _reordered(f.kind.entries, f.ids, orders))
    drawing = child(child(root, "extensions"), "genie", version="1.0", app="pgmstudio")
    drawing.set("name", document.title or "unknown")
    _write_drawing(drawing, placed(document, watch=watch))
    return serialised(root)


def _reordered(flat: Floats, ids: Sequence[int], orders: Mapping[int, Sequence[int]]) -> Floats:
    after = flat.size
    for order in (orders[id if id in orders else template_of(id)] for id in ids):
        after //= len(order)
        if order != range(len(order)):
            flat = flat.reshape(-1, len(order), after)[:, order]
    return flat.ravel()


def _write_node(nodes: Element, factor: Factor, orders: Mapping[int, Sequence[int]]) -> None:
    rule, variable = _rule(factor), factor.variables[-1]
    tag = "cpt" if rule is None else "noisymax" if isinstance(rule, NoisyMax) else "deterministic"
    element, own = child(nodes, tag, id=variable.name), list(orders[variable.id])
    for state in own:
        child(element, "state", id=variable.states[state])
    if factor.parents:
        child(element, "parents", " ".join(factor.scope[:-1]))
    if isinstance(rule, NoisyMax):
        causes = list(zip(factor.ids, rule.strengths, rule.effects, strict=False))
        ranks = [orders[id].index(state) for id, order, _rows in causes for state in order]
        rows = [*(rows[state] for _id, order, rows in causes for state in order), rule.leak]
        child(element, "strengths", " ".join(map(str, ranks)))
        child(element, "parameters", tables.spelled(np.array(rows, np.float64)[:, own]))
    elif rule:
        outcomes = _reordered(np.array(rule.outcomes, np.float64), factor.ids[:-1], orders)
        child(element, "resultingstates", " ".join(variable.states[int(o)] for o in outcomes))
    else:
        numbers = _reordered(factor.kind.entries, factor.ids, orders)
        child(element, "probabilities", tables.spelled(numbers))


def _write_drawing(drawing: Element, document: Document) -> None:
    points = [*document.positions.values(), *(note.position for note in document.notes.values())]
    # GeNIe's sheet has no negative side.
    left, top = (min([0, *(p[axis] - _NOTE_SIZE[axis] / 2 for p in points)]) for axis in (0, 1))

    def write_prose(parent: Element, tag: str, text: str) -> None:
        if text:
            child(parent, tag, text.replace("\\", "\\\\").replace("\n", "\\n"))

    def write_box(parent: Element, centre: Point, size: tuple[int, int]) -> None:
        x, y = round(centre[0] - left - size[0] / 2), round(centre[1] - top - size[1] / 2)
        child(parent, "font", color="000000", name="Arial", size="8")
        child(parent, "position", f"{x} {y} {x + size[0]} {y + size[1]}")

    write_prose(drawing, "comment", document.description)
    for id in parents_first(document.model.parents):
        variable = document.model.variable_by_id[id]
        element = child(drawing, "node", id=variable.name)
        write_prose(element, "name", variable.title)
        child(element, "interior", color="e5f6f7")
        child(element, "outline", color="000080")
        write_box(element, document.positions[id], _NODE_SIZE)
        write_prose(element, "comment", variable.comment)
    for note in document.notes.values():
        element = child(drawing, "textbox")
        write_prose(element, "caption", note.text)
        write_box(element, note.position, _NOTE_SIZE)
