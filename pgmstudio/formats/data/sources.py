"""From whatever holds data to what learning reads."""

import warnings
from collections.abc import Collection
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from pgmstudio.formats.data import excel
from pgmstudio.formats.data.delimited import read_delimited
from pgmstudio.formats.data.frames import frame_sheet
from pgmstudio.formats.data.heading import unnamed
from pgmstudio.formats.text import read_bytes
from pgmstudio.i18n import _
from pgmstudio.model.data import Data
from pgmstudio.model.dataset import Dataset, Reading
from pgmstudio.model.document import Document
from pgmstudio.model.errors import DataError, FileError
from pgmstudio.model.following import matching
from pgmstudio.model.model import Model
from pgmstudio.model.sheet import Sheet
from pgmstudio.model.watch import UNWATCHED, Watch

Source: TypeAlias = Any
"""A path, a data frame, a mapping of columns, a `Dataset` or `Data`."""


def _dataset(sheet: Sheet, name: str) -> Dataset:
    """A column without a name, such as one of row numbers, starts left out."""
    nameless = {unnamed(at) for at in range(1, 2 * len(sheet.columns) + 100)}
    readings = {c.name: Reading(variable="") for c in sheet.columns if c.name in nameless}
    return Dataset(sheet, name, readings=readings)


def read_file(
    path: Path, variables: Collection[str] = (), page: str | None = None, watch: Watch = UNWATCHED
) -> Dataset:
    """The names of `variables` help to tell the header from a title."""
    try:
        content = read_bytes(path)
        if content.startswith(excel.SIGNATURES):
            return _dataset(excel.read_workbook(content, page, variables, watch), path.name)
        return _dataset(read_delimited(content, variables, watch), path.name)
    except FileError as error:
        raise FileError(error.reason, str(path), error.line) from None


def read_pasted(text: str, variables: Collection[str] = (), watch: Watch = UNWATCHED) -> Dataset:
    content = text.encode("utf-8-sig", errors="replace")
    return _dataset(read_delimited(content, variables, watch), _("Pasted data"))


def as_dataset(
    source: Source, variables: Collection[str] = (), watch: Watch = UNWATCHED
) -> Dataset:
    if isinstance(source, str | PathLike):
        return read_file(Path(source), variables, watch=watch)
    return source if isinstance(source, Dataset) else Dataset(frame_sheet(source))


def as_data(
    source: Source, model: Document | Model | None = None, watch: Watch = UNWATCHED
) -> Data:
    """Whatever was left out or merged on the way is told in warnings."""
    if isinstance(source, Data):
        return source
    document = Document(model) if isinstance(model, Model) else model
    dataset = as_dataset(source, document.variables if document else (), watch)
    try:
        matched = matching(dataset, document)
        data = matched.coded(watch.part())
    except DataError as error:
        raise DataError(f"{dataset.name}: {error}" if dataset.name else str(error)) from None
    for remark in (*dataset.sheet.notes, *matched.remarks):
        warnings.warn(remark, stacklevel=3)
    return data
