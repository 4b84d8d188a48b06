"""pgmstudio and its peers asked the same questions: a first answer, then one for each update."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from timing import timed

import pgmstudio as pgm

Evidence = dict[str, int]
PYAGRUM_ENGINES = ("LazyPropagation", "ShaferShenoyInference")
CIRCUIT = "compiled-knowledge"

# Deterministic rows, so that the kernels for tables with zeros are loaded too.
WARM_UP_NETWORK = """network warm {
}
variable a { type discrete [ 2 ] { no, yes }; }
variable b { type discrete [ 2 ] { no, yes }; }
variable c { type discrete [ 2 ] { no, yes }; }
probability ( a ) { table 0.5, 0.5; }
probability ( b | a ) { (no) 1.0, 0.0; (yes) 0.0, 1.0; }
probability ( c | b ) { (no) 1.0, 0.0; (yes) 0.5, 0.5; }
"""
WARM_UP_EVIDENCE = [{"a": 0}, {"c": 0}, {"c": 1}]


class Answer(NamedTuple):
    seconds: float
    marginals: dict[str, NDArray[np.float64]]


def pgmstudio_answers(file: Path, updates: Sequence[Evidence]) -> Iterator[Answer]:
    def update(evidence: Evidence) -> dict[str, Any]:
        beliefs = pgm.marginals(model, evidence)
        return {name: beliefs[name] for name in names}

    loading, model = timed(pgm.load, file)
    names = list(model.variables)
    seconds, marginals = timed(update, {})
    yield Answer(loading + seconds, marginals)
    for evidence in updates:
        yield Answer(*timed(update, evidence))


def pyagrum_answers(engine_name: str, file: Path, updates: Sequence[Evidence]) -> Iterator[Answer]:
    import pyagrum

    def load() -> tuple[Any, Any]:
        network = pyagrum.loadBN(str(file))
        return network, getattr(pyagrum, engine_name)(network)

    def update(evidence: Evidence) -> dict[str, Any]:
        engine.setEvidence(evidence)
        engine.makeInference()
        return {name: engine.posterior(node) for name, node in nodes.items()}

    def answer(evidence: Evidence, earlier: float = 0) -> Answer:
        seconds, tensors = timed(update, evidence)
        # Converting to arrays serves only the comparison, so pyAgrum is not charged for it.
        return Answer(earlier + seconds, {n: np.array(t.tolist()) for n, t in tensors.items()})

    loading, (network, engine) = timed(load)
    nodes = {name: network.idFromName(name) for name in network.names()}
    yield answer({}, loading)
    yield from map(answer, updates)


def circuit_answers(file: Path, updates: Sequence[Evidence]) -> Iterator[Answer]:
    """It reads no BIF, so its first answer starts from our tables."""
    from ck.pgm import PGM
    from ck.pgm_circuit.marginals_program import MarginalsProgram
    from ck.pgm_compiler import DEFAULT_PGM_COMPILER, NamedPGMCompiler

    model, network = pgm.load(file), PGM()
    variables = {name: network.new_rv(name, len(v.states)) for name, v in model.variables.items()}
    for factor in model.factors:
        table = network.new_factor(*map(variables.get, factor.scope)).set_dense()
        table.set_iter(factor.values.ravel().tolist())

    def update(evidence: Evidence) -> dict[str, Any]:
        condition = [variables[name][state] for name, state in evidence.items()]
        found = program.marginal_for_rvs(network.rvs, condition)
        return dict(zip(variables, found, strict=True))

    def answer(evidence: Evidence, earlier: float = 0) -> Answer:
        seconds, views = timed(update, evidence)
        return Answer(earlier + seconds, {name: view.copy() for name, view in views.items()})

    compiling, program = timed(lambda: MarginalsProgram(DEFAULT_PGM_COMPILER(network)))
    if not program.wmc():  # In 4.2.7, the default compiler gives alarm a total weight of 0.
        program = MarginalsProgram(NamedPGMCompiler.FE_MIN_FILL(network))
    yield answer({}, compiling)
    yield from map(answer, updates)


def answers(
    engine: str, warm_up: Path, file: Path, updates: Sequence[Evidence]
) -> Iterator[Answer]:
    """Imports and kernel loading happen first, on a network that shares no plan with `file`."""

    def ask(file: Path, updates: Sequence[Evidence]) -> Iterator[Answer]:
        if engine in PYAGRUM_ENGINES:
            return pyagrum_answers(engine, file, updates)
        return (circuit_answers if engine == CIRCUIT else pgmstudio_answers)(file, updates)

    list(ask(warm_up, WARM_UP_EVIDENCE))
    # All are timed before any is sent: waking the other process would empty the caches between.
    return iter(list(ask(file, updates)))
