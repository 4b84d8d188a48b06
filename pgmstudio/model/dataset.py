"""The data that a document holds: a sheet, and the user's choices on how to read it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from pgmstudio.model.sheet import Sheet

if TYPE_CHECKING:
    from pgmstudio.model.document import Document

USUAL_MISSING = ("?", "NA", "N/A", "NaN", "#N/A", "*")


@dataclass(frozen=True)
class Reading:
    """How one column is read, where its own words are not enough.

    `variable` names its variable, or is "" to leave the column out. `states` gives a state's name,
    or "" for missing, for a text or for a bin between the `cuts`.
    """

    variable: str | None = None
    states: Mapping[str, str] = field(default_factory=dict)
    cuts: tuple[float, ...] = ()


_PLAIN = Reading()


@dataclass(frozen=True)
class Dataset:
    """`readings` go by the column's name. `truth` is the model that the rows were drawn from.

    An empty cell is missing, and so is any of `missing` that is not a state.
    """

    sheet: Sheet
    name: str = ""
    missing: tuple[str, ...] = USUAL_MISSING
    match_case: bool = False
    readings: Mapping[str, Reading] = field(default_factory=dict)
    truth: "Document | None" = None

    def __repr__(self) -> str:
        return f"<data: {len(self.sheet):,} rows of {len(self.sheet.columns)} columns>"

    def reading(self, column: str) -> Reading:
        return self.readings.get(column, _PLAIN)

    def with_reading(self, column: str, reading: Reading) -> "Dataset":
        return self.with_readings({column: reading})

    def with_readings(self, readings: Mapping[str, Reading]) -> "Dataset":
        readings = {**self.readings, **readings}
        return replace(self, readings={k: r for k, r in readings.items() if r != _PLAIN})
