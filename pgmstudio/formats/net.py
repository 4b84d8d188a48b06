"""Hugin's NET language, which SamIam and others also write. Its y axis points up."""

import re
from collections.abc import Iterator, Sequence

from pgmstudio.formats import network, tables
from pgmstudio.formats.fitting import Capacity, Part
from pgmstudio.formats.names import Spelling, printable
from pgmstudio.formats.network import Entry, Network, Node, intervals, point, state_names
from pgmstudio.formats.pieces import encoded
from pgmstudio.formats.scanner import Scanner, blank_out
from pgmstudio.formats.statements import ANY_STRING, Block, parse, quoted
from pgmstudio.graphs.layout import placed
from pgmstudio.i18n import N_, _
from pgmstudio.model.document import Document
from pgmstudio.model.factor import Factor
from pgmstudio.model.watch import Watch

SIGNATURE = re.compile(r"(?m)^[ \t]*(net|class\s+\w+|(discrete\s+)?node\s+\w+)\s*+(%.*+\s*+)?\{")


def _plain(text: str) -> str:
    """Only recent Hugins can escape a quotation mark."""
    return text.replace('"', "'")


def _remarks(document: Document) -> Iterator[str]:
    texts = (v.label + v.comment for v in document.variables.values())
    if '"' in "".join([document.title, document.description, *texts]):
        yield _("Double quotation marks in labels and comments become single ones.")


CAPACITY = Capacity(
    {Part.TITLE, Part.DESCRIPTION, Part.LABELS, Part.COMMENTS, Part.POSITIONS} | {Part.UNFILLED},
    names=Spelling.identifiers(
        "net node potential class instance discrete continuous decision utility function temporal "
        "data label states position normal"
    ),
    states=Spelling(lambda state: _plain(printable(state)) or "_"),
    remarks=_remarks,
)

_COMMENTS = re.compile(rf"%[^\n]*|({ANY_STRING})")
_ONCE = frozenset({"states", "data"})
_CLASS = re.compile(r"class(?!\S)")
_POTENTIAL = re.compile(r"potential\s*\(\s*(\w+)\s*(?:\|([\w\s]*))?\)")
_BEYOND = {
    "decision": network.DECISION,
    "utility": network.UTILITY,
    "continuous": network.CONTINUOUS,
    "function": network.EQUATION,
    "temporal": network.TEMPORAL,
    "instance": N_("instances of other networks"),
}


def read(text: str) -> Document:
    source = Scanner(blank_out(_COMMENTS, text) if "%" in text else text)
    found, blocks = Network(source), parse(source, _ONCE).blocks
    classes = [b for b in blocks if _CLASS.match(b.head)]
    for outer in classes:
        blocks += outer.blocks
    for block in blocks:
        if block.head.startswith("potential"):
            _potential(found, block)
        else:
            _declaration(found, block)
        if block.blocks and block.head.split()[:-1] != ["class"]:
            raise source.expected(_("“key = value;” or “}”"), block.blocks[0].at)
    if len(classes) > 1 and not any(
        b.head.startswith("instance") for c in classes for b in c.blocks
    ):
        raise source.error(_("The file holds a second network."), classes[1].at)
    if any(node.position for node in found.nodes.values()):
        for node in found.nodes.values():
            # Hugin leaves out a position at the origin.
            node.position = node.position or (0, 0)
    return found.document()


def _declaration(found: Network, block: Block) -> None:
    *kind, name = block.head.partition(":")[0].split()
    if kind in (["node"], ["discrete", "node"]):
        found.add(_node(block, name))
    elif kind == ["class"] or (not kind and name == "net"):
        found.title = block.text("label") or block.text("name") or (name if kind else "")
        found.description = block.text("HR_Desc")
    else:
        what = next((_BEYOND[word] for word in kind if word in _BEYOND), network.UNKNOWN)
        found.refuse(what, name, block.at)


def _node(block: Block, name: str) -> Node:
    states, position = block.items("states"), point(block.raw("position"))
    if not all(states):
        values = block.items("state_values")
        boolean = ["false", "true"] if block.text("subtype") == "boolean" else []
        states = list(state_names(len(states), values, intervals(values), boolean))
    place = position and (position[0], 0 - position[1])
    return Node(block.at, name, states, block.text("label"), block.text("HR_Desc"), place)


def _potential(found: Network, block: Block) -> None:
    head = _POTENTIAL.fullmatch(block.head)
    if head is None:
        raise found.source.expected(_("“potential (child | parents)”"), block.at)
    entry = Entry(block.place("data"), (head[2] or "").split())
    if "data" in block.fields:
        entry.numbers = " ".join(block.items("data"))
    elif "model_data" in block.fields:
        found.refuse(network.EQUATION, head[1], block.at)
    found.define(head[1], entry)


def write(document: Document, watch: Watch) -> bytes:
    return encoded(watch.over(_lines(placed(document, watch=watch))))


def _texts(label: str, comment: str) -> Iterator[str]:
    for key, text in (("label", label), ("HR_Desc", comment)):
        if text:
            yield f"    {key} = {quoted(_plain(text))};"


def _lines(document: Document) -> Iterator[str]:
    model = document.model
    yield from ("net\n{", *_texts(document.title, document.description), "}\n")
    bottom = max((y for _x, y in document.positions.values()), default=0)
    for id, variable in model.variable_by_id.items():
        yield f"node {variable.name}\n{{"
        yield from _texts(variable.label, variable.comment)
        x, y = document.positions[id]
        yield f"    position = ({round(x)} {round(bottom - y)});"
        yield f"    states = ({' '.join(map(quoted, variable.states))});\n}}\n"
    for id in model.variable_by_id:
        factor = model.cpt_of[id]
        *parents, child = factor.scope
        yield f"potential ( {' '.join([child, '|', *parents]) if parents else child} )\n{{"
        if factor.kind.filled:
            yield f"    data = {_nested(factor)};"
        yield "}\n"


def _nested(factor: Factor) -> str:
    groups: Sequence[str] = [f"( {row} )" for row in tables.spelled_rows(factor.rows)]
    for count in reversed(factor.shape[:-1]):
        starts = range(0, len(groups), count)
        groups = ["(" + "\n        ".join(groups[at : at + count]) + ")" for at in starts]
    return groups[0]
