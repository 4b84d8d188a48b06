"""Probabilistic graphical models: build, load, query and trace them. This imports no Qt."""

from pgmstudio.api.asking import joint, k_best, marginals, most_probable, separated
from pgmstudio.api.tracing import trace, with_clusters
from pgmstudio.formats.examples import example, example_names
from pgmstudio.formats.files import load, save
from pgmstudio.model.build import bayesian_network, factor_graph, markov_network
from pgmstudio.model.errors import (
    Cancelled,
    Error,
    FileError,
    ImpossibleEvidence,
    ModelError,
    TooLarge,
)
from pgmstudio.model.watch import Watch

__all__ = [
    "Cancelled",
    "Error",
    "FileError",
    "ImpossibleEvidence",
    "ModelError",
    "TooLarge",
    "Watch",
    "bayesian_network",
    "example",
    "example_names",
    "factor_graph",
    "joint",
    "k_best",
    "load",
    "marginals",
    "markov_network",
    "most_probable",
    "save",
    "separated",
    "trace",
    "with_clusters",
]
