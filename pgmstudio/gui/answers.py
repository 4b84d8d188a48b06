"""The marginals of the open document, kept up to date."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer, Signal

from pgmstudio.gui.gaussian_answers import GaussianAnswer, gaussian_answer
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.session import Session
from pgmstudio.i18n import _
from pgmstudio.inference import queries
from pgmstudio.inference.junction.tree import junction_tree
from pgmstudio.inference.options import Options
from pgmstudio.inference.results import Beliefs
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.interventions import merely_seen
from pgmstudio.model.model import Model
from pgmstudio.model.watch import Watch

ESTIMATE_OPTIONS: Options = {"seed": 1}
"""The same question gets the same estimate."""
_REST_MILLISECONDS = 400


def same_question(a: Document, b: Document) -> bool:
    return a.model is b.model and a.findings == b.findings


def _unforced(document: Document) -> Model:
    return document.unforced or document.model


def _marginals(model: Model, findings: Evidence, method: str) -> Callable[[Watch], Beliefs]:
    options = queries.NO_OPTIONS if method == queries.DEFAULT_METHOD else ESTIMATE_OPTIONS
    return lambda watch: queries.marginals(model, findings, method, options, watch)


class Answers(QObject):
    """While `stale`, `beliefs` are those of an earlier document, `asked`."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._job = Job(self, _("Computing…"), eager=True)
        self._background, self._seeing = Job(self, ""), Job(self, "")
        self.method = queries.DEFAULT_METHOD
        self.asked = session.document
        self.beliefs: Beliefs | None = None
        self.prior: Beliefs | None = None
        self.seen: Beliefs | None = None
        """The marginals had the interventions been observations."""
        self.gaussian: GaussianAnswer | None = None
        """A Gaussian document has this in place of all three."""
        self._error: Error | None = None
        # Scrolling through a long sequence stays smooth if nothing is computed until it rests.
        self._resting = QTimer(self, singleShot=True, interval=_REST_MILLISECONDS)
        self._resting.timeout.connect(self.ask)
        session.changed.connect(self._follow)
        session.opened.connect(self._start_afresh)

    @property
    def stale(self) -> bool:
        return self._job.busy or self._resting.isActive()

    @property
    def error(self) -> Error | None:
        """Never an earlier document's, whose nodes may be gone."""
        return self._error if same_question(self.asked, self._session.document) else None

    def _follow(self, before: Document) -> None:
        if same_question(before, self._session.document):
            return
        if self._session.only_scrolled:
            for job in (self._job, self._background, self._seeing):
                job.drop()
            self._resting.start()
            self.changed.emit()
        else:
            self.ask()

    def _start_afresh(self) -> None:
        self.use(queries.DEFAULT_METHOD)

    def use(self, method: str) -> None:
        """The last method's numbers go at once, since they would pass for this one's."""
        self.method, self.beliefs, self.prior = method, None, None
        self.gaussian = None
        self._background.drop()
        self.ask()

    def ask(self) -> None:
        self._resting.stop()
        document, method = self._session.document, self.method
        if _unforced(document) is not _unforced(self.asked):
            self.prior = None
            self._background.drop()
        self.seen = None
        self._seeing.drop()

        def work(watch: Watch) -> Beliefs | GaussianAnswer:
            if document.is_gaussian:
                return gaussian_answer(document, method, watch)
            return _marginals(document.model, document.findings, method)(watch)

        def deliver(outcome: Beliefs | GaussianAnswer | Error) -> None:
            self.asked = document
            self.beliefs = outcome if isinstance(outcome, Beliefs) else None
            self.gaussian = outcome if isinstance(outcome, GaussianAnswer) else None
            self._error = outcome if isinstance(outcome, Error) else None
            if self.beliefs is not None and self.prior is None:
                self._find_prior(document, self.beliefs)
            if self.beliefs is not None and document.unforced:
                findings, model = merely_seen(document.findings), document.unforced
                self._seeing.start(_marginals(model, findings, method), self._take_seen)
            self.changed.emit()

        self._job.description = (
            _("Computing…")
            if document.is_gaussian or queries.engine_is_ready()
            else _("Preparing the engine…")
        )
        self._job.start(work, deliver, after_painting=document.model is not self.asked.model)
        self._error = None
        self.changed.emit()

    def _take_seen(self, outcome: Beliefs | Error) -> None:
        self.seen = None if isinstance(outcome, Error) else outcome
        self.changed.emit()

    def _find_prior(self, document: Document, beliefs: Beliefs) -> None:
        """The prior waits for the posterior, and tuning for both, so neither delays the bars."""
        model, method = _unforced(document), self.method

        def deliver(outcome: Beliefs | Error) -> None:
            if not isinstance(outcome, Error):
                self.prior = outcome
                self.changed.emit()
                if outcome.exact:
                    self._background.start(
                        lambda watch: junction_tree(model).tune(watch), lambda _done: None
                    )

        if document.findings:
            self._background.start(_marginals(model, {}, method), deliver)
        else:
            deliver(beliefs)
