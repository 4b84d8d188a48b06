"""Models of any size, whose variables are v0, v1, …"""

import itertools

import numpy as np

import pgmstudio as pgm
from pgmstudio.model.state_space import Kalman


def names(count):
    return [f"v{number}" for number in range(count)]


def unconnected(count, states=2):
    return pgm.markov_network(dict.fromkeys(names(count), states), [])


def all_pairs(count, table=(2, 1, 1, 2)):
    pairs = itertools.combinations(names(count), 2)
    return pgm.markov_network(dict.fromkeys(names(count), 2), [(pair, table) for pair in pairs])


def noisy(causes):
    tables = [(name, [0.9, 0.1]) for name in names(causes)]
    effect = (names(causes + 1), pgm.noisy_or([0.5] * causes))
    return pgm.bayesian_network(dict.fromkeys(names(causes + 1), 2), [*tables, effect])


def coupled_chains(count):
    """Each bit of a slice depends on two bits of the last."""
    bits = names(count)
    later = [
        ([f"{bit}[t-1]", f"{other}[t-1]", bit], np.full((4, 2), 0.5))
        for other, bit in zip(np.roll(bits, 1), bits, strict=True)
    ]
    return pgm.dynamic_network(dict.fromkeys(bits, 2), [(b, [0.5, 0.5]) for b in bits], later, 50)


def linked(lag):
    later = [([f"X[t-{lag}]", "X"], np.eye(2))]
    return pgm.dynamic_network({"X": 2}, [("X", [0.5, 0.5])], later, 30)


def kalman(size, **choices):
    same = np.eye(size)
    return Kalman(mean=np.zeros(size), covariance=same, F=same, Q=same, H=same[:1], **choices)


def path_of(count, states=2):
    pairs = itertools.pairwise(names(count))
    table = 1 + np.eye(states)
    return pgm.markov_network(dict.fromkeys(names(count), states), [(p, table) for p in pairs])


def star(children, states=2):
    """The hub is last."""
    *leaves, hub = names(children + 1)
    table = 1 + np.eye(states)
    sizes = dict.fromkeys([*leaves, hub], states)
    return pgm.markov_network(sizes, [([leaf, hub], table) for leaf in leaves])
