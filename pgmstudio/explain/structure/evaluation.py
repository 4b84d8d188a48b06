"""How a graph differs from another, and how well it predicts held-out rows."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.numbers import ProbabilityFormat, significant
from pgmstudio.explain.phrases import edge_count
from pgmstudio.explain.structure.story import Picture
from pgmstudio.explain.structure.words import amount, caveats
from pgmstudio.explain.text import Tone, clauses, listed, symbol
from pgmstudio.graphs.diagrams import Edge
from pgmstudio.graphs.patterns import Pair
from pgmstudio.i18n import N_, _
from pgmstudio.learning.structure.evaluation import Comparison, Performance, Trial
from pgmstudio.model.document import Document


class _Fault(NamedTuple):
    sign: str
    tone: Tone
    name: str


_FAULTS = {
    "missing": _Fault("−", Tone.FAULT, N_("missing")),
    "extra": _Fault("+", Tone.SECOND, N_("extra")),
    "reversed": _Fault("⇄", Tone.THIRD, N_("reversed")),
    "unsettled": _Fault("?", Tone.RESULT, N_("unsettled")),
}


class GraphComparison:
    """Edges are pairs of names, parent first where the class gives them a direction.

    Those that are `unsettled` have a direction in only one of the two classes.
    """

    def __init__(self, comparison: Comparison) -> None:
        self._variables, self._left_out = comparison.variables, comparison.left_out
        self._found, self._true = comparison.found.edges, comparison.true.edges
        found = comparison.differences
        self._faults = [(pair, kind) for kind in _FAULTS for pair in getattr(found, kind)]
        self.distance = found.distance
        self.right, self.missing, self.extra, self.reversed, self.unsettled = (
            [self._names(pair) for pair in pairs] for pairs in found
        )

    def _names(self, pair: Pair) -> tuple[str, str]:
        a, b = self._found.get(pair) or self._true.get(pair) or pair
        return self._variables[a].name, self._variables[b].name

    def summary(self) -> str:
        if not self._faults:
            return _("Equivalent: {edges}, all right.").format(edges=edge_count(len(self.right)))
        counts = [f"{len(getattr(self, kind)):,} {_(f.name)}" for kind, f in _FAULTS.items()]
        return _("{right:,} right, {counts}. The distance is {distance:,}.").format(
            right=len(self.right),
            counts=clauses(counts if self.unsettled else counts[:-1]),
            distance=self.distance,
        )

    def _notes(self) -> list[str]:
        notes = []
        if self.unsettled:
            notes.append(_("An unsettled edge has a direction in only one class."))
        if self._left_out:
            message = _("Left out, as only one of the networks has them: {names}.")
            notes.append(message.format(names=listed(self._left_out)))
        return notes

    def picture(self) -> Picture:
        """Variables go by id."""
        ids, arrows = [v.id for v in self._variables], self._true | self._found
        edges = {
            pair: Edge(ids[a], ids[b], arrow is not None)
            for pair, arrow in arrows.items()
            for a, b in [arrow or pair]
        }
        for pair, kind in self._faults:
            edges[pair] = edges[pair]._replace(dashed=kind == "missing", label=_FAULTS[kind].sign)
        legend = [
            ("dashes" if kind == "missing" else "line", fault.tone, f"{fault.sign} {_(fault.name)}")
            for kind, fault in _FAULTS.items()
            if getattr(self, kind)
        ]
        lit = {edges[pair][:2]: _FAULTS[kind].tone for pair, kind in self._faults}
        return Picture(list(edges.values()), lit, legend=legend)

    def _line(self, pair: Pair, kind: str) -> list[str]:
        def way(edges: dict[Pair, Pair | None]) -> str:
            return {pair: "→", pair[::-1]: "←", None: "—"}[edges[pair]] if pair in edges else ""

        ends = ", ".join(symbol(self._variables[end]) for end in pair)
        return [ends, _(_FAULTS[kind].name), way(self._found), way(self._true)]

    def sections(self) -> list[Section]:
        lines = [self._line(*fault) for fault in self._faults]
        listing = (
            Listing.of([_("Pair"), _("Fault"), _("here"), _("there")], lines) if lines else None
        )
        heading = _("Edges, up to equivalence")
        return [Section(heading, " ".join([self.summary(), *self._notes()]), listing)]

    def __str__(self) -> str:
        lines = [self.summary()]
        for pair, kind in self._faults:
            (a, b), directed = self._names(pair), self._found.get(pair) or self._true.get(pair)
            lines.append(f"  {_(_FAULTS[kind].name)}: {a} {'->' if directed else '--'} {b}")
        return "\n".join([*lines, *self._notes()])

    __repr__ = __str__


@dataclass(frozen=True, repr=False)
class HeldOut:
    """A trial in words. A `drawn` graph had only its tables learnt from the training rows."""

    trial: Trial
    drawn: bool

    @property
    def model(self) -> Document:
        return self.trial.model

    @property
    def log_likelihood(self) -> float:
        """The mean over the held-out rows."""
        return self.trial.ours.held_out

    @property
    def accuracy(self) -> float | None:
        return self.trial.ours.accuracy

    def _table(self, digits: int) -> tuple[list[str], list[list[str]]]:
        trial = self.trial
        rows: dict[str, Performance | None] = {
            _("This graph"): trial.ours,
            _("No edges"): trial.edgeless,
            _("The other graph"): trial.reference,
            _("True network"): trial.generating,
        }
        lines = [
            [name, _logarithm(each.training, digits), _logarithm(each.held_out, digits)]
            + ([] if each.accuracy is None else [ProbabilityFormat()(each.accuracy)])
            for name, each in rows.items()
            if each
        ]
        return ["", _("training"), _("held out"), *[_("accuracy")] * bool(trial.target)], lines

    def _opening(self) -> str:
        if self.drawn:
            message = _("Tables from {training:,} rows, tested on the other {held:,}.")
        else:
            message = _("Graph and tables from {training:,} rows, tested on the other {held:,}.")
        return message.format(training=len(self.trial.problem.data), held=self.trial.held)

    def _notes(self) -> list[str]:
        trial, notes = self.trial, [_("The numbers are ln P(row), on average; higher is better.")]
        if not math.isnan(error := trial.ours.standard_error):
            message = _("This graph's held-out figure has a standard error of {error}.")
            notes.append(message.format(error=significant(error, 2)))
        if trial.ours.held_out == -math.inf:
            notes.append(_("Some held-out row has probability 0; a pseudo-count would prevent it."))
        if trial.target:
            message = _(
                "Accuracy is how often the likeliest {name}, given the rest, is right in {rows:,} "
                "rows."
            )
            notes.append(message.format(name=trial.target.name, rows=trial.asked))
        if trial.generating:
            notes.append(_("The true network keeps the tables that the data were sampled from."))
        if self.drawn:
            notes.append(
                _(
                    "If these edges were learned from the same data, they have seen the held-out "
                    "rows: evaluate their method instead."
                )
            )
        if trial.problem.gaps:
            notes += caveats(trial.problem, trial.model.model)[:1]
        return notes

    def sections(self, digits: int) -> list[Section]:
        listing = Listing.of(*self._table(digits), [0])
        return [
            Section(_("Held-out rows"), self._opening(), listing),
            Section(text=" ".join(self._notes())),
        ]

    def __str__(self) -> str:
        headings, lines = self._table(4)
        table = [
            f"{name:<16}" + "".join(f"{c:>11}" for c in rest) for name, *rest in [headings, *lines]
        ]
        return "\n".join([self._opening(), *table, *self._notes()]).replace("−", "-")

    __repr__ = __str__


def _logarithm(value: float, digits: int) -> str:
    return amount(value, digits) if math.isfinite(value) else "−∞"
