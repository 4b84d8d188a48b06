"""The records that a `.pgms` file is made of."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Raw, Struct

from pgmstudio.formats.native.base import Record
from pgmstudio.formats.native.data import SavedData
from pgmstudio.formats.native.scenes import SavedScene
from pgmstudio.formats.native.slices import SavedSlices
from pgmstudio.model.ends import End
from pgmstudio.model.gaussian import GAUSSIAN_RULES
from pgmstudio.model.ids import OWN
from pgmstudio.model.limits import MAX_NESTING
from pgmstudio.model.model import Kind
from pgmstudio.model.noisy import CONDITIONAL_RULES
from pgmstudio.model.rules import RULES
from pgmstudio.model.scenes import MAX_SCENES
from pgmstudio.model.slices import MAX_SLICES
from pgmstudio.model.style import Style

FORMAT_VERSION = 1

REAL_RULES = GAUSSIAN_RULES | {"end": End}
ALL_RULES = RULES | CONDITIONAL_RULES | REAL_RULES
_Version = Annotated[int, Meta(ge=1)]
_Id = Annotated[int, Meta(ge=0, lt=OWN)]
_Coordinate = Annotated[float, Meta(ge=-1e9, le=1e9)]
_Point = tuple[_Coordinate, _Coordinate]


class SavedVariable(Record):
    id: _Id
    name: str
    states: tuple[str, ...] = ()
    label: str = ""
    comment: str = ""
    position: _Point | None = None
    dimension: int = 0


class SavedFactor(Record, kw_only=True):
    """`values` is a list of numbers, which `lines.read_numbers` reads.

    Like them, `parameters` are decoded apart, since a large matrix takes a while.
    """

    id: _Id
    name: str = ""
    scope: list[str]
    conditional: bool = False
    position: _Point | None = None
    filled: bool = True
    values: Raw = Raw()
    rule: str = ""
    parameters: dict[str, Raw] = {}


class SavedFinding(Record):
    """`copy` counts from 0 in each plate round the variable, outermost first, or in time."""

    variable: str
    value: str | tuple[float, ...]
    copy: Annotated[
        list[Annotated[int, Meta(ge=0, lt=MAX_SLICES)]], Meta(max_length=MAX_NESTING)
    ] = []
    forced: bool = False


class SavedFrame(Record):
    id: _Id
    name: str
    members: list[_Id]
    count: int = 1
    closed: bool = False
    maximises: bool = False


class SavedNote(Record):
    id: _Id
    text: str
    position: _Point


class SavedCluster(Record):
    number: Annotated[int, Meta(ge=1, lt=2**30)]
    variables: list[str]
    position: _Point
    factors: list[_Id] = []


class SavedSepset(Record):
    between: tuple[int, int]
    variables: list[str]


class SavedState(Record):
    """Of the Markov chain; `to` is its row of the transition matrix."""

    name: str
    position: _Point
    to: Raw
    start: float
    target: float


class SavedTemplate(Record):
    """It stands in for the variables and factors. `moved` has the nodes that the user dragged."""

    name: str
    choices: dict[str, Any]
    moved: dict[_Id, _Point] = {}


class SavedVersion(Struct):
    format_version: _Version


class SavedFile(Record, kw_only=True):
    format_version: _Version
    kind: Kind
    title: str = ""
    description: str = ""
    next_id: _Id = 0
    style: Style = Style()
    real: bool | None = None
    variables: list[SavedVariable]
    factors: list[SavedFactor]
    transitions: list[SavedFactor] | None = None
    slices: SavedSlices | None = None
    findings: list[SavedFinding] = []
    notes: list[SavedNote] = []
    frames: list[SavedFrame] | None = None
    rival: list[tuple[str, Literal["->", "--"], str]] | None = None
    required: list[tuple[str, str]] | None = None
    forbidden: list[tuple[str, str]] | None = None
    max_parents: int | None = None
    groups: list[list[str]] | None = None
    template: SavedTemplate | None = None
    clusters: list[SavedCluster] | None = None
    sepsets: list[SavedSepset] | None = None
    chain: list[SavedState] | None = None
    scenes: Annotated[list[SavedScene], Meta(max_length=MAX_SCENES)] | None = None
    data: SavedData | None = None
