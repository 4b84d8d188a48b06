"""The open document's data, matched to its variables."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from pgmstudio.explain.data import Judgement, judged
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.session import Session
from pgmstudio.i18n import _
from pgmstudio.model.data import Data
from pgmstudio.model.dataset import Dataset
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Cancelled, DataError, Error
from pgmstudio.model.following import to_variables
from pgmstudio.model.matching import Matching
from pgmstudio.model.watch import UNWATCHED, Watch

_FEW_NAMES, _FEW_TEXTS, _FEW_CELLS = 500, 5_000, 2_000_000


class NotRead(Error):
    """Large data are still being read."""


class Read(NamedTuple):
    """`data` is an error if they cannot be learnt from as they are."""

    matching: Matching
    judgement: Judgement
    data: Data | Error


def _suggested(dataset: Dataset, watch: Watch) -> Matching:
    """Where there are no variables, the columns suggest them."""
    own = Matching.own(dataset, watch)
    own.work_ahead(watch)
    return own


def _read(dataset: Dataset, source: Document, watch: Watch) -> Read:
    matching = to_variables(dataset, source)
    matching.work_ahead(watch)
    judgement = judged(matching)
    try:
        matched = matching if matching.variables else _suggested(dataset, watch.part())
        data = matched.coded(watch)
    except Cancelled:
        raise
    except Error as error:
        return Read(matching, judgement, error.detached())
    bool(data.gaps)  # They are kept, which spares the window's thread.
    return Read(matching, judgement, data)


class CurrentData(QObject):
    changed = Signal()
    """The data or the variables differ. New edges, tables and positions do not count."""
    arrived = Signal()
    """Large data have been read, or that has failed."""
    topic_wanted = Signal(str)
    """Asks for a topic of Learn."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._seen = session, session.source
        self._read: Read | Error | None = None
        self.job = Job(self, _("Loading the data…"))
        session.changed.connect(self._follow)

    @property
    def truth(self) -> Document | None:
        """The model that the data were sampled from."""
        dataset = self._session.source.data
        return dataset.truth if dataset else None

    def _is_small(self) -> bool:
        """Whether the data can be matched between two frames."""
        dataset = self._session.source.data
        columns = dataset.sheet.columns if dataset else ()
        variables = self._session.model.variables.values()
        texts = [*(column.texts for column in columns), *(each.states for each in variables)]
        return (
            len(texts) <= _FEW_NAMES
            and sum(map(len, texts)) <= _FEW_TEXTS
            and sum(len(column.cells) for column in columns) <= _FEW_CELLS
        )

    def read(self) -> Read:
        """The same object until `changed`. Large data raise `NotRead` until they have `arrived`."""
        source = self._session.source
        if source.data is None:
            raise DataError(_("There are no data yet."))
        if self._read is None and not self.job.busy:
            if self._is_small():
                self._read = _read(source.data, source, UNWATCHED)
            else:
                self.job.start(partial(_read, source.data, source), self._take, after_painting=True)
        if not isinstance(self._read, Read):
            raise self._read or NotRead(self.job.description)
        return self._read

    def require(self) -> Data:
        """As for `read`, or an error that says what is in the way."""
        if isinstance(data := self.read().data, Error):
            raise data.detached()
        return data

    def _take(self, outcome: Read | Error) -> None:
        self._read = outcome
        self.arrived.emit()
        if isinstance(self._read, Error):
            self._read = None  # Whoever asks next tries again.

    def _follow(self) -> None:
        before, now = self._seen, self._session.source
        self._seen = now
        if before.data != now.data or (now.data and _variables(before) != _variables(now)):
            self._read = None
            self.job.drop()
            self.changed.emit()


def _variables(source: Document) -> object:
    plates = [(plate.count, plate.members) for plate in source.plates.values()]
    return list(source.variables.values()), plates, bool(source.slices)
