"""Words for a data set, and for how it matches the model."""

from typing import NamedTuple

from pgmstudio.explain.phrases import missing_values, row_count
from pgmstudio.explain.text import Tone, clauses
from pgmstudio.i18n import _, ngettext
from pgmstudio.inference.codes.reception import is_code
from pgmstudio.learning.variables import first_number
from pgmstudio.model.data import MISSING
from pgmstudio.model.document import Document
from pgmstudio.model.errors import DataError
from pgmstudio.model.match import UNKNOWN, Match
from pgmstudio.model.matching import Matching
from pgmstudio.model.spelling import some


def why_not_learnable(source: Document) -> str:
    if source.is_gaussian:
        return _("Learning needs discrete variables, and this model is Gaussian.")
    if is_code(source):
        return _("A code is designed, not learnt. Learning needs a model with tables of its own.")
    if source.only_chain:
        return _(
            "A Markov chain on its own has no variables to match data to. To learn its "
            "transitions, draw it as one variable in a model with time slices."
        )
    return ""


def size(matching: Matching) -> str:
    sheet = matching.dataset.sheet
    rows, columns = len(sheet), len(sheet.columns)
    parts = [
        row_count(rows),
        ngettext("{count:,} column", "{count:,} columns", columns).format(count=columns),
    ]
    if (count := len(matching.starts)) > 1:
        parts.append(_("{count:,} sequences").format(count=count))
    return clauses(parts)


def missing_count(match: Match) -> int:
    return int(match.counts[match.states == MISSING].sum())


def _verdict(matching: Matching) -> str:
    """For data with nothing unknown in them."""
    gaps = sum(map(missing_count, matching.by_variable.values()))
    hidden = [variable.name for variable in matching.hidden]
    columns = (
        ngettext(
            "There is no column for {names}, so it is hidden.",
            "There is no column for {names}, so they are hidden.",
            len(hidden),
        ).format(names=some((f"“{name}”" for name in hidden), 5))
        if hidden
        else _("Every variable has a column.")
    )
    return f"{columns} {missing_values(gaps)}"


class Judgement(NamedTuple):
    """`spare` columns are offered as variables. `first` is the number that states count from."""

    notes: str
    fault: str
    verdict: str
    spare: list[str]
    first: int | None


def judged(matching: Matching) -> Judgement:
    fault, verdict = "", _("The model has no variables yet.")
    if matching.variables:
        try:
            matching.check()
            verdict = _verdict(matching)
        except DataError as error:
            fault, verdict = str(error), ""
    notes = list(matching.dataset.sheet.notes)
    if odd := [match.column.name for match in matching.spare if not match.suits_variable]:
        note = _("Empty, or different on every row, so not offered as variables: {names}.")
        notes.append(note.format(names=some(odd, 4)))
    spare = [match.column.name for match in matching.spare if match.suits_variable]
    said = " ".join([*notes, *matching.doubts[:2]])
    return Judgement(said, fault, verdict, spare, first_number(matching))


def use_of(match: Match, matching: Matching) -> tuple[str, Tone]:
    if match.variable:
        faulty = len(match.unknown) > 0
        return (
            "✗ " if faulty else "✓ "
        ) + match.variable.name, Tone.FAULT if faulty else Tone.PLAIN
    if match.column is matching.sequence:
        return _("parts the sequences"), Tone.PLAIN
    return _("left out") if match.reading.variable == "" else _("no variable"), Tone.MUTED


def read_as(match: Match, value: int) -> tuple[str, Tone]:
    state = int(match.states[value])
    if state == MISSING:
        return _("missing"), Tone.MUTED
    if match.variable is None:
        return "", Tone.MUTED
    if state == UNKNOWN:
        return "✗ " + _("unknown"), Tone.FAULT
    return match.variable.states[state], Tone.PLAIN
