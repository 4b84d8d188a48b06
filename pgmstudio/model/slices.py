"""Time slices: what makes a Bayesian network, taken as the first slice, a dynamic one."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from numbers import Integral
from typing import NamedTuple

from pgmstudio.i18n import _
from pgmstudio.model import axes, edits
from pgmstudio.model.errors import ModelError, TooLarge
from pgmstudio.model.factor import Factor
from pgmstudio.model.ids import copy_id, copy_number, template_of
from pgmstudio.model.model import Model
from pgmstudio.model.tracks import Track
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import UNWATCHED, Watch

MAX_SLICES = 10_000_000
MAX_LAG = 20


class Role(StrEnum):
    """Where a variable lies in time. An arrow never goes from one role to an earlier one."""

    STATIC = "static"
    """One variable, a parent in every slice."""
    INITIAL = "initial"
    """One variable, a parent in the first slice only."""
    REPEATED = "repeated"
    TERMINAL = "terminal"
    """One variable, whose repeated parents are those of the last slice."""


class Link(NamedTuple):
    """An arrow to `child` from `parent` as it was `lag` slices before."""

    parent: int
    child: int
    lag: int = 1


class Transition(NamedTuple):
    """A variable's table from slice `start` on, counting from 0, until one that starts later.

    A parent in another slice is named and numbered by `earlier`.
    """

    start: int
    factor: Factor


def earlier(variable: Variable, lag: int) -> Variable:
    """`template_of` its id is the variable's, and `copy_number` the lag."""
    if not lag:
        return variable
    id, name = copy_id(variable.id, [lag]), f"{variable.name}[t−{lag}]"
    return Variable(id, name, variable.states, dimension=variable.dimension)


def check_lag(lag: int) -> None:
    if not 1 <= lag <= MAX_LAG:
        message = _("A link reaches 1 to {most} slices ahead, not {lag}.")
        raise ModelError(message.format(most=MAX_LAG, lag=lag))


def check_length(length: int) -> None:
    if not isinstance(length, Integral) or length < 1:
        raise ModelError(_("A sequence needs a whole number of slices, at least 1."))
    if length > MAX_SLICES:
        message = _("The sequence has {count:,} slices; the limit is {limit:,}.")
        raise TooLarge(message.format(count=length, limit=MAX_SLICES))


@dataclass(frozen=True)
class Slices:
    """`outside` has the variables that are not repeated, and `transitions` is sorted by start.

    `observed` and the simulated `truth` are by variable, and outlast a shorter `length`.
    A sequence too long to derive whole is derived from slice `shown_from` on.
    """

    length: int
    transitions: tuple[Transition, ...] = ()
    outside: Mapping[int, Role] = field(default_factory=dict)
    observed: Mapping[int, Track] = field(default_factory=dict)
    truth: Mapping[int, Track] = field(default_factory=dict)
    shown_from: int = 0

    def role(self, id: int) -> Role:
        return self.outside.get(id, Role.REPEATED)

    def repeated(self, model: Model) -> list[int]:
        return [id for id in model.variable_by_id if id not in self.outside]

    def check_repeated(self, model: Model, ids: Iterable[int]) -> None:
        for id in self.outside.keys() & ids:
            message = _("{name} is outside time, so it takes one finding, not a sequence.")
            raise ModelError(message.format(name=model.variable_by_id[id].name))

    def sensors(self, model: Model) -> list[int]:
        """The repeated variables that have parents, and no child in any slice."""
        linked = {link.parent for link in self.links}
        return [
            id
            for id in self.repeated(model)
            if model.parents[id] and not model.children[id] and id not in linked
        ]

    @cached_property
    def links(self) -> tuple[Link, ...]:
        found = (
            Link(template_of(id), factor.ids[-1], lag)
            for _start, factor in self.transitions
            for id in factor.ids[:-1]
            if (lag := copy_number(id))
        )
        return tuple(dict.fromkeys(found))

    def carried(self, model: Model) -> tuple[int, ...]:
        """What later slices and terminal variables need to know at the end of a slice.

        Variables outside time come first; the others have the ids that `earlier` gives.
        """
        last = {id for id, role in self.outside.items() if role is Role.TERMINAL}
        early = self.outside.keys() - last
        read = {id for id in early if not early.issuperset(model.children[id])}
        depth = {parent: 1 for id in last for parent in model.parents[id]}
        for link in self.links:
            depth[link.parent] = max(link.lag, depth.get(link.parent, 0))
        return (
            *filter(read.__contains__, model.variable_by_id),
            *(
                copy_id(id, [lag])
                for id in self.repeated(model)
                if id in depth
                for lag in range(depth[id])
            ),
        )

    @cached_property
    def _transitions_of(self) -> Mapping[int, Sequence[Transition]]:
        found: dict[int, list[Transition]] = {}
        for transition in self.transitions:
            found.setdefault(transition.factor.ids[-1], []).append(transition)
        return found

    def tables(self, model: Model, id: int) -> list[Transition]:
        """A variable's tables in order of time, beginning with the first slice's."""
        return [Transition(0, model.cpt_of[id]), *self._transitions_of.get(id, ())]

    def table_at(self, model: Model, id: int, time: int) -> Factor:
        return [table for start, table in self.tables(model, id) if start <= time][-1]

    def sharing(self, model: Model, table: Factor) -> range:
        """The slices whose copies share this table; none if it is not a repeated variable's."""
        id = table.ids[-1] if table.conditional else -1
        tables = self.tables(model, id) if id in model.cpt_of and id not in self.outside else []
        stops = [*(each.start for each in tables[1:]), self.length]
        for (start, factor), stop in zip(tables, stops, strict=False):
            if factor.id == table.id:
                return range(start, min(stop, self.length))
        return range(0)

    def all_tables(self, model: Model) -> Model:
        """The model with its transitions and their earlier parents: for editing, not asking."""
        factors = [factor for _start, factor in self.transitions]
        parents = {v.id: v for factor in factors for v in factor.variables if copy_number(v.id)}
        return model.changed(
            [*model.variables.values(), *parents.values()], [*factors, *model.factors]
        )

    def seeing(self, tracks: Mapping[int, Track]) -> "Slices":
        """With these variables' observations replaced, and no truth that they contradict."""
        observed = {id: track for id, track in {**self.observed, **tracks}.items() if track}
        false = any(track.contradicts(self.truth.get(id, Track())) for id, track in tracks.items())
        return replace(self, observed=observed, truth={} if false else self.truth)

    def restated(
        self,
        model: Model,
        id: int,
        states: Sequence[str],
        sources: Sequence[int | None],
        watch: Watch,
    ) -> "Slices":
        """For a change to the states of one of the model's variables."""
        later = self.all_tables(model).changed(factors=[f for _start, f in self.transitions])
        twins = [other for other in later.variable_by_id if template_of(other) == id]
        factors = edits.set_states(later, twins, states, sources, watch).factor_by_id
        count = len(model.variable_by_id[id].states)

        def moved(tracks: Mapping[int, Track]) -> dict[int, Track]:
            new = {v: t.restated(count, sources) if v == id else t for v, t in tracks.items()}
            return {v: track for v, track in new.items() if track}

        return replace(
            self,
            transitions=tuple(Transition(start, factors[f.id]) for start, f in self.transitions),
            observed=moved(self.observed),
            truth=moved(self.truth),
        )


