"""Random Gaussian models, and their answers by dense algebra, apart from the engine."""

from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np

import pgmstudio as pgm

_TINY = Decimal("1e-40")


def _inverse(matrix):
    n = len(matrix)
    both = np.hstack([matrix, np.eye(n, dtype=int).astype(object)])
    for k in range(n):
        both[k] = both[k] / Decimal(both[k, k])
        for i in range(n):
            if i != k and both[i, k]:
                both[i] = both[i] - both[i, k] * both[k]
    return both[:, n:]


def tenths(rng, *shape):
    """Decimals that floats can only round."""
    return rng.integers(-12, 13, shape).astype(object) * Decimal("0.1")


def low_rank(rng, rows, columns):
    rank = rng.integers(1, min(rows, columns) + 1)
    return tenths(rng, rows, rank) @ tenths(rng, rank, columns)


class RandomGraph:
    """Exact, singular and missing parts in any mixture, all consistent with one hidden point."""

    def __init__(self, seed, loops):
        self.rng = rng = np.random.default_rng(seed)
        self.truth, self.nodes, self.relations = {}, [], []
        self._new(tenths(rng, rng.integers(1, 4)))
        for _ in range(rng.integers(2, 6)):
            self._grow(loops)
        self.evidence = {}
        for name, value in self.truth.items():
            one, luck = np.eye(len(value), dtype=int), rng.random()
            root = tenths(rng, len(value), rng.integers(0, len(value) + 1))
            seen, spread = value + root @ tenths(rng, root.shape[1]), root @ root.T
            if luck < 0.08:
                self.evidence[name] = value.astype(float)
                self.relations.append(({name: one}, value, 0 * one))
            elif luck < 0.55:
                make = pgm.normal if luck < 0.35 else pgm.observed
                self.nodes.append((name, make(seen.astype(float), spread.astype(float))))
                self.relations.append(({name: one}, seen, spread))
        self.model = pgm.gaussian_graph({k: len(v) for k, v in self.truth.items()}, self.nodes)

    def _new(self, value):
        name = f"x{len(self.truth)}"
        self.truth[name] = value
        return name

    def _grow(self, loops):
        rng, truth = self.rng, self.truth
        a = str(rng.choice(list(truth)))
        n = len(truth[a])
        if rng.random() < 0.5:
            matrix = low_rank(rng, rng.integers(1, 4), n)
            out = self._new(matrix @ truth[a])
            self.nodes.append(([a, out], pgm.gain(matrix.astype(float))))
            terms = {a: matrix}
        else:
            alike = [name for name in truth if name != a and len(truth[name]) == n]
            b = str(rng.choice(alike)) if loops and alike else self._new(tenths(rng, n))
            out = self._new(truth[a] + truth[b])
            self.nodes.append(([a, b, out], "addition"))
            terms = dict.fromkeys([a, b], np.eye(n, dtype=int))
        one = np.eye(len(truth[out]), dtype=int)
        self.relations.append(({**terms, out: -one}, 0 * truth[out], 0 * one))

    def solve(self):
        """Means and covariance to 200 digits, with variance 1e-40 for exact and 1e40 for flat."""
        with localcontext(prec=200):
            return self._solve()

    def _solve(self):
        stops = np.cumsum([len(value) for value in self.truth.values()])
        places = {
            k: slice(s - len(v), s) for (k, v), s in zip(self.truth.items(), stops, strict=True)
        }
        precision = np.eye(stops[-1], dtype=int).astype(object) * _TINY
        pull = np.zeros(stops[-1], object)
        for terms, mean, covariance in self.relations:
            matrix = np.zeros((len(mean), stops[-1]), object)
            for name, term in terms.items():
                matrix[:, places[name]] = term
            weighted = matrix.T @ _inverse(covariance + np.eye(len(mean), dtype=int) * _TINY)
            precision, pull = precision + weighted @ matrix, pull + weighted @ mean
        covariance = _inverse(precision)
        return places, (covariance @ pull).astype(float), covariance.astype(float)


def conditioned(mean, covariance, seen, values):
    """The moments given some components, and ln of their density."""
    spread, miss = covariance[np.ix_(seen, seen)], values - mean[seen]
    gain = np.linalg.solve(spread, covariance[seen]).T
    log = -(np.linalg.slogdet(2 * np.pi * spread)[1] + miss @ np.linalg.solve(spread, miss)) / 2
    return mean + gain @ miss, covariance - gain @ covariance[seen], log


