"""Choosing the variables that a run asks about."""

from collections.abc import Callable

from pgmstudio.explain.text import symbol
from pgmstudio.gui.remembering import Remembered, held
from pgmstudio.gui.widgets.picker import Checklist
from pgmstudio.i18n import _
from pgmstudio.model.document import Document


class QueryChoice(Checklist):
    """The variables to ask about. Until the user chooses, `by_default` ticks the last free one."""

    def __init__(self, on_change: Callable[[], None], by_default: bool) -> None:
        super().__init__(_("Variables to ask about"), self._tick)
        self._on_change, self._by_default = on_change, by_default
        self.chosen: set[int] | None = None
        self._shown: set[int] = set()

    def remembered(self) -> Remembered:
        yield "query", held(self, "chosen", set[int] | None, nodes=True)

    def _tick(self, id: int, ticked: bool) -> None:
        self.chosen = self._shown | {id} if ticked else self._shown - {id}
        self._on_change()

    def query(self, document: Document) -> tuple[int, ...]:
        variables = document.model.variable_by_id
        if self.chosen is None:
            self._shown = set(
                [id for id in variables if id not in document.findings][-1:] * self._by_default
            )
        else:
            self._shown = self.chosen & variables.keys()
        self.show_ticks({id: symbol(variable) for id, variable in variables.items()}, self._shown)
        return tuple(sorted(self._shown))
