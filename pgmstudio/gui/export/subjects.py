"""The table of what the window can export, and of the file types for each."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from pgmstudio.explain import reports
from pgmstudio.gui.export import devices, gaussian_tables, recording, slides, tables
from pgmstudio.gui.export.devices import Page
from pgmstudio.gui.export.picture import Shot
from pgmstudio.gui.export.recording import Run
from pgmstudio.gui.export.svg import svg
from pgmstudio.gui.export.tables import Records
from pgmstudio.gui.export.tikz import tikz
from pgmstudio.gui.waiting import awaited
from pgmstudio.i18n import _
from pgmstudio.inference.results import Beliefs
from pgmstudio.inference.sequences.stretch import is_stretch
from pgmstudio.model.errors import Error
from pgmstudio.model.watch import Watch

if TYPE_CHECKING:
    from pgmstudio.gui.window import Window

_Content = TypeVar("_Content")


class FileType(NamedTuple, Generic[_Content]):
    name: str
    suffixes: tuple[str, ...]
    write: Callable[[_Content, Watch], bytes]


class Subject(NamedTuple, Generic[_Content]):
    """`take` raises an `Error` that says why, if the window has no such thing now."""

    take: Callable[["Window", Watch], _Content]
    types: Sequence[FileType[_Content]]

    def type_of(self, suffix: str) -> FileType[_Content] | None:
        return next((each for each in self.types if suffix.lower() in each.suffixes), None)


def _picture_type(name: str, write: Callable[[Page], bytes], *suffixes: str) -> FileType[Shot]:
    return FileType(name, suffixes, lambda shot, watch: write(shot.page(shot.area(), watch)))


_PICTURES = (
    _picture_type("SVG", svg, ".svg"),
    _picture_type("PDF", lambda page: devices.pdf([page]), ".pdf"),
    _picture_type("PNG", devices.png, ".png"),
    _picture_type("TikZ", tikz, ".tex", ".tikz"),
)
_TABLES = (FileType("CSV", (".csv",), tables.as_csv), FileType("LaTeX", (".tex",), tables.as_latex))
_RUNS = (
    FileType("PDF", (".pdf",), slides.as_pdf),
    FileType("HTML", (".html", ".htm"), slides.as_html),
    FileType("GIF", (".gif",), slides.as_gif),
)


def _picture(window: "Window", _watch: Watch) -> Shot:
    if window.studio.canvas.marks.stale:
        raise _not_ready()
    return Shot.of(window.studio.canvas)


def _not_ready() -> Error:
    return Error(_("The answers are still being computed."))


def _beliefs(window: "Window") -> Beliefs:
    answers = window.studio.answers
    if answers.stale:
        raise _not_ready()
    if answers.beliefs is None:
        raise Error(str(answers.error or reports.obstacle(None)))
    return answers.beliefs


def _table(window: "Window", _watch: Watch) -> Records:
    inspector = window.query.inspector
    table = inspector.editor.table
    if factor := inspector.real_node.factor:
        return gaussian_tables.of_node(factor)
    if not inspector.has_table():
        raise Error(_("Select one node that has a table."))
    if table.factor is None:
        raise Error(_("This node's rule is too large or unfinished to write as a table."))
    return tables.of_table(table.factor, table.reading)


def _marginals(window: "Window", watch: Watch) -> Records:
    answers = window.studio.answers
    if is_stretch(window.studio.session.model):
        return awaited(watch, partial(tables.of_sequence, window.studio.session.source))
    if answers.gaussian and not answers.stale:
        model, beliefs = window.studio.session.model, answers.gaussian.beliefs
        return awaited(watch, lambda _watch: gaussian_tables.of_marginals(model, beliefs))
    return tables.of_marginals(window.studio.session.model, _beliefs(window))


def _joint(window: "Window", watch: Watch) -> Records:
    if window.studio.session.source.is_gaussian and (real := window.query.real_joint.work()):
        return gaussian_tables.of_joint(*awaited(watch, real[1]))
    if (work := window.query.joint.work()) is None:
        raise Error(_("Select the variables whose joint distribution you want."))
    return tables.of_joint(awaited(watch, work[1]))


def _best(window: "Window", watch: Watch) -> Records:
    if "model" not in window.querying.offered:
        raise Error(_("This sequence is too long to rank its assignments."))
    if window.studio.session.source.is_gaussian:
        raise Error(_("A Gaussian model's most probable values are its means: export Marginals."))
    beliefs, work = _beliefs(window), window.query.best.work()
    return tables.of_ranking(
        window.studio.session.model, awaited(watch, work[1]).found if work else [], beliefs
    )


def run_of(positions: range | None) -> Subject[Run]:
    """With None, every step."""

    def take(window: "Window", watch: Watch) -> Run:
        run = window.shown_run()
        wanted = positions or range(run.player.length + 1)
        title = window.studio.session.source.title or window.files.name
        session = window.studio.session
        if is_stretch(session.model) and not window.studio.canvas.marks.of_sequence:
            held = session.derived_slices
            title = _("{title}, slices {first:,} to {last:,} only").format(
                title=title, first=held.start + 1, last=held.stop
            )
        return recording.record(run, window.studio.canvas, wanted, title, watch)

    return Subject(take, _RUNS)


SUBJECTS: dict[str, Subject[Any]] = {
    "picture": Subject(_picture, _PICTURES),
    "run": run_of(None),
    "table": Subject(_table, _TABLES),
    "marginals": Subject(_marginals, _TABLES),
    "joint": Subject(_joint, _TABLES),
    "best": Subject(_best, _TABLES),
}
