"""Markov chains as scripts use them. A chain is held in a document, so that it saves and opens."""

from collections.abc import Sequence
from dataclasses import replace

from numpy.typing import ArrayLike

from pgmstudio.api.asking import Names, Observations, ids_of, question
from pgmstudio.i18n import _
from pgmstudio.inference.markov import running, samplers
from pgmstudio.inference.markov.long_run import LongRun
from pgmstudio.inference.markov.long_run import long_run as analysed
from pgmstudio.model.chain import Chain, chain_of
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.table import Floats, Table
from pgmstudio.model.watch import UNWATCHED, Watch

Start = str | ArrayLike | None


def _starting(chain: Chain, start: Start) -> Chain:
    if isinstance(start, str):
        if start not in chain.states:
            raise ModelError(_("The chain has no state “{state}”.").format(state=start))
        start = [state == start for state in chain.states]
    return chain if start is None else replace(chain, start=Table(start))


def _chain(document: Document, start: Start = None) -> Chain:
    if document.chain is None:
        raise ModelError(_("This model holds no Markov chain."))
    return _starting(document.chain, start)


def markov_chain(
    matrix: ArrayLike, states: Sequence[str] | None = None, *, start: Start = None
) -> Document:
    """Row i of the matrix leaves state i. `start` is a state's name or a distribution."""
    chain = _starting(chain_of(matrix, states), start)
    chain.require_finished()
    return Document.of_chain(chain)


def evolve(chain: Document, steps: int, *, start: Start = None, watch: Watch = UNWATCHED) -> Floats:
    """The distribution at each time from 0 to `steps`, one a row."""
    return running.distributions(_chain(chain, start), steps, watch)


def walk(
    chain: Document,
    steps: int,
    *,
    start: Start = None,
    seed: int | None = None,
    watch: Watch = UNWATCHED,
) -> list[str]:
    """One walker's state at each time from 0 to `steps`."""
    walked = _chain(chain, start)
    return [walked.states[state] for state in running.walk(walked, steps, seed, watch).path]


def long_run(chain: Document, *, start: Start = None, watch: Watch = UNWATCHED) -> LongRun:
    """The stationary distribution, whether it is unique and reached, and detailed balance."""
    return analysed(_chain(chain, start), watch)


def metropolis_chain(proposal: Document, target: ArrayLike | None = None) -> Document:
    """The Metropolis-Hastings chain for these weights, or for those saved with the proposal."""
    chain = _chain(proposal)
    chain = chain if target is None else replace(chain, target=Table(target))
    return Document.of_chain(samplers.metropolis(chain).chain)


def gibbs_chain(
    model: Document,
    evidence: Observations = None,
    *,
    variables: Names | None = None,
    scan: str = "in-order",
    watch: Watch = UNWATCHED,
) -> Document:
    """The chain that redraws `variables`, or all: "in-order", or one of them at "random"."""
    plain, findings = question(model, evidence)
    updated = None if variables is None else ids_of(plain, variables)
    return Document.of_chain(samplers.gibbs(plain, findings, updated, scan, watch))
