"""What the records of the native file share."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from msgspec import Meta, Struct

from pgmstudio.model.limits import MAX_STATES
from pgmstudio.model.slices import MAX_SLICES
from pgmstudio.model.tracks import GAP, Track

_Key = TypeVar("_Key")

SavedTrack = Annotated[
    list[Annotated[int, Meta(ge=GAP, lt=MAX_STATES)]], Meta(max_length=MAX_SLICES)
]


class Record(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """An unknown field is refused, since saving again would lose it."""


def saved_tracks(tracks: Mapping[_Key, Track]) -> dict[_Key, Any]:
    """As arrays, which are written as lists."""
    return {key: track.states for key, track in tracks.items()}
