"""Reading, sampling and saving data from scripts."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from pgmstudio.formats.data.sources import Source, as_dataset, read_file
from pgmstudio.formats.data.writing import write_csv
from pgmstudio.i18n import _
from pgmstudio.inference.options import require_known
from pgmstudio.learning.drawing import sampled as sample_data
from pgmstudio.model.bins import checked_cuts
from pgmstudio.model.dataset import USUAL_MISSING, Dataset, Reading
from pgmstudio.model.document import Document
from pgmstudio.model.errors import FileError, ModelError

__all__ = ["read_data", "sample_data", "save_data"]


def given_or_saved(data: Source, model: Document | None) -> Source:
    source = model.data if model and data is None else data
    if source is None:
        raise ModelError(_("There are no data; give a file or a data frame."))
    return source


def read_data(
    source: Source,
    *,
    missing: Collection[str] = USUAL_MISSING,
    bins: Mapping[str, int | Sequence[float]] | None = None,
    ignore: Collection[str] = (),
    match_case: bool = False,
    sheet: str | None = None,
) -> Dataset:
    """Data with choices on how to read them. `bins` has a count or the cuts, by column."""
    if not sheet:
        data = as_dataset(source)
    elif isinstance(source, str | PathLike):
        data = read_file(Path(source), page=sheet)
    else:
        raise ModelError(_("Only a file has sheets to choose from."))
    columns = {column.name: column for column in data.sheet.columns}
    for name, wanted in (bins or {}).items():
        require_known(name, list(columns))
        if isinstance(wanted, Iterable) and not isinstance(wanted, str):
            cuts = checked_cuts(wanted)
        else:
            cuts = columns[name].cuts(wanted)
        data = data.with_reading(name, Reading(cuts=cuts))
    for name in [ignore] if isinstance(ignore, str) else ignore:
        require_known(name, list(columns))
        data = data.with_reading(name, Reading(variable=""))
    marks = (missing,) if isinstance(missing, str) else tuple(map(str, missing))
    return replace(data, missing=marks, match_case=match_case)


def save_data(data: Source, path: str | PathLike[str]) -> None:
    """As CSV, with each cell as it was read or drawn."""
    if Path(path).suffix.lower() != ".csv":
        raise FileError(
            _("To save, end the name with {endings}.").format(endings=".csv"), str(path)
        )
    write_csv(Path(path), as_dataset(data).sheet)
