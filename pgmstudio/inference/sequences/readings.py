"""One of the usual questions about a sequence, answered for every slice."""

from collections.abc import Mapping
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from pgmstudio.inference.sequences.answers import BestPath, SequenceAnswers
from pgmstudio.model.document import Document
from pgmstudio.model.ids import copy_number
from pgmstudio.model.slice_edits import slices_of, with_length
from pgmstudio.model.table import Floats
from pgmstudio.model.tracks import GAP, Track
from pgmstudio.model.watch import Watch


class Asked(Enum):
    FILTER = auto()
    SMOOTH = auto()
    PREDICT = auto()
    VITERBI = auto()


class Reading(NamedTuple):
    """`beliefs` are by variable, a row a slice. The evidence ends after `seen` slices.

    A prediction goes `ahead` of that, past the sequence's end if need be. Beside a best `path`,
    the beliefs are the smoothed ones. `right` counts the slices whose true state is the answer's.
    """

    source: Document
    asked: Asked
    beliefs: Mapping[int, Floats]
    log_likelihood: float
    path: BestPath | None
    seen: int
    ahead: int
    findings: int
    right: Mapping[int, tuple[int, int]]


def _within_length(source: Document) -> Document:
    """Without the evidence that a shorter length has set aside."""
    slices = slices_of(source)
    observed = {id: Track(track.states[: slices.length]) for id, track in slices.observed.items()}
    findings = {id: f for id, f in source.findings.items() if copy_number(id) < slices.length}
    return replace(source, findings=findings, slices=replace(slices, observed=observed))


def reading(source: Document, asked: Asked, ahead: int, watch: Watch) -> Reading:
    source = _within_length(source)
    slices, answers = slices_of(source), SequenceAnswers(source, watch)
    log_likelihood, tracks = answers.log_likelihood, slices.observed.values()
    timed = (copy_number(id) + 1 for id in source.findings if id not in slices.outside)
    seen = max([0, *map(len, tracks), *timed])
    if asked is Asked.PREDICT and seen + ahead > slices.length:
        answers = SequenceAnswers(with_length(source, seen + ahead), watch)
    beliefs = answers.filtered if asked in (Asked.FILTER, Asked.PREDICT) else answers.smoothed
    path = answers.best if asked is Asked.VITERBI else None
    right = {}
    for id, truth in slices.truth.items():
        guessed = path.states[id] if path else beliefs[id].argmax(axis=1)
        true = truth.padded(len(guessed))
        right[id] = int(((guessed == true) & (true != GAP)).sum()), int((true != GAP).sum())
    findings = len(source.findings) + sum(np.count_nonzero(t.states != GAP) for t in tracks)
    return Reading(source, asked, beliefs, log_likelihood, path, seen, ahead, int(findings), right)
