"""Drawing a Markov chain with the canvas's tools."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from PySide6.QtCore import QPointF

from pgmstudio.formats.typed.blocks import exact_text
from pgmstudio.formats.typed.matrices import read_matrix
from pgmstudio.formats.typed.numbers import read_number
from pgmstudio.graphs.state_diagram import state_key
from pgmstudio.gui.canvas.brush import around
from pgmstudio.gui.canvas.derived import DerivedDrawing
from pgmstudio.gui.canvas.drawing import Drawing
from pgmstudio.gui.canvas.items.node import NodeItem
from pgmstudio.i18n import _
from pgmstudio.model import chain_edits
from pgmstudio.model.chain import Chain, ring
from pgmstudio.model.selection import Selection


class ChainDrawing(Drawing):
    draws_loops = True

    @property
    def chain(self) -> Chain:
        return self.session.source.chain or Chain()

    def edit(self, text: str, change: Callable[[Chain], Chain], gesture: object = None) -> bool:
        return self.session.edit(
            text, lambda document: replace(document, chain=change(self.chain)), gesture
        )

    def draws_arrows(self) -> bool:
        return True

    def drop_hint(self, source: int) -> str:
        return _("drop for a new state")

    def add_node(self, at: QPointF | None = None, joined_to: int | None = None) -> None:
        at = self.free_spot() if at is None else at
        position = self.stored(at)

        def commit(name: str) -> bool:
            new = len(self.chain.states)

            def change(chain: Chain) -> Chain:
                chain = chain_edits.with_state(chain, name, position)
                if joined_to is None or state_key(joined_to) >= new:
                    return chain
                return chain_edits.with_arrow(chain, state_key(joined_to), new)

            added = self.edit(_("Add state"), change)
            if added:
                self.session.select(Selection((state_key(new),)))
            return added

        self.canvas.type_at(around(at, 0, 0), _("Name"), chain_edits.next_name(self.chain), commit)

    def add_note(self, at: QPointF | None = None) -> None:
        self.canvas.notify(_("Notes stand among the variables. Add one in Query."))

    def _type(
        self,
        at: QPointF,
        title: str,
        text: str,
        change: Callable[[Chain, str], Chain],
        gesture: object = None,
    ) -> None:
        """Text left as it was changes nothing, nor does any once the states have changed."""
        states = self.chain.states

        def commit(typed: str) -> bool:
            if typed == text or self.chain.states != states:
                return True
            return self.edit(title, lambda chain: change(chain, typed), gesture)

        self.canvas.type_at(around(at, 0, 0), title, text, commit)

    def rename(self, item: NodeItem) -> None:
        state = state_key(item.key)
        self._type(
            item.rect.center(),
            _("Rename"),
            self.chain.states[state],
            lambda chain, name: chain_edits.renamed(chain, state, name),
        )

    def edit_edge(self, edge: tuple[int, int], gesture: object = None) -> bool:
        source, target = map(state_key, edge)
        self._type(
            self.canvas.figure.edges[edge].label_rect().center(),
            _("Set probability"),
            exact_text(self.chain.matrix[source, target]),
            lambda chain, text: chain_edits.with_probability(
                chain, source, target, read_number(text)
            ),
            gesture,
        )
        return True

    def check_edge(self, source: int, target: int) -> None:
        chain_edits.check_arrow(self.chain, state_key(source), state_key(target))

    def join(self, sources: Sequence[int], target: int) -> None:
        """A new arrow asks for its probability, as part of the same undo step."""

        def change(chain: Chain) -> Chain:
            for source in sources:
                chain = chain_edits.with_arrow(chain, state_key(source), state_key(target))
            return chain

        gesture, edge = object(), (sources[0], target)
        joined = max([*sources, target]) < 0 and self.edit(_("Connect"), change, gesture)
        if joined and len(sources) == 1 and edge in self.canvas.figure.edges:
            self.edit_edge(edge, gesture)

    def move(self, centres: Mapping[int, QPointF], gesture: object = None) -> None:
        places = {state_key(key): self.stored(centre) for key, centre in centres.items()}
        self.edit(_("Move"), lambda chain: chain_edits.moved(chain, places), gesture)

    def lay_out(self) -> None:
        self.edit(_("Lay out"), lambda chain: replace(chain, positions=ring(len(chain.states))))
        self.canvas.fit()

    def delete(self) -> None:
        nodes, edges, _notes = self.session.selection
        gone = {state_key(key) for key in nodes if key < 0}
        arrows = [(state_key(a), state_key(b)) for a, b in edges if a < 0]

        def change(chain: Chain) -> Chain:
            for source, target in arrows:
                if source not in gone:
                    chain = chain_edits.with_probability(chain, source, target, 0)
            return chain_edits.without_states(chain, gone)

        if self.edit(_("Delete"), change):
            self.session.select(Selection())

    def resize(self, count: int) -> None:
        if count != len(self.chain.states):
            self.edit(_("Change the number of states"), lambda c: chain_edits.resized(c, count))
            self.canvas.fit()

    def paste_text(self, text: str) -> bool:
        def change(chain: Chain) -> Chain:
            matrix, names = read_matrix(text)
            chain = chain_edits.with_matrix(chain, matrix)
            return replace(chain, states=names or chain.states)

        if self.edit(_("Paste matrix"), change):
            self.canvas.fit()
        return True


class MadeChainDrawing(DerivedDrawing):
    """A sampler's chain: its states move, but nothing else changes."""

    @staticmethod
    def _reason() -> str:
        return _("This chain is computed. To change it by hand, press “Make it my chain”.")

    def _refuse(self) -> bool:
        self.canvas.notify(self._reason())
        return True

    def add_note(self, at: QPointF | None = None) -> None:
        self._refuse()

    def rename(self, item: NodeItem) -> None:
        self._refuse()

    def edit_edge(self, edge: tuple[int, int]) -> bool:
        return self._refuse()

    def paste_text(self, text: str) -> bool:
        return self._refuse()
