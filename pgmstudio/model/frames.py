"""Frames drawn round part of a model: plates, or in a Forney graph, boxes."""

import itertools
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

from pgmstudio.i18n import _
from pgmstudio.model.errors import ModelError, TooLarge
from pgmstudio.model.limits import MAX_NESTING, MAX_VARIABLES
from pgmstudio.model.model import Kind, Model


@dataclass(frozen=True)
class Frame:
    """A plate's `members` are variables, repeated `count` times.

    A box's are factors, and half-edges that it hides. A `closed` one stands as a single factor,
    with its inner variables summed or, if it `maximises`, maximised out.
    """

    name: str
    members: frozenset[int]
    count: int = 1
    closed: bool = False
    maximises: bool = False


Frames: TypeAlias = Mapping[int, Frame]


def outermost_first(frames: Frames) -> list[int]:
    """Of two frames round the same nodes, the later is outside."""
    return sorted(frames, key=lambda id: (-len(frames[id].members), -id))


def around(frames: Frames) -> dict[int, tuple[int, ...]]:
    """For each framed node, its frames from the outside in."""
    found: dict[int, tuple[int, ...]] = {}
    for id in outermost_first(frames):
        for member in frames[id].members:
            found[member] = (*found.get(member, ()), id)
    return found


def within(frames: Frames, model: Model) -> Frames:
    """What is left once the model has lost nodes."""
    nodes = model.variable_by_id.keys() | model.factor_by_id.keys() if frames else set()
    needed = model.factor_by_id if model.kind is Kind.FORNEY_GRAPH else model.variable_by_id
    return {
        id: replace(f, members=f.members & nodes)
        for id, f in frames.items()
        if not f.members.isdisjoint(needed)
    }


def enclosable(model: Model, nodes: Collection[int]) -> frozenset[int]:
    """Those of these nodes that a frame holds. A box's full edges follow from its factors."""
    if model.kind is not Kind.FORNEY_GRAPH:
        return frozenset(id for id in nodes if id in model.variable_by_id)
    factors = {id for id in nodes if id in model.factor_by_id}
    ends = {id: model.factors_of[id] for id in nodes if id in model.variable_by_id}
    return frozenset(
        factors | {id for id, at in ends.items() if len(at) == 1 and at[0].id in factors}
    )


def check(frames: Frames, model: Model) -> None:
    for frame in frames.values():
        if not frame.members:
            raise ModelError(_("There is nothing inside. Drag round the nodes to enclose."))
        if not frame.name.strip():
            raise ModelError(_("A plate or a box needs a name."))
        if not 1 <= frame.count <= MAX_VARIABLES:
            raise ModelError(_("A plate's count is from 1 to {most:,}.").format(most=MAX_VARIABLES))
    nests = around(frames)
    for nest in set(nests.values()):
        if len(nest) > MAX_NESTING:
            raise TooLarge(_("Plates and boxes nest at most {most} deep.").format(most=MAX_NESTING))
        for outer, inner in itertools.pairwise(frames[id] for id in nest):
            if not inner.members <= outer.members:
                message = _("{a} and {b} overlap, but neither lies inside the other.")
                raise ModelError(message.format(a=outer.name, b=inner.name))
    for parent, child in model.arrows if frames else ():
        if left := set(nests.get(parent, ())) - set(nests.get(child, ())):
            raise ModelError(
                _(
                    "The arrow {parent} → {child} would leave the plate {plate}, and a table "
                    "cannot have a varying number of parents."
                ).format(
                    parent=model.variable_by_id[parent].name,
                    child=model.variable_by_id[child].name,
                    plate=frames[min(left)].name,
                )
            )
