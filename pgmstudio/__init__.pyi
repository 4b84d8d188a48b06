# The public names. Each is imported when it is first used.

from .api.asking import joint, k_best, marginals, most_probable
from .api.chains import evolve, gibbs_chain, long_run, markov_chain, metropolis_chain, walk
from .api.codes import code, decode, error_rates, transmit
from .api.comparing import compare
from .api.data import read_data, sample_data, save_data
from .api.evaluating import compare_graphs, evaluate
from .api.fitting import LearningWarning, fit, fit_report
from .api.independence import independent, is_i_map, minimal_separator, separated
from .api.sampling import sample, sampler
from .api.sequences import HMM, sequence, simulate, with_sequence
from .api.shaping import close_box, convert, with_plate
from .api.structure import family_scores, learn_structure, score, structure_report
from .api.tracing import trace, with_clusters
from .formats.examples import example, example_names
from .formats.files import load, save
from .inference.gaussian.state_space import StateSpace
from .model.build import (
    bayesian_network,
    chain_graph,
    factor_graph,
    forney_graph,
    markov_network,
)
from .model.causes import deterministic, noisy_max, noisy_or
from .model.dynamic import dynamic_network
from .model.errors import (
    Cancelled,
    DataError,
    Error,
    FileError,
    ImpossibleEvidence,
    ModelError,
    TooLarge,
)
from .model.gaussian_build import gain, gaussian_graph, gaussian_network, normal, observed
from .model.grids import denoising, ising
from .model.watch import Watch

__all__ = [
    "HMM",
    "Cancelled",
    "DataError",
    "Error",
    "FileError",
    "ImpossibleEvidence",
    "LearningWarning",
    "ModelError",
    "StateSpace",
    "TooLarge",
    "Watch",
    "bayesian_network",
    "chain_graph",
    "close_box",
    "code",
    "compare",
    "compare_graphs",
    "convert",
    "decode",
    "denoising",
    "deterministic",
    "dynamic_network",
    "error_rates",
    "evaluate",
    "evolve",
    "example",
    "example_names",
    "factor_graph",
    "family_scores",
    "fit",
    "fit_report",
    "forney_graph",
    "gain",
    "gaussian_graph",
    "gaussian_network",
    "gibbs_chain",
    "independent",
    "is_i_map",
    "ising",
    "joint",
    "k_best",
    "learn_structure",
    "load",
    "long_run",
    "marginals",
    "markov_chain",
    "markov_network",
    "metropolis_chain",
    "minimal_separator",
    "most_probable",
    "noisy_max",
    "noisy_or",
    "normal",
    "observed",
    "read_data",
    "sample",
    "sample_data",
    "sampler",
    "save",
    "save_data",
    "score",
    "separated",
    "sequence",
    "simulate",
    "structure_report",
    "trace",
    "transmit",
    "walk",
    "with_clusters",
    "with_plate",
    "with_sequence",
]
