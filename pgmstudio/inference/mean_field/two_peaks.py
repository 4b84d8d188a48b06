"""One Gaussian fitted to a density with two peaks, by either direction of KL."""

import math
from typing import NamedTuple

import numpy as np

from pgmstudio.model.table import Floats

# Averages over a Gaussian are sums on this grid, in standard deviations from its mean.
_Z = np.linspace(-9, 9, 1201)
_SHARES = np.exp(-(_Z**2) / 2) / np.exp(-(_Z**2) / 2).sum()
_MOST_STEPS = 2000
_RATE = 0.2
_LONGEST_STEP = 0.15
_SETTLED = 1e-7


class Gaussian(NamedTuple):
    mean: float
    deviation: float

    def log_density(self, x: Floats) -> Floats:
        z = (x - self.mean) / self.deviation
        return -(z**2) / 2 - math.log(self.deviation * math.sqrt(2 * math.pi))

    @property
    def points(self) -> Floats:
        return self.mean + self.deviation * _Z


class TwoPeaks(NamedTuple):
    """Two Gaussians of the same `deviation`, `apart` from each other; `left` is one's share."""

    apart: float = 5.0
    left: float = 0.6
    deviation: float = 0.7

    @property
    def peaks(self) -> list[tuple[float, Gaussian]]:
        return [
            (share, Gaussian(side * self.apart / 2, self.deviation))
            for share, side in ((self.left, -1), (1 - self.left, 1))
        ]

    def log_density(self, x: Floats) -> Floats:
        left, right = (math.log(share) + peak.log_density(x) for share, peak in self.peaks)
        return np.asarray(np.logaddexp(left, right))

    @property
    def moments(self) -> Gaussian:
        """The Gaussian with the same mean and variance, which has the least KL(p ‖ q)."""
        spread = self.left * (1 - self.left) * self.apart**2
        return Gaussian((0.5 - self.left) * self.apart, math.sqrt(self.deviation**2 + spread))


def _mean_log_ratio(under: Gaussian, a: Gaussian | TwoPeaks, b: Gaussian | TwoPeaks) -> float:
    return float(_SHARES @ (a.log_density(under.points) - b.log_density(under.points)))


def kl_q_p(q: Gaussian, p: TwoPeaks) -> float:
    """KL(q ‖ p), which mean field minimises."""
    return max(_mean_log_ratio(q, q, p), 0.0)


def kl_p_q(q: Gaussian, p: TwoPeaks) -> float:
    return max(sum(share * _mean_log_ratio(peak, p, q) for share, peak in p.peaks), 0.0)


def descend_q_p(q: Gaussian, p: TwoPeaks) -> list[Gaussian]:
    """The way down from `q` to a minimum of KL(q ‖ p), in steps too short to leave its valley."""
    path = [q]
    for _step in range(_MOST_STEPS):
        # The slopes by the mean, in deviations, and by the deviation's logarithm.
        excess = _SHARES * (q.log_density(q.points) - p.log_density(q.points))
        step = -_RATE * np.array([excess @ _Z, excess @ (_Z**2 - 1) / 2])
        length = math.hypot(*step)
        if length < _SETTLED:
            break
        along, wider = (step * min(1, _LONGEST_STEP / length)).tolist()
        q = Gaussian(q.mean + q.deviation * along, q.deviation * math.exp(wider))
        path.append(q)
    return path


def descend_p_q(q: Gaussian, p: TwoPeaks) -> list[Gaussian]:
    """A way down to the one minimum of KL(p ‖ q): blend the moments of `q` and `p`."""
    best = p.moments

    def blend(kept: float) -> Gaussian:
        variance = kept * q.deviation**2 + (1 - kept) * best.deviation**2
        variance += kept * (1 - kept) * (q.mean - best.mean) ** 2
        return Gaussian(kept * q.mean + (1 - kept) * best.mean, math.sqrt(variance))

    return [*(blend((1 - _RATE) ** step) for step in range(40)), best]
