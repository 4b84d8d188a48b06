"""A cluster graph as the user draws it. It need not be valid."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from pgmstudio.i18n import _
from pgmstudio.model.errors import ModelError
from pgmstudio.model.model import Model


class Cluster(NamedTuple):
    variables: tuple[int, ...]
    position: tuple[float, float]


class Wiring(NamedTuple):
    """A sketch without its positions, in a form that can be hashed."""

    clusters: tuple[tuple[int, tuple[int, ...]], ...]
    sepsets: tuple[tuple[tuple[int, int], tuple[int, ...]], ...]
    homes: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Sketch:
    """Clusters by number from 1, sepsets by their clusters' numbers in order, and factors' homes.

    A factor with no usable entry in `homes` lives in the smallest cluster that can hold it.
    """

    clusters: Mapping[int, Cluster] = field(default_factory=dict)
    sepsets: Mapping[tuple[int, int], tuple[int, ...]] = field(default_factory=dict)
    homes: Mapping[int, int] = field(default_factory=dict)

    @cached_property
    def wiring(self) -> Wiring:
        clusters = ((number, cluster.variables) for number, cluster in self.clusters.items())
        return Wiring(tuple(clusters), tuple(self.sepsets.items()), tuple(self.homes.items()))

    @classmethod
    def unplaced(cls, wiring: Wiring) -> "Sketch":
        clusters = {number: Cluster(variables, (0, 0)) for number, variables in wiring.clusters}
        return cls(clusters, dict(wiring.sepsets), dict(wiring.homes))

    @property
    def next_number(self) -> int:
        return 1 + max(self.clusters, default=0)

    def shared(self, a: int, b: int) -> tuple[int, ...]:
        return tuple(id for id in self.clusters[a].variables if id in self.clusters[b].variables)

    def with_cluster(self, number: int, cluster: Cluster) -> "Sketch":
        """Sepsets lose whatever their clusters no longer share."""
        if not cluster.variables:
            raise ModelError(_("A cluster needs at least one variable."))
        cluster = cluster._replace(variables=tuple(sorted(set(cluster.variables))))
        return replace(self, clusters={**self.clusters, number: cluster})._tidied()

    def check_link(self, a: int, b: int) -> None:
        if a == b:
            raise ModelError(_("A node cannot be joined to itself."))
        if (min(a, b), max(a, b)) in self.sepsets:
            raise ModelError(_("These two are already joined."))
        if not self.shared(a, b):
            raise ModelError(_("These clusters share no variable, so their sepset would be empty."))

    def linked(self, a: int, b: int) -> "Sketch":
        self.check_link(a, b)
        return self.with_sepset(a, b, self.shared(a, b))

    def checked_sepset(self, a: int, b: int, variables: Collection[int]) -> tuple[int, ...]:
        if not variables or not set(variables) <= set(self.shared(a, b)):
            raise ModelError(
                _("A sepset holds one or more of the variables that its two clusters share.")
            )
        return tuple(sorted(set(variables)))

    def with_sepset(self, a: int, b: int, variables: Collection[int]) -> "Sketch":
        sepset = self.checked_sepset(a, b, variables)
        return replace(self, sepsets={**self.sepsets, (min(a, b), max(a, b)): sepset})

    def with_home(self, factor: int, number: int) -> "Sketch":
        return replace(self, homes={**self.homes, factor: number})

    def without(self, numbers: Collection[int], links: Iterable[tuple[int, int]] = ()) -> "Sketch":
        cut = {(min(link), max(link)) for link in links}
        clusters = {
            number: cluster for number, cluster in self.clusters.items() if number not in numbers
        }
        return Sketch(
            clusters, {link: s for link, s in self.sepsets.items() if link not in cut}, self.homes
        )._tidied()

    def within(self, model: Model) -> "Sketch":
        """What is left once the model has lost variables or factors."""
        clusters = {
            number: cluster._replace(variables=kept)
            for number, cluster in self.clusters.items()
            if (kept := tuple(id for id in cluster.variables if id in model.variable_by_id))
        }
        homes = {
            factor: home for factor, home in self.homes.items() if factor in model.factor_by_id
        }
        return Sketch(clusters, self.sepsets, homes)._tidied()

    def _tidied(self) -> "Sketch":
        sepsets = {
            (a, b): kept
            for (a, b), sepset in self.sepsets.items()
            if a in self.clusters
            and b in self.clusters
            and (kept := tuple(id for id in self.shared(a, b) if id in sepset))
        }
        homes = {factor: home for factor, home in self.homes.items() if home in self.clusters}
        return Sketch(self.clusters, sepsets, homes)
