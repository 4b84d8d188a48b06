"""Time slices in the native file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated

from msgspec import Meta

from pgmstudio.formats.native.base import Record, SavedTrack, saved_tracks
from pgmstudio.formats.typed.sequences import unknown_symbol
from pgmstudio.i18n import _
from pgmstudio.model.document import Document, groups_where
from pgmstudio.model.dynamic import with_transitions
from pgmstudio.model.errors import ModelError
from pgmstudio.model.factor import Factor
from pgmstudio.model.ids import copy_id, copy_number, template_of
from pgmstudio.model.model import Model
from pgmstudio.model.slice_edits import slices_of
from pgmstudio.model.slices import MAX_SLICES, Role
from pgmstudio.model.tracks import Track

_Time = Annotated[int, Meta(ge=0, lt=MAX_SLICES)]


class SavedSlices(Record):
    """Variables go by name, and states by their index, with -1 for a gap."""

    length: int
    outside: dict[str, Role] = {}
    observed: dict[str, SavedTrack] = {}
    truth: dict[str, SavedTrack] = {}
    shown_from: _Time = 0
    groups: list[list[tuple[str, _Time]]] = []


def saved_slices(document: Document) -> SavedSlices:
    slices, variables = slices_of(document), document.model.variable_by_id

    def listed(tracks: Mapping[int, Track]) -> dict[str, list[int]]:
        return saved_tracks({variables[id].name: track for id, track in tracks.items()})

    outside = {variables[id].name: role for id, role in slices.outside.items()}
    groups = [
        [(variables[template_of(id)].name, copy_number(id)) for id in group]
        for group in groups_where(document.groups, lambda id: template_of(id) in variables)
    ]
    tracks = listed(slices.observed), listed(slices.truth)
    return SavedSlices(slices.length, outside, *tracks, slices.shown_from, groups)


def with_saved_slices(
    document: Document, saved: SavedSlices | None, later: Sequence[Factor]
) -> Document:
    if saved is None:
        if later:
            raise ModelError(_("This model has no time slices."))
        return document
    model = document.model
    outside = {model.variable(name).id: role for name, role in saved.outside.items()}
    outside = {id: role for id, role in outside.items() if role is not Role.REPEATED}
    document = with_transitions(document, saved.length, later, outside)
    slices = replace(
        slices_of(document),
        observed=_tracks(model, saved.observed),
        truth=_tracks(model, saved.truth),
        shown_from=saved.shown_from,
    )
    slices.check_repeated(model, slices.observed)
    groups = ((copy_id(model.variable(name).id, [t]) for name, t in g) for g in saved.groups)
    return replace(document, slices=slices, groups=tuple(map(tuple, groups)))


def _tracks(model: Model, saved: Mapping[str, list[int]]) -> dict[int, Track]:
    tracks = {}
    for name, states in saved.items():
        variable, track = model.variable(name), Track(states)
        if (strange := track.states >= len(variable.states)).any():
            raise unknown_symbol(variable, states[strange.argmax()], int(strange.argmax()) + 1)
        if track:
            tracks[variable.id] = track
    return tracks
