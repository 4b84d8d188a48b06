"""Random models, and an oracle that shares no code with the product."""

import itertools
import math
from pathlib import Path

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

import pgmstudio as pgm

ROOT = Path(__file__).parent.parent
SHARED_DATA = ROOT.parent / "shared" / "data"
KINDS = ("bayesian", "markov", "factor", "tree")

seeds = st.integers(0, 2**32 - 1)


def random_model(seed, kind=None, zeros=True, most=7):
    rng = np.random.default_rng(seed)
    kind = kind or KINDS[rng.integers(len(KINDS))]
    sizes = {f"v{i}": int(rng.choice([1, 2, 2, 2, 3, 3])) for i in range(rng.integers(1, most + 1))}
    names = [str(name) for name in rng.permutation(list(sizes))]
    zero_share = rng.choice([0, 0.2, 0.5]) if zeros else 0

    def some(pool, most):
        return [str(n) for n in rng.permutation(pool)[: rng.integers(0, most + 1)]]

    def table(scope):
        shape = [sizes[name] for name in scope]
        values = np.array((rng.random(shape) + 0.01) * (rng.random(shape) >= zero_share))
        if scope:
            values[..., rng.integers(shape[-1])] += values.sum(axis=-1) == 0
        return values if scope else values + 0.5

    if kind == "bayesian":
        scopes = [[*some(names[:i], 3), name] for i, name in enumerate(names)]
        tables = [table(scope) for scope in scopes]
        rows = [t / t.sum(axis=-1, keepdims=True) for t in tables]
        return pgm.bayesian_network(sizes, list(zip(scopes, rows, strict=True)))
    if kind == "tree":
        scopes = [some(names, 1) for _ in range(rng.integers(4))]
        for start in range(1, len(names), 2):
            scopes.append(some(names[:start], 1) + names[start : start + 2])
    else:
        scopes = [some(names, 3) for _ in range(rng.integers(0, 2 * len(names)))]
    build = pgm.markov_network if kind == "markov" else pgm.factor_graph
    return build(sizes, [(scope, table(scope) * 10.0 ** rng.integers(-2, 3)) for scope in scopes])


def random_evidence(seed, model):
    rng = np.random.default_rng(seed + 1)
    evidence = {}
    for name, variable in model.variables.items():
        size, roll = len(variable.states), rng.random()
        if roll < 0.2:
            evidence[name] = int(rng.integers(size))
        elif roll < 0.35:
            evidence[name] = (3 * rng.random(size) * (rng.random(size) > 0.2)).tolist()
    return evidence


def brute_force(model, evidence=None):
    """The unnormalised joint, with an axis for each variable."""
    names = list(model.variables)
    joint = np.zeros([len(variable.states) for variable in model.variables.values()])
    for states in itertools.product(*map(range, joint.shape)):
        at = dict(zip(names, states, strict=True))
        weight = math.prod(f.values[tuple(at[name] for name in f.scope)] for f in model.factors)
        for name, seen in (evidence or {}).items():
            weight *= (at[name] == seen) if isinstance(seen, int) else seen[at[name]]
        joint[states] = weight
    return joint


def marginal(model, joint, names, reduce=np.sum):
    axes = [list(model.variables).index(name) for name in names]
    others = tuple(axis for axis in range(joint.ndim) if axis not in axes)
    return reduce(joint.transpose(*axes, *others), axis=tuple(range(len(axes), joint.ndim)))


def weight_of(model, joint, assignment):
    table = marginal(model, joint, list(assignment))
    return table[tuple(model.variables[n].states.index(s) for n, s in assignment.items())]


def grid(side, seed=0, strength=1.0):
    rng = np.random.default_rng(seed)
    cells = list(itertools.product(range(side), repeat=2))
    tables = [(f"x{r}_{c}", rng.random(2) + 0.5) for r, c in cells]
    for (r, c), (down, right) in itertools.product(cells, [(0, 1), (1, 0)]):
        if r + down < side and c + right < side:
            scope = [f"x{r}_{c}", f"x{r + down}_{c + right}"]
            tables.append((scope, np.exp(strength * rng.normal() * np.array([1, -1, -1, 1]))))
    return pgm.markov_network({f"x{r}_{c}": 2 for r, c in cells}, tables)


def by_hand(step, reduce):
    """A step's result, worked out from its inputs alone."""
    variables = {v.name: v.states for f in (*step.inputs, step.result) for v in f.variables}
    local = pgm.factor_graph(variables, [(factor.scope, factor.values) for factor in step.inputs])
    return marginal(local, brute_force(local), step.result.scope, reduce)


def possible(seed, kind=None, most=7):
    model = random_model(seed, kind, most=most)
    evidence = random_evidence(seed, model)
    assume(brute_force(model, evidence).any())
    return model, evidence


def random_chain_graph(seed):
    """A chain graph, and the names in each of its components."""
    rng = np.random.default_rng(seed)
    names = [f"v{i}" for i in range(rng.integers(2, 8))]
    cuts = np.flatnonzero(rng.random(len(names) - 1) < 0.5) + 1
    groups = [group.tolist() for group in np.split(np.array(names), cuts)]
    tables, potentials = [], []
    for group in groups:
        for position, name in enumerate(group):
            parents = [other for other in names[: names.index(group[0])] if rng.random() < 0.3]
            tables.append(([*parents, name], rng.dirichlet([1, 1], [2] * len(parents))))
            if position:
                potentials.append(([group[rng.integers(position)], name], rng.random(4) + 0.1))
    return pgm.chain_graph(dict.fromkeys(names, 2), tables, potentials), groups
