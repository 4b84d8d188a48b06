"""What a sampler is asked to do. Variables and states are given by name."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from numbers import Real
from typing import NamedTuple

from numpy.typing import ArrayLike

from pgmstudio.i18n import _
from pgmstudio.inference.options import require_known, require_seed, require_whole
from pgmstudio.model.errors import ModelError

MAX_SAMPLES = 10**12
MAX_CHAINS = 64


class Method(StrEnum):
    FORWARD = "forward"
    REJECTION = "rejection"
    WEIGHTING = "likelihood-weighting"
    GIBBS = "gibbs"
    METROPOLIS = "metropolis"

    @property
    def is_chain(self) -> bool:
        """Whether it runs Markov chains. The others need a Bayesian network."""
        return self in (Method.GIBBS, Method.METROPOLIS)


class Scan(StrEnum):
    IN_ORDER = "in-order"
    RANDOM = "random"


class Blocking(StrEnum):
    AUTO = "auto"
    """Variables that zeros, or nearly deterministic tables, tie together move together."""
    SINGLE = "single"
    """One variable at a time, even if that traps the chain."""


class Proposal(StrEnum):
    UNIFORM = "uniform"
    """Any state, the current one included."""
    FLIP = "flip"
    """Any other state. The scan is always random, since flips in order can cycle for ever."""
    NEIGHBOUR = "neighbour"
    """The state before or the state after; past either end, the current one."""
    PRIOR = "prior"
    """A draw from the variable's own table, given its parents."""


class Quantity(NamedTuple):
    """A value for each configuration of some variables, the last changing fastest."""

    variables: Sequence[str]
    values: ArrayLike


def _is_list(value: object) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str)


@dataclass(frozen=True)
class SamplingOptions:
    samples: int = 10_000
    """Samples that count, rounded up to the same number for each chain."""
    seed: int | None = None
    """None takes a fresh one, which the run reports."""
    chains: int = 4
    burn_in: int = 200
    """Sweeps that each chain discards first."""
    thin: int = 1
    scan: Scan = Scan.IN_ORDER
    blocks: Blocking | Sequence[Sequence[str]] = Blocking.AUTO
    proposal: Proposal = Proposal.UNIFORM
    order: Sequence[str] = ()
    """These variables first; in a forward pass, each still waits for its parents."""
    start: Mapping[str, str | int] = field(default_factory=dict)
    """Where the first chain starts. Other variables, and other chains, start at random."""
    randoms: Sequence[float] = ()
    """The first chain uses these before any from the seed."""
    budget: int | None = None
    """The most tries of rejection sampling: by default 100 a sample, and at least a million."""
    expectation: Quantity | None = None

    def __post_init__(self) -> None:
        require_whole("samples", self.samples, 1, MAX_SAMPLES)
        require_whole("chains", self.chains, 1, MAX_CHAINS)
        require_whole("burn_in", self.burn_in, 0, MAX_SAMPLES)
        require_whole("thin", self.thin, 1, 10**6)
        require_seed(self.seed)
        if self.budget is not None:
            require_whole("budget", self.budget, 1, 100 * MAX_SAMPLES)
        require_known(self.scan, list(Scan))
        require_known(self.proposal, list(Proposal))
        if isinstance(self.blocks, str):
            require_known(self.blocks, list(Blocking))
        elif not _is_list(self.blocks) or not all(map(_is_list, self.blocks)):
            raise ModelError(_("Blocks are “auto”, “single” or a list of lists of names."))
        if not isinstance(self.start, Mapping):
            raise ModelError(_("A start gives states by name, as evidence does."))
        if not _is_list(self.randoms):
            raise ModelError(_("The random numbers are given as a list."))
        for place, number in enumerate(self.randoms, 1):
            if not (isinstance(number, Real) and 0 <= float(number) < 1):
                message = _("Random number {place} is {value}; each is at least 0 and below 1.")
                raise ModelError(message.format(place=place, value=number))

    @property
    def most_tries(self) -> int:
        return self.budget or max(10**6, 100 * self.samples)
