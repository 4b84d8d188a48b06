"""Before and after one finding, as for explaining away."""

from collections.abc import Callable, Hashable
from dataclasses import replace

from pgmstudio.explain.answers import change_sign
from pgmstudio.explain.text import Tone, listed, pretty
from pgmstudio.gui.activities.query.question import Question
from pgmstudio.gui.canvas.marks import Key, Marks
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import STRETCH, Label, column, form, framed
from pgmstudio.gui.widgets.grid import Cell, Sheet
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.i18n import _, ngettext
from pgmstudio.inference.effects import Effect, effect
from pgmstudio.model.watch import Watch

_MOST_OFFERED = 100


class EffectTab(Question[Effect]):
    """It follows the latest finding, until the user picks another."""

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, _("Before and after"))
        self.picked: int | None = None
        self.picker: Picker[int] = Picker(_("Finding"), self._pick)
        self._choice = framed(form({_("Finding"): self.picker}))
        self._count, self._rest = Label(role="muted"), Label(role="hint")
        heading = self.beside_notation(self._count, "fractions")
        self.view = framed(column(heading, self.grid, self._rest, spacing=6))
        parts = (self.caption, self._choice, self.obstacle, self.view)
        self.setLayout(column(*parts, STRETCH, spacing=6))
        studio.session.opened.connect(lambda: setattr(self, "picked", None))

    def _pick(self, id: int) -> None:
        self.picked = None if id == self._latest() else id
        self.refresh()

    def _latest(self) -> int | None:
        return next(reversed([*self.studio.session.document.findings]), None)

    def _subject(self) -> int | None:
        if self.picked not in self.studio.session.document.findings:
            self.picked = None
        return self._latest() if self.picked is None else self.picked

    def _title(self, id: int) -> str:
        document = self.studio.session.document
        return document.findings[id].describe(document.model.variable_by_id[id])

    def work(self) -> tuple[Hashable, Callable[[Watch], Effect]] | None:
        document, id = self.studio.session.document, self._subject()
        self._choice.setVisible(id is not None)
        if id is None:
            self.caption.say(_("Observe a state, to see what it changes and what it cannot."))
            return None
        self.caption.say("")
        offered = [*document.findings][-_MOST_OFFERED:]
        self.picker.show_pick({each: self._title(each) for each in (*offered, id)}, id)
        return id, lambda watch: effect(document, id, watch)

    def marked(self, marks: Marks) -> Marks:
        id = self._subject()
        if self.answer is None or id is None or marks.stale:
            return marks
        before = _("before {finding}").format(finding=self._title(id))
        return replace(
            marks,
            prior=None,
            exact=self.answer.before,
            bars_by_circles=True,
            fills={variable.id: Tone.RESULT for variable in self.answer.reach},
            legend=[Key("tick", Tone.THIRD, before), Key("fill", Tone.RESULT, _("could change"))],
            telling=("fills",),
        )

    def show_answer(self) -> None:
        if self.answer is None:
            return
        (before, after, reach), document = self.answer, self.studio.session.document
        count = ngettext(
            "{count:,} variable could change.", "{count:,} variables could change.", len(reach)
        )
        self._count.say(count.format(count=len(reach)))
        settled = {self._subject(), *(variable.id for variable in reach)}
        settled.update(id for id, finding in document.findings.items() if finding.is_hard)
        rest = [
            pretty(v.title) for id, v in document.model.variable_by_id.items() if id not in settled
        ]
        text = _("No active trail leads to these, so they cannot change: {names}.")
        self._rest.say(text.format(names=listed(rest, 12)) if rest else "")
        rows = [(variable, state) for variable in reach for state in range(len(variable.states))]
        write = self.studio.tabled_probability

        def cell(row: int, column: int) -> Cell:
            variable, state = rows[row]
            if column == 0:
                return Cell(pretty(variable.title) * (state == 0), label=True, left=True)
            if column == 1:
                return Cell(pretty(variable.states[state]), label=True)
            then, now = (each[variable.name].tolist() for each in (before, after))
            if column == 4:
                return Cell(change_sign(then[state], now[state]))
            shares = then if column == 2 else now
            return Cell(write.among(shares)(state), bar=shares[state])

        headings = [Cell("", left=True), Cell(""), Cell(_("before")), Cell(_("after")), Cell("")]
        self.grid.setVisible(bool(rows))
        self.grid.show_sheet(Sheet(headings, len(rows), cell))
