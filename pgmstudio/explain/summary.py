"""A model in a line or two, and what to do with it next."""

from pgmstudio.explain.phrases import edge_count
from pgmstudio.i18n import _, ngettext
from pgmstudio.model.document import Document
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.selection import Selection


def kind_name(kind: Kind) -> str:
    return {
        Kind.BAYESIAN_NETWORK: _("Bayesian network"),
        Kind.MARKOV_NETWORK: _("Markov network"),
        Kind.FACTOR_GRAPH: _("Factor graph"),
        Kind.FORNEY_GRAPH: _("Forney graph"),
        Kind.CHAIN_GRAPH: _("Chain graph"),
    }[kind]


def _gaussian_name(model: Model) -> str:
    if model.directed:
        return _("Linear Gaussian network")
    return _("Gaussian factor graph") if model.draws_factors else _("Gaussian Markov network")


def model_summary(document: Document) -> str:
    model = document.model
    variables, joins = len(model.variables), edge_count(len(model.edges))
    if model.kind is Kind.FORNEY_GRAPH:
        nodes = len(model.factors)
        joins = ngettext("{count:,} node", "{count:,} nodes", nodes).format(count=nodes)
    text = _("{kind}: {variables}, {edges}.")
    if document.slices:
        text = _("Dynamic {kind}: {variables} and {edges} in the first slice.")
    counts = text.format(
        kind=_gaussian_name(model) if document.is_gaussian else kind_name(model.kind),
        variables=ngettext("{count:,} variable", "{count:,} variables", variables).format(
            count=variables
        ),
        edges=joins,
    )
    return f"{counts} {document.description}".strip()


def sharing_note(source: Document, table: Factor) -> str:
    """Which time slices use this table."""
    times = source.slices.sharing(source.model, table) if source.slices else None
    if not times:
        return ""
    if len(times) == 1:
        return _("This table is for slice {number:,} only.").format(number=times.stop)
    return _("Slices {first:,} to {last:,} share this table.").format(
        first=times.start + 1, last=times.stop
    )


def edit_hint(model: Model, selection: Selection) -> str:
    if model.kind is Kind.FORNEY_GRAPH and not selection.size:
        return _(
            "Boxes are factors, and edges are variables. Double-click to add a node; right-click "
            "an edge's name to observe it."
        )
    if model.kind is Kind.FORNEY_GRAPH and len(selection.nodes) > 1:
        return _("Draw a box round these nodes with Ctrl+G, and close it into one factor.")
    if not model.variables and not selection.size:
        return _("Double-click the canvas to add the first variable.")
    if any(id in model.factor_by_id and not model.factor_by_id[id].ids for id in selection.nodes):
        return _("Drag from this factor's handles to its variables.")
    if len(chosen := selection.variables(model)) > 1:
        return _("Several variables are selected. Joint, below, shows their distribution.")
    if chosen:
        return _("No potential mentions this variable yet. Add one, or connect it to another node.")
    if model.is_gaussian:
        return _("Click a node's title to edit its equation, or its curve to type a value.")
    return _("Click a node's title to edit its table, or one of its states to observe it.")
