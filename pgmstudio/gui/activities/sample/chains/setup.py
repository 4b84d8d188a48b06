"""The set-up page: which chain, its numbers, and how to watch it."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtWidgets import QApplication, QWidget

from pgmstudio.explain.listing import Section
from pgmstudio.gui.activities.sample.chains.drawing import ChainDrawing
from pgmstudio.gui.editors.number_boxes import seed_box
from pgmstudio.gui.editors.table_model import TableModel
from pgmstudio.gui.editors.table_view import TableView
from pgmstudio.gui.remembering import Index, Remembered, held
from pgmstudio.gui.widgets.basics import STRETCH, Label, button, column, form, framed, row, spin_box
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.gui.widgets.sections import Sections
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _
from pgmstudio.model.chain import MAX_CHAIN_STATES, PARTS, Chain
from pgmstudio.model.factor import Factor
from pgmstudio.model.table import Floats

_MOST_STEPS = 10_000
_LEAST_ROWS = 8


class _ChainTable(TableModel):
    """One of the chain's `PARTS`."""

    def __init__(self, drawing: ChainDrawing, part: str) -> None:
        super().__init__(drawing.session)
        self._drawing, self._part = drawing, part

    def change(
        self, text: str, new_rows: Callable[[Factor], Floats], gesture: object = None
    ) -> bool:
        def edit(chain: Chain) -> Chain:
            return chain.with_part(self._part, new_rows(chain.factors[self._part]))

        return bool(self._drawing.chain.states) and self._drawing.edit(text, edit, gesture)


class ChainSetup(QWidget):
    """`kernel` is a scan's name or a variable's id, and `gibbs_start` a state's index."""

    def __init__(
        self, drawing: ChainDrawing, rerun: Callable[[], None], adopt: Callable[[], None]
    ) -> None:
        super().__init__()
        self._drawing, self._rerun, preferences = drawing, rerun, drawing.canvas.preferences
        self.kernel: int | str = "in-order"
        self.gibbs_start = 0
        sources = {
            "own": _("My chain"),
            "metropolis": _("Metropolis–Hastings"),
            "gibbs": _("Gibbs"),
        }
        ways = {"distribution": _("Distribution"), "walker": _("Walker"), "balance": _("Balance")}
        self.source = Segments(_("Chain"), sources, lambda _key: rerun())
        self.way = Segments(_("Watch"), ways, lambda _key: rerun())
        self.steps = {
            way: spin_box(_("Steps"), 1, _MOST_STEPS, usual, lambda _value: rerun())
            for way, usual in (("distribution", 20), ("walker", 200))
        }
        self.seed = seed_box(1, rerun)
        self.count = spin_box(_("States"), 0, MAX_CHAIN_STATES, 0, drawing.resize)
        titles = (_("Transition matrix"), _("Starting distribution"), _("Target weights w"))
        self.tables = {part: TableView(_ChainTable(drawing, part), preferences) for part in PARTS}
        self._blocks = {}
        for (part, table), title in zip(self.tables.items(), titles, strict=True):
            table.setAccessibleName(title)
            self._blocks[part] = framed(column(Label(title, "strong"), table, spacing=4))
        self.tables["transitions"].least_rows = _LEAST_ROWS
        self.kernels: Picker[int | str] = Picker(_("Redraw"), self._pick_kernel)
        self.starts: Picker[int] = Picker(_("Start at"), self._pick_start)
        self.hint, self.made = Label(role="hint"), Sections(preferences)
        self.adopt = button(
            _("Make it my chain"), adopt, _("Replace your chain by a copy of this one.")
        )
        paste = button(
            _("Paste matrix"),
            lambda: drawing.paste_text(QApplication.clipboard().text()),
            _("Replace the whole matrix by a square block of numbers from the clipboard."),
        )
        self._size_row = framed(row(Label(_("States"), wrap=False), self.count, STRETCH, paste))
        self._gibbs_rows = framed(form({_("Redraw"): self.kernels, _("Start at"): self.starts}))
        self._steps_title, self._seed_title = (
            Label(_("Steps"), wrap=False),
            Label(_("Seed"), wrap=False),
        )
        self.setLayout(
            column(
                form({_("Chain"): self.source, _("Watch"): self.way}),
                row(self._steps_title, *self.steps.values(), self._seed_title, self.seed, STRETCH),
                self.hint,
                self._size_row,
                self._gibbs_rows,
                *self._blocks.values(),
                self.made,
                row(self.adopt, STRETCH),
                spacing=7,
            )
        )

    def remembered(self) -> Remembered:
        yield "chain", self.source
        yield "watch", self.way
        yield "seed", self.seed
        yield from ((f"{way}-steps", box) for way, box in self.steps.items())
        yield "redraw", held(self, "kernel", int | str, nodes=True)
        yield "start", held(self, "gibbs_start", Index)

    def _pick_kernel(self, kernel: int | str) -> None:
        self.kernel = kernel
        self._rerun()

    def _pick_start(self, state: int) -> None:
        self.gibbs_start = state
        self._rerun()

    def refresh(self, variables: Mapping[int, str]) -> None:
        """`variables` names those that Gibbs sampling would redraw."""
        chain, source, way = self._drawing.chain, self.source.choice, self.way.choice
        for key, box in self.steps.items():
            box.setVisible(key == way)
        self._steps_title.setVisible(way in self.steps)
        for widget in (self._seed_title, self.seed):
            widget.setVisible(way == "walker")
        self._size_row.setVisible(source == "own")
        self.count.setValue(len(chain.states))
        shown = {"own": ("transitions", "start"), "metropolis": ("target",), "gibbs": ()}[source]
        for part, view in self.tables.items():
            self._blocks[part].setVisible(bool(chain.states) and part in shown)
            if chain.states and part in shown:
                view.show_sheet(view.table.sheet_of(chain.factors[part]), steady=True)
        kernels: dict[int | str, str] = {
            "in-order": _("every variable, in order"),
            "random": _("one variable, at random"),
        }
        kernels.update((id, _("only {name}").format(name=name)) for id, name in variables.items())
        self.kernel = self.kernel if self.kernel in kernels else "in-order"
        self.kernels.show_pick(kernels, self.kernel)
        self._gibbs_rows.setVisible(source == "gibbs" and bool(variables))
        self.made.setEnabled(False)
        self.hint.say(self._hint(source, bool(chain.states)))

    def show_made(self, states: Sequence[str], sections: Sequence[Section]) -> None:
        """How a sampler's chain came about, if that is what is shown."""
        self.starts.show_pick(dict(enumerate(states)), self.gibbs_start)
        self.made.show_sections(sections)
        self.made.setEnabled(True)
        for _heading, _text, grid in self.made.parts:
            grid.least_rows = _LEAST_ROWS
        self.adopt.setVisible(bool(sections))

    @staticmethod
    def _hint(source: str, has_states: bool) -> str:
        if source == "gibbs":
            return _(
                "A state is an assignment of the model's unobserved variables. Observe some in "
                "Query for a smaller chain."
            )
        if source == "metropolis":
            if not has_states:
                return _("First draw the proposal, under “My chain”.")
            return _("“My chain” is the proposal Q, and gives the start.")
        if has_states:
            return _(
                "Drag from a state's handle for an arrow, or away and back for a loop. "
                "Double-click an arrow to change it."
            )
        return _("Draw the states on the canvas, set how many there are, or paste a matrix.")
