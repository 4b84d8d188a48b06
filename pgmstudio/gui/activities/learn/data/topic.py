"""The Data topic: getting data, seeing them, and saving them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from pgmstudio.explain import data as words
from pgmstudio.explain.text import Tone
from pgmstudio.formats.data.endings import PATTERNS
from pgmstudio.formats.data.sources import read_file, read_pasted
from pgmstudio.formats.data.writing import write_csv
from pgmstudio.gui.activities.activity import Activity
from pgmstudio.gui.activities.learn.data.preview import Preview
from pgmstudio.gui.activities.learn.data.sampling import SamplingForm
from pgmstudio.gui.activities.learn.data.table import RowsTable
from pgmstudio.gui.activities.obstacle import Obstacle
from pgmstudio.gui.canvas.marks import Key
from pgmstudio.gui.current_data import NotRead
from pgmstudio.gui.export.target import choose_target
from pgmstudio.gui.freeing import let_go_later
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.pacing import after_input
from pgmstudio.gui.remembering import Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import (
    PANEL_MARGINS,
    STRETCH,
    Label,
    button,
    column,
    form,
    framed,
    row,
    scrolling,
    tool_button,
)
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.i18n import _
from pgmstudio.model.dataset import Dataset
from pgmstudio.model.errors import Cancelled, Error
from pgmstudio.model.matching import Matching
from pgmstudio.model.spelling import some
from pgmstudio.model.watch import Watch


class DataTopic(Activity):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.job = Job(self, _("Loading the data…"))
        self._saving = Job(self, _("Saving the data…"))
        self._matching: Matching | None = None
        self._path: Path | None = None
        self._workbook: tuple[Path, tuple[str, ...]] | None = None
        self._sampling = False
        self._focused: QWidget | None = None
        self.sample = button(_("Sample…"), self._toggle_sampling, _("Draw rows from the model."))
        self._getting = framed(
            row(
                button(_("Open…"), self.choose_and_open, _("Open a CSV, TSV or Excel file.")),
                button(_("Paste"), self.paste, _("Paste cells, with the names of the columns.")),
                self.sample,
                STRETCH,
            )
        )
        self.heading, self.about = Label(role="heading"), Label(role="muted")
        self._keeping = framed(
            row(
                tool_button(_("Save as CSV…"), self.save, "link"),
                tool_button(_("Remove"), self.remove, "link"),
                spacing=0,
            )
        )
        self.failure = Label(role="fault")
        self.obstacle = Obstacle(studio, self.refresh)
        self.page = Picker(_("Sheet"), self._open_page)
        self._paging = framed(form({_("Sheet"): self.page}))
        self.sampler = SamplingForm(self.session, self._load)
        self.preview = Preview(studio)
        about = row(self.about, self._keeping)
        about.setStretch(0, 1)
        above = self._getting, self.failure, column(self.heading, about, spacing=2), self._paging
        content = column(*above, self.obstacle, self.sampler, self.preview, STRETCH, spacing=6)
        self.panel = scrolling(framed(content, margins=(PANEL_MARGINS[0], 8)))
        self.table = RowsTable(studio.preferences)
        self.footer = framed(column(self.table))
        self.preview.column_chosen.connect(self._point_at)
        studio.data.changed.connect(self._data_changed)
        studio.data.arrived.connect(self._take_arrival)
        studio.answers.changed.connect(self._mark)
        self.session.changed.connect(lambda: self.refresh())
        self.session.selection_changed.connect(self._follow_selection)

    def start_afresh(self) -> None:
        self.job.drop()
        self._sampling, self.sampler.unseen = False, set()
        self.failure.say("")

    def remembered(self) -> Remembered:
        sampler = self.sampler
        yield from {"rows": sampler.rows, "seed": sampler.seed, "hide": sampler.share}.items()
        yield "sequences", sampler.sequences

    def _data_changed(self) -> None:
        self.failure.say("")

    def _take_arrival(self) -> None:
        """Thousands of columns are slow to lay out, so the table has a turn of its own."""
        if not self.active:
            return
        try:
            self.table.show_rows(self.studio.data.read().matching)
        except Error:
            self.refresh()
        else:
            after_input(self, self.refresh)

    def refresh(self) -> None:
        if not self.active:
            return
        source = self.session.source
        learnable = not words.why_not_learnable(source)
        data = source.data if learnable else None
        has_data = data is not None
        self._show_data(data)
        shown, can_sample = self._matching is not None, bool(source.variables) and learnable
        sampling = can_sample and (self._sampling or not has_data)
        self._getting.setVisible(learnable)
        self.sample.setVisible(can_sample and has_data)
        self.sample.setText(_("Back to the data") if sampling else _("Sample…"))
        self.sampler.setVisible(sampling)
        self.preview.setVisible(shown and not sampling)
        self._keeping.setVisible(has_data)
        self.table.setVisible(shown)
        if sampling:
            self.sampler.refresh()
        self._grey()
        self._describe(data)
        self._mark()

    def _show_data(self, data: Dataset | None) -> None:
        """While the same rows are being read another way, the last reading stays."""
        self.obstacle.show_error(None)
        read = None
        try:
            read = data and self.studio.data.read()
        except NotRead:
            if data and self._matching and self._matching.dataset.sheet is data.sheet:
                return
        except Error as error:
            self.obstacle.show_error(error)
        before, self._matching = self._matching, read.matching if read else None
        self.table.show_rows(self._matching)
        if before is not self._matching and self.session.is_large:
            let_go_later(self, before)
        if read and read.matching is not before:
            self.preview.show_matching(read.matching, read.judgement)

    def _grey(self) -> None:
        """The panel holds the focus meanwhile, or keys would go to the next control."""
        waits, parts = self.studio.data.job.busy, (self.preview, self.table)
        focused = self.panel.window().focusWidget()
        if waits and focused and any(part.isAncestorOf(focused) for part in parts):
            self._focused = focused
            self.panel.setFocus()
        for part in parts:
            part.setEnabled(not waits)
        if not waits and focused is self.panel and self._focused and self._focused.isVisible():
            self._focused.setFocus()

    def _describe(self, data: Dataset | None) -> None:
        matching, pages = self._matching, self._workbook[1] if self._workbook else ()
        self._paging.setVisible(
            len(pages) > 1 and bool(matching and matching.dataset.sheet.pages is pages)
        )
        if data:
            waits = self.studio.data.job.busy
            self.heading.say(some([data.name or _("Data")]))
            self.about.say(words.size(matching) if matching and not waits else "")
            self.page.show_pick({page: page for page in pages}, data.sheet.page)
        elif reason := words.why_not_learnable(self.session.source):
            self.heading.say(_("Nothing to learn"))
            self.about.say(reason)
        else:
            self.heading.say(_("No data yet"))
            self.about.say(
                _(
                    "Open or drop a CSV, TSV or Excel file, or paste cells from a spreadsheet: a "
                    "column for each variable, under its name, and a row for each case. The data "
                    "are saved with the model."
                )
            )

    def restyle(self) -> None:
        self._mark()

    def _mark(self) -> None:
        if not self.active:
            return
        marks, matching = self.live_marks(), self._matching
        if matching and matching.variables and not self.studio.data.job.busy:
            hidden = {variable.id: "?" for variable in matching.hidden}
            faulty = {id: "!" for id, match in matching.by_variable.items() if len(match.unknown)}
            keys = [
                *[Key("line", Tone.THIRD, _("? no column"))] * bool(hidden),
                *[Key("line", Tone.FAULT, _("! unknown values"))] * bool(faulty),
            ]
            outlines = dict.fromkeys(hidden, Tone.THIRD) | dict.fromkeys(faulty, Tone.FAULT)
            if outlines and not marks.outlines:
                legend = [*marks.legend, *keys]
                marks = replace(
                    marks, outlines=outlines, badge=(hidden | faulty).get, legend=legend
                )
        self.studio.canvas.show_marks(marks)
        self.show_live_status()

    def _follow_selection(self) -> None:
        nodes, matching = self.session.selection.nodes, self._matching
        if self.active and matching and len(nodes) == 1:
            for match in filter(None, map(matching.by_variable.get, nodes)):
                self.preview.choose(matching.matches.index(match))

    def _point_at(self, column: int) -> None:
        if self._matching:
            match = self._matching.matches[column]
            self.table.point_at(match.first_unknown_row if len(match.unknown) else None, column)

    def _toggle_sampling(self) -> None:
        self._sampling = not self._sampling
        self.refresh()

    def _folder(self) -> Path:
        known = [self._path] if self._path else self.studio.preferences.recent_files
        return known[0].parent if known else Path.cwd()

    def choose_and_open(self) -> None:
        filters = _("Data") + f" ({PATTERNS} *.txt);;" + _("All files") + " (*)"
        name, _filter = QFileDialog.getOpenFileName(
            self.panel, _("Open data"), str(self._folder()), filters
        )
        if name:
            self.open(Path(name))

    def open(self, path: Path, page: str | None = None) -> None:
        self._path = path
        self._load(partial(read_file, path, list(self.session.source.variables), page), path)

    def _open_page(self, page: str) -> None:
        if self._workbook:
            self.open(self._workbook[0], page)

    def paste(self) -> None:
        if (text := QApplication.clipboard().text()).strip():
            self._load(partial(read_pasted, text, list(self.session.source.variables)))
        else:
            self.failure.say(_("Copy some cells first, with the names of their columns."))

    def _load(self, read: Callable[[Watch], Dataset], path: Path | None = None) -> None:
        if words.why_not_learnable(self.session.source):
            self.failure.say(_("This model takes no data. Open or begin another one first."))
            return

        def deliver(outcome: Dataset | Error) -> None:
            if isinstance(outcome, Dataset) and not self.session.takes_edits:
                self.job.start(lambda _watch: outcome, deliver)  # A long edit is under way.
                return
            self.failure.say("" if isinstance(outcome, Dataset | Cancelled) else str(outcome))
            if isinstance(outcome, Dataset):
                self._sampling, replaced = False, self.session.source.data
                self._workbook = (path, outcome.sheet.pages) if path else self._workbook
                self.session.edit(_("Load data"), lambda d: replace(d, data=outcome))
                if replaced:
                    self.session.remarked.emit(_("Undo brings back the earlier data."))
                if self.active:
                    self.studio.canvas.setFocus()
                    QTimer.singleShot(0, self, self.studio.canvas.fit_if_cut_off)
            self.refresh()

        self.failure.say("")
        self.job.start(read, deliver)

    def remove(self) -> None:
        self.session.edit(_("Remove data"), lambda source: replace(source, data=None))

    def save(self) -> None:
        data, suggestion = self.session.source.data, self._folder() / _("data")
        path = data and choose_target(self.panel, _("Save data"), suggestion, {"CSV": [".csv"]})

        def deliver(outcome: Error | None) -> None:
            self.failure.say("" if isinstance(outcome, Cancelled) else str(outcome or ""))
            if outcome is None and isinstance(path, Path):
                self.session.remarked.emit(_("Exported “{name}”.").format(name=path.name))

        if data and isinstance(path, Path):
            self._saving.start(partial(write_csv, path, data.sheet), deliver)
