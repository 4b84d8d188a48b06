"""Scenes in the native file. Variables go by id, since a scene may outlive them."""

import operator
from dataclasses import asdict, fields
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from pgmstudio.formats.native.base import Record, SavedTrack, saved_tracks
from pgmstudio.i18n import _
from pgmstudio.inference.options import require_known
from pgmstudio.inference.templates import TEMPLATES, template_name
from pgmstudio.model.errors import ModelError
from pgmstudio.model.evidence import Finding
from pgmstudio.model.scenes import Scene, Setting
from pgmstudio.model.slices import MAX_SLICES
from pgmstudio.model.style import Style
from pgmstudio.model.template import Template
from pgmstudio.model.tracks import Track

_Count = Annotated[int, Meta(ge=0, lt=2**31)]
_Key = Annotated[int, Meta(ge=0)]
_Place = Annotated[float, Meta(ge=-1e12, le=1e12)]
_Side = Annotated[float, Meta(gt=0, le=1e12)]


class _Finding(Record):
    id: _Key
    weights: tuple[Annotated[float, Meta(ge=0)], ...] = ()
    state: _Count | None = None
    forced: bool = False
    value: tuple[float, ...] = ()


class SavedScene(Record):
    caption: str = ""
    activity: str = "query"
    topic: str = ""
    view: str = "graph"
    step: _Count = 0
    last: _Count | None = None
    hidden: bool = False
    practise: bool = False
    panel: bool = True
    area: tuple[_Place, _Place, _Side, _Side] | None = None
    names: dict[_Key, str] = {}
    selection: tuple[int, ...] = ()
    selected_edges: tuple[tuple[int, int], ...] = ()
    choices: dict[str, Any] = {}
    findings: list[_Finding] = []
    style: Style | None = None
    groups: tuple[tuple[_Key, ...], ...] = ()
    template: tuple[str, dict[str, Any]] | None = None
    length: Annotated[int, Meta(ge=1, le=MAX_SLICES)] | None = None
    observed: dict[_Key, SavedTrack] = {}
    truth: dict[_Key, SavedTrack] = {}


_PLAIN = [part.name for part in fields(Scene) if part.name != "setting"]


def read_template(name: str, choices: dict[str, Any]) -> Template:
    require_known(name, list(TEMPLATES))
    template = TEMPLATES[name].template
    for choice in choices:
        require_known(choice, [field.name for field in fields(template)])
    try:
        return msgspec.convert(choices, template, dec_hook=operator.call)
    except msgspec.ValidationError as error:
        raise ModelError(_("In the template: {reason}.").format(reason=error)) from None


def saved_scene(scene: Scene) -> SavedScene:
    setting, template = scene.setting, scene.setting.template
    return SavedScene(
        **{name: getattr(scene, name) for name in _PLAIN},
        findings=[_Finding(id, *finding) for id, finding in setting.findings.items()],
        style=None if setting.style == Style() else setting.style,
        groups=setting.groups,
        template=(template_name(template), asdict(template)) if template else None,
        length=setting.length,
        observed=saved_tracks(setting.observed),
        truth=saved_tracks(setting.truth),
    )


def read_scene(saved: SavedScene) -> Scene:
    setting = Setting(
        {found.id: _finding(found) for found in saved.findings},
        saved.style or Style(),
        saved.groups,
        read_template(*saved.template) if saved.template else None,
        saved.length,
        {id: Track(states) for id, states in saved.observed.items()},
        {id: Track(states) for id, states in saved.truth.items()},
    )
    return Scene(setting=setting, **{name: getattr(saved, name) for name in _PLAIN})


def _finding(saved: _Finding) -> Finding:
    finding = Finding(saved.weights, saved.state, saved.forced, saved.value)
    if saved.state is not None:
        states = range(len(saved.weights))
        if saved.state not in states or any(saved.weights[s] != (s == saved.state) for s in states):
            raise ModelError(_("A finding's weights must be 1 for its state and 0 for the others."))
    elif saved.forced and saved.weights:
        raise ModelError(_("An intervention sets a variable to one state."))
    return finding
