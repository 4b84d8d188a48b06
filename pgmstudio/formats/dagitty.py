"""DAGitty's text: a causal diagram with no numbers."""

import itertools
import re
from collections.abc import Iterator

from pgmstudio.formats.network import Entry, Network, Node, point
from pgmstudio.formats.scanner import MAX_DEPTH, Scanner, too_deep
from pgmstudio.i18n import N_, _
from pgmstudio.model.document import Document
from pgmstudio.model.factor import factor_title
from pgmstudio.model.limits import table_size
from pgmstudio.model.variable import DEFAULT_STATES

SIGNATURE = re.compile(r"""(?im)(?:^[ \t]*|["'(])(?:dag|pdag|mag|pag)\s*\{""")

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_WORD = rf"{_QUOTED}|[\w.]++"
_NAME = re.compile(_WORD)
_SETTING = re.compile(rf"(?:{_WORD})\s*+=\s*+(?:{_QUOTED}|[^\s;}}]++)")
_ATTRIBUTE = re.compile(rf"({_WORD})(?:\s*+=\s*+({_QUOTED}|[^\s,;\]]++))?[\s,;]*+")
_EDGE = re.compile(r"<->|<-@|@->|@-@|--@|@--|->|<-|--")
_OPEN, _CLOSE, _SEPARATOR = re.compile(r"\{"), re.compile(r"\}"), re.compile(r"[;,]")
_OPEN_LIST, _CLOSE_LIST = re.compile(r"\["), re.compile(r"\]")
_ROLES = {
    "exposure": N_("exposure"),
    "outcome": N_("outcome"),
    "adjusted": N_("adjusted"),
    "latent": N_("unobserved"),
    "unobserved": N_("unobserved"),
    "selected": N_("selected"),
}
_UNDIRECTED = N_("edges with no direction")
# The drawing's units are arbitrary, often 0 to 1.
_LEAST_WIDTH = 700


def read(text: str) -> Document:
    return _Reader(text).document()


def _unquoted(word: str) -> str:
    """A name is the same whichever kind of space it is typed with."""
    return " ".join(re.sub(r"\\(.)", r"\1", word[1:-1]).split()) if word.startswith('"') else word


class _Reader(Scanner):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.network = Network(self)
        self.parents: dict[str, dict[str | frozenset[str], int]] = {}

    def document(self) -> Document:
        start = SIGNATURE.search(self.text)
        if start is None:
            raise self.expected(_("“dag {”"))
        self.at = start.end()
        self._statements(0)
        if second := SIGNATURE.search(self.text, self.at):
            raise self.error(_("The file holds a second network."), second.start())
        self._enlarge()
        hidden = self._hidden_causes()
        for child, parents in self.parents.items():
            names = [p if isinstance(p, str) else hidden[p] for p in parents]
            self.network.define(child, Entry(max(parents.values()), names))
        network = self.network
        del self.network  # It refers to this reader, and a cycle would outlast the reading.
        return network.document()

    def _statements(self, depth: int) -> list[str]:
        """Read up to the closing brace, and give the nodes named on the way."""
        if depth > MAX_DEPTH:
            raise too_deep(self, self.at)
        named: list[str] = []
        while not self.take(_CLOSE):
            if self.take(_SEPARATOR) or self.take(_SETTING):
                continue
            left = first = self._operand(depth)
            named += left
            while edge := self.take(_EDGE):
                right = self._operand(depth)
                for a, b in itertools.product(left, right):
                    self._join(a, edge[0], b)
                named += right
                left = right
            attributes = dict(self._attributes())
            if left is first:
                for name in left:
                    self._describe(self.network.nodes[name], attributes)
        return list(dict.fromkeys(named))

    def _operand(self, depth: int) -> list[str]:
        if self.take(_OPEN):
            return self._statements(depth + 1)
        word = self.expect(_NAME, _("a variable's name or “}”"))
        if (name := _unquoted(word[0])) not in self.network.nodes:
            self.network.add(Node(word.start(), name, DEFAULT_STATES))
        return [name]

    def _attributes(self) -> Iterator[tuple[str, str]]:
        if self.take(_OPEN_LIST):
            while not self.take(_CLOSE_LIST):
                match = self.expect(_ATTRIBUTE, _("an attribute or “]”"))
                yield _unquoted(match[1]).lower(), _unquoted(match[2] or "")

    def _describe(self, node: Node, attributes: dict[str, str]) -> None:
        node.position = point(attributes.get("pos", "")) or node.position
        node.label = attributes.get("label", node.label)
        roles = [_(_ROLES[key]) for key in attributes if key in _ROLES]
        node.comment = ", ".join(dict.fromkeys(filter(None, [*node.comment.split(", "), *roles])))

    def _join(self, a: str, edge: str, b: str) -> None:
        if edge == "<->" and a != b:
            self._add_parent(a, frozenset((a, b)))
            self._add_parent(b, frozenset((a, b)))
        elif edge in ("->", "<->"):
            self._add_parent(b, a)
        elif edge == "<-":
            self._add_parent(a, b)
        else:
            self.network.refuse(_UNDIRECTED, f"{a} {edge} {b}", self.at)
            self._add_parent(b, a)

    def _add_parent(self, child: str, parent: str | frozenset[str]) -> None:
        parents = self.parents.setdefault(child, {})
        parents[parent] = self.at
        # Checked edge by edge, since two groups of names can ask for millions of edges.
        table_size([2 ** (len(parents) + 1)], factor_title([child], True))

    def _enlarge(self) -> None:
        placed = [(node, node.position) for node in self.network.nodes.values() if node.position]
        axes = zip(*(position for _node, position in placed), strict=True)
        width = max((max(axis) - min(axis) for axis in axes), default=0)
        if 1e-3 < width < _LEAST_WIDTH:
            for node, (x, y) in placed:
                node.position = (x * _LEAST_WIDTH / width, y * _LEAST_WIDTH / width)

    def _hidden_causes(self) -> dict[frozenset[str], str]:
        nodes, hidden = self.network.nodes, dict[frozenset[str], str]()
        for parents in self.parents.values():
            for pair, at in parents.items():
                if isinstance(pair, str) or pair in hidden:
                    continue
                a, b = sorted(pair)
                name = f"U({a}, {b})"
                while name in nodes:
                    name += "′"
                comment = _("A hidden common cause of {a} and {b}").format(a=a, b=b)
                cause = Node(at, name, DEFAULT_STATES, comment=comment)
                if (p := nodes[a].position) and (q := nodes[b].position):
                    cause.position = ((p[0] + q[0]) / 2, min(p[1], q[1]) - _LEAST_WIDTH / 7)
                self.network.add(cause)
                hidden[pair] = name
        return hidden
