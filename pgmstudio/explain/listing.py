"""Tables that accompany an explanation, as plain data."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pgmstudio.explain.charts import Chart
from pgmstudio.explain.equations import Equation
from pgmstudio.explain.text import Tone
from pgmstudio.explain.trellis import Trellis


class Listing(NamedTuple):
    """The first `labels` columns name a row. `tone` may light a row; `focus` is kept in view.

    `leads_to` gives the position in the run where a row is worked out.
    """

    headings: Sequence[str]
    rows: int
    cell: Callable[[int, int], str]
    labels: int = 1
    tone: Callable[[int], Tone | None] = lambda row: None
    focus: int | None = None
    leads_to: Callable[[int], int] | None = None

    def at(self, row: int | None, tone: Tone = Tone.RESULT) -> "Listing":
        """With this row lit and in view."""
        return self._replace(tone=lambda other: tone if other == row else None, focus=row)

    @classmethod
    def of(
        cls, headings: Sequence[str], lines: Sequence[Sequence[str]], lit: Sequence[int] = ()
    ) -> "Listing":
        return cls(
            headings,
            len(lines),
            lambda row, column: lines[row][column],
            1,
            lambda row: Tone.RESULT if row in lit else None,
        )


class Section(NamedTuple):
    heading: str = ""
    text: str = ""
    listing: Listing | None = None
    chart: Chart | None = None
    trellis: Trellis | None = None
    equations: Sequence[Equation] = ()


def paragraphs(lines: Sequence[str]) -> list[Section]:
    """Any number of notes as one section, or none: each section costs a window six widgets."""
    return [Section(text="\n\n".join(lines))] if lines else []
