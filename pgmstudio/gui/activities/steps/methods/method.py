"""What the Step through activity needs of an algorithm."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.narrator import Narrator
from pgmstudio.explain.worksheet import Notation
from pgmstudio.graphs.diagrams import Diagram, drawn_diagram
from pgmstudio.gui.activities.walkthrough import StepWork
from pgmstudio.gui.canvas.building import Scene
from pgmstudio.gui.canvas.drawing import Drawing
from pgmstudio.gui.canvas.marks import Marks
from pgmstudio.gui.canvas.tools.base import Pointer
from pgmstudio.gui.practice.stepping import Picking
from pgmstudio.gui.remembering import Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.inference.traces.steps import Arithmetic
from pgmstudio.model.document import Document
from pgmstudio.model.model import Model
from pgmstudio.model.watch import Watch

_Narrator = TypeVar("_Narrator", bound=Narrator[Any])

_AS_DRAWN = Scene(steps=True)


class Method(QObject, Generic[_Narrator]):
    """It holds the user's choices, shows them in `setup`, and turns them into a run."""

    changed = Signal(object)
    """Asks for a new run. Carries the position to show, or None to keep the place."""

    title: str
    details_title: str
    """Both are translated where they are shown."""
    setup: QWidget
    drop_observed = False
    runs_on_source = False
    """If so, its run outlasts a move to other time slices of a long sequence."""
    multiplies_tables = True
    """If not, the choices of arithmetic and of how products are written do not apply."""
    steps_in_setup = False
    """If so, `setup` follows the run, and a user who goes back to it is left there."""
    idea: QWidget | None = None
    """A page that introduces the method."""

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.studio, self.session = studio, studio.session
        self.drawing: Drawing | None = None
        """For a picture of its own, which the tools then edit in place of the model."""

    def remembered(self) -> Remembered:
        """The choices that a scene keeps."""
        yield from ()

    @staticmethod
    def applies(source: Document) -> bool:
        return True

    def start_afresh(self) -> None:
        """Forget the choices that named parts of the last document."""

    def forget_run(self) -> None:
        """Another document was opened: let go of what `adopt` kept."""

    def withdraw(self) -> None:
        """The last run is outdated, and a new one is about to be prepared."""

    def groundwork(self, document: Document) -> object:
        """What `prepare` would work out and remember. It may run on another thread."""
        return None

    def prepare(self, document: Document, arithmetic: Arithmetic) -> Callable[[Watch], _Narrator]:
        """Bring `setup` up to date, and return the work for another thread."""
        raise NotImplementedError

    def adopt(self, narrator: _Narrator) -> None:
        """The run has arrived."""

    def step_work(self, narrator: _Narrator, position: int) -> StepWork | None:
        """As for any walkthrough."""
        return None

    def follow_selection(self) -> None:
        """Update what `setup` shows of the selection. Only the method in use is told."""

    def show_setup(self, narrator: _Narrator, position: int) -> None:
        """Update what `setup` shows of the current position."""

    def scene(self, position: int | None) -> Scene:
        """The picture at this position; with None, while there is no run."""
        return _AS_DRAWN

    def marks(
        self, narrator: _Narrator, position: int, explanation: Explanation, notation: Notation
    ) -> Marks:
        raise NotImplementedError

    def idle_marks(self) -> Marks:
        return Marks()

    def click(self, narrator: _Narrator, position: int, pointer: Pointer) -> bool:
        return False

    def picking(self, narrator: _Narrator, position: int) -> Picking | None:
        """The choice of the message after this position, where there is one to practise."""
        return None

    def selected_clusters(self) -> list[int]:
        """The one selected cluster, or the two ends of the selected edge."""
        return []


def scene_for(model: Model, diagram: Callable[[], Diagram]) -> Scene:
    """A picture of this model, which gives way to the plain drawing once an edit outdates it."""

    def current(document: Document) -> Diagram:
        fits = document.model.variable_by_id.keys() == model.variable_by_id.keys()
        return diagram() if fits else drawn_diagram(document)

    return Scene(current, steps=True)