def random_network(seed, count=6, most_parents=3):
    """A network, each variable's place, and the joint mean and covariance."""
    rng = np.random.default_rng(seed)
    sizes = {f"v{i}": int(rng.integers(1, 4)) for i in range(count)}
    stops = np.cumsum(list(sizes.values()))
    places = {
        name: np.arange(stop - sizes[name], stop) for name, stop in zip(sizes, stops, strict=True)
    }
    slopes, noise = np.zeros((2, stops[-1], stops[-1]))
    offsets, nodes = rng.normal(size=stops[-1]), []
    for i, (name, own) in enumerate(places.items()):
        parents = [f"v{p}" for p in rng.permutation(i)[: rng.integers(1, most_parents + 1)]]
        weights = [rng.normal(size=(len(own), sizes[p])) / 2 for p in parents]
        for parent, weight in zip(parents, weights, strict=True):
            slopes[np.ix_(own, places[parent])] = weight
        root = rng.normal(size=(len(own), len(own) + 2))
        noise[np.ix_(own, own)] = root @ root.T
        nodes.append(([*parents, name], pgm.normal(offsets[own], root @ root.T, weights)))
    reach = np.linalg.inv(np.eye(stops[-1]) - slopes)
    return pgm.gaussian_network(sizes, nodes), places, reach @ offsets, reach @ noise @ reach.T


def series_posterior(space, y, u=None):
    """A state-space model's means, covariances and log-likelihood, from the joint of everything."""
    (length, m), n = y.shape, space.states
    mean, loading, pushes = space.mean, np.eye(n, n * (length + 1)), np.zeros((length, n))
    pushes = pushes if u is None else u @ space.B.T
    means, loadings = [], []
    for t in range(length):
        mean = space.F @ mean + pushes[t]
        loading = space.F @ loading + np.eye(n, n * (length + 1), n * (t + 1))
        means.append(mean)
        loadings.append(loading)
    noise = np.kron(np.eye(length + 1), space.Q)
    noise[:n, :n] = space.covariance
    seeing = np.zeros((length, m, length, n))
    seeing[np.arange(length), :, np.arange(length)] = space.H
    both = np.vstack([np.eye(length * n), seeing.reshape(length * m, -1)])
    loading = both @ np.vstack(loadings)
    covariance = loading @ noise @ loading.T
    covariance[length * n :, length * n :] += np.kron(np.eye(length), space.R)
    seen = np.flatnonzero(~np.isnan(y))
    mean, covariance, log = conditioned(
        both @ np.concatenate(means), covariance, length * n + seen, y.ravel()[seen]
    )
    blocks = [covariance[t * n : t * n + n, t * n : t * n + n] for t in range(length)]
    return mean[: length * n].reshape(length, n), np.array(blocks), log


def _fractions(array):
    return np.vectorize(lambda number: Fraction(str(number)), otypes=[object])(array)


def _without(columns, row):
    """A basis of the mixtures of these columns that the row does not see."""
    seen = row @ columns
    if not seen.any():
        return columns
    pivot = np.flatnonzero(seen)[0]
    return np.delete(columns - np.outer(columns[:, pivot], seen / seen[pivot]), pivot, axis=1)


def flat_components(F, H, y):
    """In fractions: which components a flat prior leaves flat, when filtered and when smoothed."""
    F, H = _fractions(F), _fractions(np.broadcast_to(H, (*y.shape, len(F))))
    n, filtered = len(F), []
    both = _fractions(np.vstack([np.eye(n, dtype=int)] * 2))  # Now, and at the start.
    for rows, values in zip(H, y, strict=True):
        both[:n] = F @ both[:n]
        for row in rows[~np.isnan(values)]:
            both = _without(both, np.append(row, [0] * n))
        filtered.append((both[:n] != 0).any(axis=1))
    state, smoothed = both[n:], []
    for _values in y:
        state = F @ state
        smoothed.append((state != 0).any(axis=1))
    return np.array(filtered), np.array(smoothed)


def partly_unseen(seed):
    """F and H in decimals, such that the outputs never see some mixtures of the states."""
    rng = np.random.default_rng(seed)
    n, m = rng.integers(2, 6), rng.integers(1, 3)
    watched, F, H = rng.integers(1, n), tenths(rng, n, n) / 2, tenths(rng, m, n)
    F[:watched, watched:], H[:, watched:] = 0, 0
    for _ in range(2 * n):
        (i, j), share = rng.permutation(n)[:2], int(rng.choice([-1, 1]))
        F[i] += share * F[j]
        F[:, j] -= share * F[:, i]
        H[:, j] -= share * H[:, i]
    return F, H
