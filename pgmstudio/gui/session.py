"""The open document, its history and its selection. Panels talk to this, not to each other."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import TypeAlias, cast

from PySide6.QtCore import QObject, QSignalBlocker, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from pgmstudio.explain.text import symbol
from pgmstudio.graphs.lattice import layers
from pgmstudio.i18n import _
from pgmstudio.inference.codes.reception import is_parity_code
from pgmstudio.inference.derived import derived
from pgmstudio.inference.staging import is_trial
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Cancelled, Error
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.selection import Selection
from pgmstudio.model.slice_edits import edit_tables, shown_from
from pgmstudio.model.unrolling import stretch
from pgmstudio.model.watch import Watch

Edit: TypeAlias = Callable[[Document], Document]
LongEdit: TypeAlias = Callable[[Document, Watch], Document]
Wait: TypeAlias = Callable[[str, Callable[[Watch], Document], float], Document]
"""Does the work on another thread, and says what is being done if it outlasts that patience."""

_UNDO_STEPS = 1000
MOST_VARIABLES_AT_ONCE = 500
"""Past this, deriving or drawing a model may outlast a few frames."""


def prepared(source: Document) -> Document:
    """Work out on a worker what showing it will ask for, all of which is remembered."""
    shown = derived(source)
    for model, fact in itertools.product((source.model, shown.model), ("edges", "is_gaussian")):
        getattr(model, fact)
    is_parity_code(source)
    layers(shown.model)
    for variable in source.model.variables.values():
        symbol(variable)
    return source


class _Swap(QUndoCommand):
    """Every edit is this: one document for another. Swaps of the same gesture merge."""

    def __init__(self, session: "Session", text: str, after: Document, gesture: object) -> None:
        super().__init__(text)
        self._session, self._gesture = session, gesture
        self._before, self._after = session.source, after
        self.is_trial = is_trial(session.source, after)

    def carry_on(self, last: "_Swap") -> None:
        self._before = last._before
        self.is_trial &= last.is_trial

    def redo(self) -> None:
        self._go_to(self._after)

    def undo(self) -> None:
        self._go_to(self._before)

    def _go_to(self, source: Document) -> None:
        # While a history is being copied, nothing is shown, so nothing need be derived.
        if not self._session.signalsBlocked():
            self._session.swap(source)


class Session(QObject):
    """`source` is what the user made, which edits change and files hold.

    `document` is derived from it: plates unrolled, boxes closed, interventions made. That is what
    the window shows and the engine answers.
    """

    changing = Signal(object)
    """Carries the source that is about to take over."""
    changed = Signal(object)
    """Carries the document as it was before."""
    opening = Signal()
    """Another document is about to take over, with ids that mean something else."""
    opened = Signal()
    ready = Signal()
    """Follows `opened`, once every part has started afresh."""
    selection_changed = Signal()
    refused = Signal(str)
    remarked = Signal(str)
    finishing_input = Signal()
    """Asks open text fields to commit, before a command, a save or a close."""

    def __init__(self, parent: QObject, wait: Wait) -> None:
        super().__init__(parent)
        self._wait = wait
        self.source = self.document = Document(Model(Kind.BAYESIAN_NETWORK))
        self.selection = Selection()
        self._added: Selection | None = None
        self.shown_from = 0
        """Of a sequence too long to derive whole, the first time slice in `document`."""
        self.derived_slices = range(0)
        self.only_scrolled = False
        """Whether the last change did nothing but move those."""
        self.takes_edits = True
        self.history = QUndoStack(self)
        self.history.setUndoLimit(_UNDO_STEPS)

    @property
    def model(self) -> Model:
        return self.document.model

    @property
    def is_large(self) -> bool:
        return len(self.model.variables) > MOST_VARIABLES_AT_ONCE

    @property
    def folded(self) -> bool:
        """Whether plates are drawn as plates, or only the first time slices are drawn."""
        return bool(self.source.plates or self.source.slices) and not self.source.style.unrolled

    @property
    def modified(self) -> bool:
        """What is only tried out in a scene can be undone, but does not change the file."""
        first, last = sorted((self.history.cleanIndex(), self.history.index()))
        steps = (cast(_Swap, self.history.command(index)) for index in range(first, last))
        return first < 0 or not all(step.is_trial for step in steps)

    def open(self, document: Document) -> None:
        self.opening.emit()
        self.select(Selection())
        self.history.clear()
        self.shown_from = 0
        self.swap(document)
        self.opened.emit()
        self.ready.emit()

    def take_over(self, other: "Session", change: Edit) -> None:
        """Carry on another's work and history, with the same `change` in every document."""
        history, theirs = self.history, other.history
        with QSignalBlocker(self), QSignalBlocker(history):
            history.clear()
            shown = self.source
            for step in (cast(_Swap, theirs.command(index)) for index in range(theirs.count())):
                self.source = change(step._before)
                history.push(_Swap(self, step.text(), change(step._after), None))
            if theirs.cleanIndex() < 0:
                history.resetClean()
            else:
                history.setIndex(theirs.cleanIndex())
                history.setClean()
            history.setIndex(theirs.index())
        self.source, self.shown_from = shown, other.shown_from
        self.swap(change(other.source))

    def edit(self, text: str, edit: Edit, gesture: object = None) -> bool:
        """Apply an edit as one undo step. If it is refused, say why and change nothing."""

        def worked_out(source: Document) -> Document:
            after = edit(source)
            self._derive(text, after)
            return after

        return self._apply(text, worked_out, gesture)

    def long_edit(
        self, text: str, edit: LongEdit, added: Callable[[], Selection] | None = None
    ) -> bool:
        """For one that can take a while, such as a paste. It runs on another thread.

        What it `added` is selected in the same step, so panels need not follow the old selection.
        """

        def work(source: Document, watch: Watch) -> Document:
            return prepared(edit(source, watch))

        def awaited(source: Document) -> Document:
            after = self._waited_for(text, partial(work, source))
            self._added = added() if added and after != source else None
            return after

        return self._apply(text, awaited)

    def _derive(self, text: str, source: Document) -> None:
        """It remembers what was slow, so `swap` finds that done."""
        if self.is_large and (source.frames or source.slices):
            self._waited_for(text, lambda _watch: prepared(source))
        else:
            derived(source)

    def _waited_for(self, text: str, work: Callable[[Watch], Document]) -> Document:
        before = self.source
        with self.announcing():
            # Showing an edit's result takes as long again.
            result = self._wait(f"{text}…", work, 0.5)
        if self.source is not before:  # A file that was being opened has taken its place.
            raise Cancelled(_("Cancelled."))
        return result

    def _apply(self, text: str, edit: Edit, gesture: object = None) -> bool:
        if not self.takes_edits:
            return False
        try:
            after = edit(self.source)
        except Error as error:
            if not isinstance(error, Cancelled):
                self.refused.emit(str(error))
            return False
        detached = self.source.template and not after.template
        if after != self.source:
            self._record(_Swap(self, text, after, gesture))
        if detached:
            self.remarked.emit(_("This graph no longer follows its template. Undo ties it again."))
        return True

    def _record(self, step: _Swap) -> None:
        """Qt could merge the steps of a gesture, but PySide would then keep every one for ever."""
        history, index = self.history, self.history.index()
        may_merge = step._gesture is not None and index not in (0, history.cleanIndex())
        last = cast(_Swap, history.command(index - 1)) if may_merge else None
        merges = last is not None and last._gesture == step._gesture
        if last and merges:
            step.carry_on(last)
            with QSignalBlocker(self), QSignalBlocker(history):
                history.undo()
        history.push(step)
        if merges and step._after == step._before:
            step.setObsolete(True)
            history.undo()  # This drops it.

    def edit_model(self, text: str, edit: Callable[[Model], Model], gesture: object = None) -> bool:
        return self.edit(text, lambda document: document.with_model(edit(document.model)), gesture)

    def edit_tables(
        self, text: str, edit: Callable[[Model], Model], gesture: object = None
    ) -> bool:
        """An edit of numbers, which may be those of a later time slice."""
        return self.edit(text, lambda document: edit_tables(document, edit), gesture)

    def long_edit_tables(self, text: str, edit: Callable[[Model], Model]) -> bool:
        return self.long_edit(text, lambda document, _watch: edit_tables(document, edit))

    def undo(self) -> None:
        self.finishing_input.emit()
        if self.history.canUndo():
            step = cast(_Swap, self.history.command(self.history.index() - 1))
            with suppress(Cancelled):
                self._derive(step.text(), step._before)
                self.history.undo()

    def redo(self) -> None:
        self.finishing_input.emit()
        if self.history.canRedo():
            step = cast(_Swap, self.history.command(self.history.index()))
            with suppress(Cancelled):
                self._derive(step.text(), step._after)
                self.history.redo()

    @contextmanager
    def announcing(self) -> Iterator[None]:
        """While panels catch up, a field that loses the focus holds text for the last document."""
        took_edits, self.takes_edits = self.takes_edits, False
        try:
            yield
        finally:
            self.takes_edits = took_edits

    def derive_from(self, time: int) -> None:
        self.shown_from = time
        self.swap(self.source)

    def swap(self, source: Document) -> None:
        with self.announcing():
            self.changing.emit(source)
            self.only_scrolled = source is self.source
            shown = shown_from(source, self.shown_from) if source.slices else source
            before, self.source, self.document = self.document, source, derived(shown)
            self.derived_slices = stretch(shown.model, shown.slices) if shown.slices else range(0)
            selected = self.selection
            wanted, self._added = self._added or selected, None
            self.selection = wanted.within(replace(self.document, frames=source.frames))
            self.changed.emit(before)
            if selected != self.selection:
                self.selection_changed.emit()

    def select(self, selection: Selection) -> None:
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()
