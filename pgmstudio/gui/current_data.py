"""The open document's data, matched to its variables."""

from PySide6.QtCore import QObject, Signal

from pgmstudio.gui.session import Session
from pgmstudio.i18n import _
from pgmstudio.model.data import Data
from pgmstudio.model.document import Document
from pgmstudio.model.errors import DataError
from pgmstudio.model.following import to_variables
from pgmstudio.model.matching import Matching


class CurrentData(QObject):
    changed = Signal()
    """The data or the variables differ. New edges, tables and positions do not count."""
    topic_wanted = Signal(str)
    """Asks for a topic of Learn."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._seen = session, session.source
        self._matching: Matching | None = None
        self._own: Matching | None = None
        session.changed.connect(self._follow)

    @property
    def truth(self) -> Document | None:
        """The model that the data were sampled from."""
        dataset = self._session.source.data
        return dataset.truth if dataset else None

    def matching(self) -> Matching:
        source = self._session.source
        if source.data is None:
            raise DataError(_("There are no data yet."))
        self._matching = self._matching or to_variables(source.data, source)
        return self._matching

    def require(self) -> Data:
        """The same object until `changed`, or an error that says what is in the way."""
        return self.in_use().data

    def in_use(self) -> Matching:
        """Where there are no variables, the columns suggest them."""
        if (matching := self.matching()).variables:
            return matching
        self._own = self._own or Matching.own(matching.dataset)
        return self._own

    def _follow(self) -> None:
        before, now = self._seen, self._session.source
        self._seen = now
        if before.data != now.data or (now.data and _variables(before) != _variables(now)):
            self._matching = self._own = None
            self.changed.emit()


def _variables(source: Document) -> object:
    plates = [(plate.count, plate.members) for plate in source.plates.values()]
    return list(source.variables.values()), plates, bool(source.slices)