def check(slices: Slices, model: Model, links: Iterable[Link]) -> None:
    if not model.directed or model.is_gaussian:
        raise ModelError(_("Only a discrete Bayesian network can have time slices."))
    check_length(slices.length)
    names = {id: variable.name for id, variable in model.variable_by_id.items()}
    for link in links:
        check_lag(link.lag)
        for id in slices.outside.keys() & link[:2]:
            message = _("{name} is outside time, so it cannot have a link between slices.")
            raise ModelError(message.format(name=names[id]))
    order = list(Role)
    words = {
        Role.STATIC: _("static"),
        Role.INITIAL: _("initial"),
        Role.REPEATED: _("in every slice"),
        Role.TERMINAL: _("terminal"),
    }
    for parent, child in model.arrows if slices.outside else ():
        above, below = slices.role(parent), slices.role(child)
        if order.index(above) > order.index(below):
            message = _(
                "The arrow {parent} → {child} would go back in time: {parent} is {above} and "
                "{child} is {below}."
            )
            raise ModelError(
                message.format(
                    parent=names[parent], child=names[child], above=words[above], below=words[below]
                )
            )


def fitted(
    slices: Slices, model: Model, links: Collection[Link] | None = None, watch: Watch = UNWATCHED
) -> tuple[Model, Slices]:
    """Bring the transitions in step with the first slice, and with new `links` if given.

    They keep their numbers as any table does. The model returned has set their ids aside.
    """
    variables = model.variable_by_id
    slices = replace(
        slices,
        outside={id: role for id, role in slices.outside.items() if id in variables},
        observed={id: track for id, track in slices.observed.items() if id in variables},
        truth={id: track for id, track in slices.truth.items() if id in variables},
    )
    links = [
        link
        for link in (slices.links if links is None else links)
        if link.parent in variables and link.child in variables
    ]
    check(slices, model, links)
    next_id = max([model.next_id, *(factor.id + 1 for _start, factor in slices.transitions)])
    links_to: dict[int, list[Link]] = {}
    for link in links:
        links_to.setdefault(link.child, []).append(link)
    transitions = []
    for id in watch.over(slices.repeated(model)):
        lasting = [p for p in model.parents[id] if slices.role(p) is not Role.INITIAL]
        incoming = links_to.get(id, [])
        starts = {link.lag for link in incoming}
        if len(lasting) < len(model.parents[id]):
            starts.add(1)
        known = dict(slices.tables(model, id))
        for start in sorted(starts):
            old = slices.table_at(model, id, start)
            if start not in known:
                old, next_id = replace(old, id=next_id), next_id + 1
            scope = [
                *(variables[parent] for parent in lasting),
                *(earlier(variables[k.parent], k.lag) for k in incoming if k.lag <= start),
                variables[id],
            ]
            transitions.append(Transition(start, _over(old, scope)))
    if next_id > model.next_id:
        model = Model(model.kind, variables.values(), model.factors, next_id)
    transitions.sort(key=lambda transition: transition.start)
    slices = replace(slices, transitions=tuple(transitions))
    slices.all_tables(model).check_size()
    return model, slices


def _over(factor: Factor, scope: Sequence[Variable]) -> Factor:
    wanted = {variable.id: variable for variable in scope}
    for id in sorted(set(factor.ids) - wanted.keys()):
        factor = axes.average_over(factor, id)
    if (variables := tuple(wanted[id] for id in factor.ids)) != factor.variables:
        factor = factor.over(variables)
    for variable in scope:
        if variable.id not in factor.ids:
            factor = axes.repeat_over(factor, variable)
    return factor
