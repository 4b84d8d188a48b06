"""The table of the methods in Step through, which can be listed without making their panel."""

from typing import Any

from pgmstudio.gui.activities.steps.methods.clique_tree import CliqueTree
from pgmstudio.gui.activities.steps.methods.cluster_graph import ClusterGraphMethod
from pgmstudio.gui.activities.steps.methods.elimination import Elimination
from pgmstudio.gui.activities.steps.methods.enumeration import Enumeration
from pgmstudio.gui.activities.steps.methods.forward_backward import ForwardBackward
from pgmstudio.gui.activities.steps.methods.mean_field import MeanField
from pgmstudio.gui.activities.steps.methods.method import Method
from pgmstudio.gui.activities.steps.methods.propagation import Propagation
from pgmstudio.i18n import _
from pgmstudio.model.document import Document

METHODS: dict[str, type[Method[Any]]] = {
    "forward-backward": ForwardBackward,
    "belief-propagation": Propagation,
    "elimination": Elimination,
    "junction-tree": CliqueTree,
    "cluster-graph": ClusterGraphMethod,
    "enumeration": Enumeration,
    "mean-field": MeanField,
}


def offered_methods(source: Document) -> list[str]:
    """A document opens on the first."""
    return [key for key, method in METHODS.items() if method.applies(source)]


def method_titles() -> dict[str, str]:
    return {key: _(method.title) for key, method in METHODS.items()}
