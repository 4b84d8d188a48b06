"""The fields of a state-space template: its matrices on one page, and its data on another."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QGridLayout, QLayout

from pgmstudio.explain.kalman import wording
from pgmstudio.formats.typed.numbers import narrowed
from pgmstudio.formats.typed.series import read_series, series_text
from pgmstudio.gui.activities.kalman.following import template_in
from pgmstudio.gui.editors.fields import Field
from pgmstudio.gui.editors.matrix_field import MatrixField
from pgmstudio.gui.editors.typed_field import TypedField
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.session import Session
from pgmstudio.gui.widgets.basics import (
    STRETCH,
    Label,
    button,
    column,
    form,
    framed,
    row,
    show_value,
    spin_box,
    tooltip,
)
from pgmstudio.i18n import _
from pgmstudio.inference.kalman.solving import simulated
from pgmstudio.inference.templates import refilled
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Cancelled, Error
from pgmstudio.model.state_space import MAX_SEED, MAX_SIZE, MAX_STEPS, NO_ROWS, Estimation, Kalman

_MOST_ROWS_SHOWN = 5_000


def _with_part(part: str, source: Document, value: Any) -> Document:
    return refilled(source, template_in(source).with_part(part, value))


class SeriesField(TypedField):
    """A row for each step. A series too long to read through is only counted."""

    def __init__(self, session: Session, name: str, part: str, empty: str) -> None:
        super().__init__(session, name)
        self._part, self._empty, self._rows, self._width = part, empty, NO_ROWS, 1
        tip = _("Type or paste a row for each step. Shift+Enter or a semicolon begins the next.")
        self.lines.setToolTip(tooltip(tip))
        self.lines.setPlaceholderText(empty)

    def show_rows(self, template: Estimation, width: int) -> None:
        before, self._rows, self._width = self._rows, getattr(template, self._part), width
        counted = _("{count:,} rows").format(count=len(self._rows))
        self.lines.setPlaceholderText(counted if self.is_long else self._empty)
        if before is not self._rows and not self.lines.document().isModified():
            self.revert()

    @property
    def is_long(self) -> bool:
        return len(self._rows) > _MOST_ROWS_SHOWN

    def shown_text(self) -> str:
        return "" if self.is_long else series_text(self._rows)

    def edited(self, text: str) -> Document:
        if self.is_long and not text.strip():
            return self.session.source
        return _with_part(self._part, self.session.source, read_series(text, self._width))


class Editor(QObject):
    """Refused text stays in its field, and is tried again after each edit that might suit it."""

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._job = Job(self, _("Simulating…"))
        self._seed: int | None = None
        self._titles: dict[str, Label] = {}
        self._assemble_model()
        self._assemble_data()
        self.fields: dict[str, TypedField] = {**self.matrices, **self.series}

    def _titled(self, part: str, field: TypedField) -> QLayout:
        self._titles[part] = Label(field.accessibleName(), "hint", wrap=False)
        return column(self._titles[part], field, STRETCH, spacing=1)

    def _assemble_model(self) -> None:
        names = {"states": _("State"), "outputs": _("Measured"), "controls": _("Input")}
        self.sizes = {
            part: spin_box(name, int(part != "controls"), MAX_SIZE, 1, self._resize)
            for part, name in names.items()
        }
        sizes = row()
        for part, box in self.sizes.items():
            box.setToolTip(tooltip(_("The dimension. Matrices are cut short or continued.")))
            self._titles[part] = Label(names[part], wrap=False)
            sizes.addWidget(self._titles[part])
            sizes.addWidget(box)
        sizes.addStretch(1)
        titles = {
            "F": _("Transition F"),
            "Q": _("Process noise Q"),
            "H": _("Measurement H"),
            "R": _("Measurement noise R"),
            "mean": _("Prior mean"),
            "covariance": _("Prior covariance"),
            "B": _("Input matrix B"),
        }
        self.matrices = {part: MatrixField(self._session, name) for part, name in titles.items()}
        self.matrices["covariance"].lines.setPlaceholderText(_("none: nothing is known"))
        self._grid, self._cells = QGridLayout(), {}
        self._grid.setSpacing(6)
        for side in (0, 1):
            self._grid.setColumnStretch(side, 1)
        for index, (part, field) in enumerate(self.matrices.items()):
            self._cells[part] = framed(self._titled(part, field))
            self._grid.addWidget(self._cells[part], *divmod(index, 2))
        self.equations = Label(role="muted")
        self.names = Field(self._session, _("Names of the components"))
        self.model_page = framed(
            column(self.equations, sizes, self._grid, form({_("Names"): self.names}), spacing=6)
        )

    def _assemble_data(self) -> None:
        self.length = spin_box(
            _("Steps"), 1, MAX_STEPS, 1, partial(self.change, _("Steps"), "length")
        )
        self.seed = spin_box(_("Seed"), 0, MAX_SEED, 1)
        self.gaps = spin_box(_("Gaps"), 0, 99, 0)
        self.gaps.setSuffix("%")
        self.seed.setFixedWidth(70)
        tip = _("Draw true states from the model, and replace the measurements by theirs.")
        simulate = button(_("Simulate"), self._simulate, tip)
        self.series = {
            part: SeriesField(self._session, name, part, empty)
            for part, name, empty in (
                ("regressors", _("Regressors φ"), _("a row for each step")),
                ("inputs", _("Inputs u"), _("0 at every step")),
                ("measurements", _("Measurements y"), _("such as 1; 3; ?; 2")),
            )
        }
        for part, field in self.series.items():
            self._cells[part] = framed(self._titled(part, field))
        self.hint = Label(role="hint")
        steps, seed, gaps = (Label(name, wrap=False) for name in (_("Steps"), _("Seed"), _("Gaps")))
        self.data_page = framed(
            column(
                row(steps, self.length, STRETCH),
                row(seed, self.seed, gaps, self.gaps, STRETCH, simulate),
                row(*(self._cells[part] for part in self.series)),
                self.hint,
                spacing=6,
            )
        )

    def _edit(self, text: str, edit: Callable[[Estimation], Estimation]) -> bool:
        done = self._session.edit(text, lambda source: refilled(source, edit(template_in(source))))
        self.refresh()
        return done

    def change(self, name: str, part: str, value: object) -> bool:
        text = _("Change {name}").format(name=name)
        return self._edit(text, lambda template: template.with_part(part, value))

    def _resize(self, _value: int) -> None:
        sizes = [box.value() for box in self.sizes.values()]
        self._edit(_("Change a dimension"), lambda template: template.with_sizes(*sizes))

    def _rename(self, text: str) -> bool:
        names = tuple(name.strip() for name in narrowed(text).split(",")) if text else ()
        return self.change(_("Names"), "names", names)

    def _simulate(self) -> None:
        self._session.finishing_input.emit()
        asked, seed, share = template_in(self._session.source), self.seed.value(), self.gaps.value()

        def deliver(outcome: Estimation | Error) -> None:
            now = self._session.source.template
            if isinstance(outcome, Error):
                if not isinstance(outcome, Cancelled):
                    self._session.refused.emit(str(outcome))
            elif isinstance(now, Estimation) and replace(now, first=asked.first) == asked:
                self._edit(_("Simulate"), lambda _now: replace(outcome, first=now.first))

        self._job.start(lambda _watch: simulated(asked, seed, share / 100), deliver)

    def start_afresh(self) -> None:
        self._job.drop()
        self._seed = None
        for field in self.fields.values():
            field.revert()

    def refresh(self) -> None:
        template = template_in(self._session.source)
        for part, box in self.sizes.items():
            show_value(box, getattr(template, part))
            for widget in (box, self._titles[part]):
                widget.setVisible(part == "states" or isinstance(template, Kalman))
        show_value(self.length, template.length)
        if self._seed != template.seed:
            self._seed = template.seed
            show_value(self.seed, template.seed)
        for part, cell in self._cells.items():
            wanted = hasattr(template, part) and (template.controls or part not in ("B", "inputs"))
            cell.setVisible(bool(wanted))
            if wanted:
                self._show_part(template, part)
            else:
                self.fields[part].revert()
        self._grid.addWidget(self._cells["R"], 1, int(isinstance(template, Kalman)))
        self.equations.say(wording.equations(template))
        long = any(field.is_long for field in self.series.values())
        hidden = _("A long series is only counted; paste or type to replace it.")
        self.hint.say(f"{wording.about_data(template)} {hidden * long}".strip())
        if not self.names.isModified():
            self.names.show_text(", ".join(template.names), self._rename)
        QTimer.singleShot(0, self, self._try_again)

    def _show_part(self, template: Estimation, part: str) -> None:
        field = self.fields[part]
        if isinstance(field, SeriesField):
            widths = {"regressors": template.states, "inputs": template.controls}
            field.show_rows(template, widths.get(part, template.outputs))
        elif isinstance(field, MatrixField) and not field.lines.document().isModified():
            numbers, change = getattr(template, part) or np.empty((0, 0)), partial(_with_part, part)
            erase = partial(change, value=None) if part == "covariance" else None
            field.show_numbers(numbers, change, erase)

    def _try_again(self) -> None:
        """Not after Undo, which a new edit would make impossible to redo."""
        session = self._session
        if isinstance(session.source.template, Estimation) and not session.history.canRedo():
            for field in self.fields.values():
                if not (field.fault.isHidden() or field.lines.hasFocus()):
                    field.finish()
