"""Models of any size with seeded random tables. `size` is about how many variables."""

import itertools
import math
from collections.abc import Callable, Sequence

import numpy as np

import pgmstudio as pgm
from pgmstudio.model.document import Document


def _network(parents: Sequence[Sequence[int]], states: int = 2) -> Document:
    rng = np.random.default_rng(0)
    return pgm.bayesian_network(
        {f"x{child}": states for child in range(len(parents))},
        [
            ([f"x{n}" for n in (*own, child)], rng.dirichlet(np.ones(states), [states] * len(own)))
            for child, own in enumerate(parents)
        ],
    )


def chain(size: int, states: int = 2) -> Document:
    return _network([[n - 1] if n else [] for n in range(size)], states)


def tree(size: int) -> Document:
    """Each variable has three children."""
    return _network([[(n - 1) // 3] if n else [] for n in range(size)])


def star(size: int) -> Document:
    """One variable is the parent of all the others."""
    return _network([[0] if n else [] for n in range(size)])


def comb(size: int) -> Document:
    """A chain with one more child for each link, as a hidden Markov model has when unrolled."""
    return _network([[n - 2 + n % 2] if n else [] for n in range(size)])


def grid(size: int, widest: int = 8) -> Document:
    """Arrows run right and down. It grows in length only, so exact inference stays linear."""
    width = min(widest, math.isqrt(size))
    return _network([[n - 1] * (n % width > 0) + [n - width] * (n >= width) for n in range(size)])


def square(size: int) -> Document:
    """A square grid: past some 500 variables, too large for an exact answer."""
    return grid(size, widest=size)


def many_states(size: int) -> Document:
    """A chain with 100 states a variable. Each table takes 80 kB, so keep `size` to hundreds."""
    return chain(size, states=100)


SHAPES: dict[str, Callable[[int], Document]] = {
    shape.__name__: shape for shape in (chain, tree, star, comb, grid, square, many_states)
}
"""The plain Bayesian networks."""


def plate(size: int) -> Document:
    """A star, drawn as two variables."""
    return pgm.with_plate(star(2), "N", size - 1, "x1")


def ising(size: int) -> Document:
    return pgm.ising(math.isqrt(size))


def random_pairs(side: int, strength: float = 1) -> Document:
    """A square Markov network. `strength` is the standard deviation of its log-potentials."""
    rng, cells = np.random.default_rng(0), list(itertools.product(range(side), repeat=2))
    pairs = [((r, c), (r + down, c + 1 - down)) for r, c in cells for down in (0, 1)]
    scopes = [[str(a), str(b)] for a, b in pairs if max(b) < side]
    tables = [(scope, np.exp(strength * rng.normal(size=4))) for scope in scopes]
    return pgm.markov_network(dict.fromkeys(map(str, cells), 2), tables)


def ldpc(size: int) -> Document:
    code = pgm.code("ldpc", bits=size, checks_per_bit=3, bits_per_check=6)
    return pgm.transmit(code, noise=0.05, seed=0)


def weather(size: int) -> Document:
    """A hidden Markov model, with one variable observed in every slice."""
    model = pgm.example("weather")
    name, states = list(pgm.simulate(model, size // 2, seed=0).items())[-1]
    return pgm.with_sequence(model, {name: states})


def gaussian_chain(size: int) -> Document:
    links = [([f"x{n - 1}", f"x{n}"], pgm.normal(0, 1, weights=[0.9])) for n in range(1, size)]
    return pgm.gaussian_network(
        {f"x{n}": 1 for n in range(size)}, [("x0", pgm.normal(0, 1)), *links]
    )


def wide_variable(states: int) -> Document:
    """One variable with that many states, and its child."""
    rng = np.random.default_rng(0)
    tables = [("a", rng.dirichlet(np.ones(states))), (["a", "b"], rng.dirichlet([1, 1], states))]
    return pgm.bayesian_network({"a": states, "b": 2}, tables)


def wide_table(parents: int) -> Document:
    """One variable with that many parents, and two children."""
    return _network([*[[]] * parents, range(parents), [parents], [parents]])


def wide_gaussian(dimension: int) -> Document:
    """A vector and its child."""
    zero, dense = np.zeros(dimension), np.random.default_rng(0).normal(size=(dimension, dimension))
    noise = np.eye(dimension) + dense @ dense.T / dimension
    tables = [
        ("a", pgm.normal(zero, noise)),
        (["a", "b"], pgm.normal(zero, noise, weights=[dense])),
    ]
    return pgm.gaussian_network({"a": dimension, "b": dimension}, tables)


_OTHERS = plate, ising, ldpc, weather, gaussian_chain, wide_variable, wide_table, wide_gaussian
KINDS = SHAPES | {each.__name__: each for each in _OTHERS}
