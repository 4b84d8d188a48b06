"""Independence, in the graph and in the numbers, for scripts."""

from collections.abc import Iterable

from pgmstudio.api.asking import Names, edge_ids, ids_of
from pgmstudio.graphs import moral
from pgmstudio.graphs.equivalence import graph_only
from pgmstudio.graphs.statements import Statement
from pgmstudio.i18n import _
from pgmstudio.inference.derived import whole_model
from pgmstudio.inference.independence import compare, counterexample
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError


def separated(model: Document, xs: Names, ys: Names, given: Names = ()) -> bool:
    """Whether the graph makes `xs` independent of `ys` once `given` is observed."""
    plain = whole_model(model)
    return Statement.of(*(ids_of(plain, names) for names in (xs, ys, given))).holds_in(plain)


def independent(model: Document, xs: Names, ys: Names, given: Names = ()) -> bool:
    """Whether the numbers do, for every possible state of `given`."""
    plain = whole_model(model)
    parts = [ids_of(plain, names) for names in (xs, ys, given)]
    if len(set().union(*parts)) < sum(map(len, parts)):
        raise ModelError(_("The three sets must not share a variable."))
    return compare(plain, {}, Statement.of(*parts)).holds


def minimal_separator(model: Document, xs: Names, ys: Names) -> list[str] | None:
    """A separating set with nothing to spare, which may be empty; None if no set separates."""
    plain = whole_model(model)
    found = moral.minimal_separator(plain, ids_of(plain, xs), ids_of(plain, ys))
    return None if found is None else [plain.variable_by_id[id].name for id in sorted(found)]


def is_i_map(
    model: Document, arrows: Iterable[tuple[str, str]] = (), links: Iterable[tuple[str, str]] = ()
) -> bool:
    """Whether every independence that this other graph states holds in the model's distribution."""
    plain = whole_model(model)
    edges = [(*edge_ids(plain, pair), True) for pair in arrows]
    edges += [(*edge_ids(plain, tuple(pair)), False) for pair in links]
    return counterexample(plain, graph_only(plain, edges)) is None
