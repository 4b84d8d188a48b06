"""Narrating forward-backward and Viterbi, with the messages under their usual names."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Section
from pgmstudio.explain.names import Names
from pgmstudio.explain.narrator import Narrator, arithmetic_name
from pgmstudio.explain.numbers import from_log, significant
from pgmstudio.explain.sequences.ledger import Ledger
from pgmstudio.explain.sequences.names import TimedNames
from pgmstudio.explain.text import Formula, Span, Tone, cut_short, lowered
from pgmstudio.explain.worksheet import Notation, Worksheet
from pgmstudio.i18n import _
from pgmstudio.inference import enumeration
from pgmstudio.inference.traces.slices import SliceTrace
from pgmstudio.inference.traces.steps import Action, Origin, Phase, Stage, Term, TraceStep
from pgmstudio.model.factor import Factor
from pgmstudio.model.variable import Variable

_MOST_LISTED_ENTRIES = 8


class SliceNarrator(Narrator[SliceTrace]):
    def __init__(self, trace: SliceTrace) -> None:
        super().__init__(trace)
        self.ledger = Ledger(trace)

    @property
    def is_cut_short(self) -> bool:
        return self.trace.length < self.trace.slices.length

    def method(self) -> str:
        arithmetic = self.trace.arithmetic
        text = (
            _("{algorithm} ({arithmetic}) on the first {count:,} slices only")
            if self.is_cut_short
            else _("{algorithm} ({arithmetic}): exact")
        )
        return text.format(
            algorithm=_("Viterbi") if arithmetic.maximises else _("Forward-backward"),
            arithmetic=arithmetic_name(arithmetic).lower(),
            count=self.trace.length,
        )

    def opening(self) -> Explanation:
        if self.trace.arithmetic.maximises:
            title, sentence = (
                _("Viterbi"),
                _(
                    "This is belief propagation along the slices, with a maximum for each sum. The "
                    "forward messages are called δ. Each state keeps the best way into it, its "
                    "survivor, and the traceback follows survivors from the end."
                ),
            )
        else:
            title, sentence = (
                _("Forward-backward"),
                _(
                    "This is belief propagation along the slices. The forward messages are called "
                    "α and the backward ones β. Their product, normalised, is the smoothed "
                    "probability γ."
                ),
            )
        if self.is_cut_short:
            note = _("The run covers the first {count:,} slices, as if the sequence ended there.")
            sentence += " " + note.format(count=self.trace.length)
        return Explanation(title, sentence)

    def phase_name(self, phase: Phase) -> str:
        names = {
            Stage.COLLECT: _("forward, {letter}").format(letter=self.letter(0)),
            Stage.DISTRIBUTE: _("backward, β"),
            Stage.ANSWER: _("smooth, γ"),
        }
        return names.get(phase.stage) or super().phase_name(phase)

    def names(self, variables: Iterable[Variable], notation: Notation) -> Names:
        return TimedNames(self.trace.source, notation.abbreviate)

    def letter(self, index: int) -> str:
        return "δ" if self.trace.arithmetic.maximises else "αβγ"[index // self.trace.length]

    def result_symbol(self, index: int | None) -> str:
        assert index is not None
        return self.letter(index) + lowered(self.trace.time_of(index) + 1)

    def label(self, term: Term, names: Names) -> str:
        if term.origin is Origin.MESSAGE:
            return self.result_symbol(term.step)
        return super().label(term, names)

    def result_formula(self, index: int, sheet: Worksheet) -> Formula:
        scope = sheet.names.all(sheet.step.outcome.variables)
        return [Span(f"{self.result_symbol(index)}({scope})", Tone.RESULT)]

    def shown_step(self, index: int, notation: Notation) -> TraceStep:
        """Where rows are dropped, an observation picks its column of a table, as in books."""
        step = self.trace[index]
        if not (notation.drop_observed or step.action is Action.DECIDE):
            return step
        fixed = {id: s for id, s in self.observed.items() if id not in step.outcome.ids}

        def reduced(term: Term) -> Term:
            factor = term.factor
            gone = tuple(id for id in factor.ids if id in fixed)
            if term.origin is not Origin.TABLE or not gone:
                return term
            rest = [variable for variable in factor.variables if variable.id not in fixed]
            kept = replace(enumeration.product([factor], rest, fixed), id=factor.id)
            return term._replace(factor=kept, reduced=gone)

        terms = tuple(
            reduced(term)
            for term in step.terms
            if term.origin is not Origin.FINDING or term.factor.ids[0] not in fixed
        )
        left = {id for term in terms for id in term.factor.ids}
        return replace(
            step, terms=terms, given={id: s for id, s in step.given.items() if id in left}
        )

    def words(self, index: int, sheet: Worksheet) -> tuple[str, str]:
        trace, letter = self.trace, self.letter(index)
        time = trace.time_of(index)
        titles = {"β": _("Backward: {name}"), "γ": _("Smooth: {name}")}
        title = titles.get(letter, _("Forward: {name}"))
        if letter == "γ":
            sentence = _(
                "α has the evidence up to here and β the rest. Combine them and normalise."
            )
        elif letter == "β" and time == trace.length - 1:
            sentence = _("Nothing comes after the last slice, so this message favours no state.")
        else:
            sentence = {
                "α": _("The probability of the evidence up to slice {number:,}, with each state."),
                "β": _("The probability of the evidence after slice {number:,}, given each state."),
                "δ": _("The probability of the best path into each state of slice {number:,}."),
            }[letter]
            taken = time + (letter == "β")
            if trace.evidence.keys().isdisjoint(trace.graph.findings_in[taken]):
                sentence += " " + _("Nothing was observed in slice {taken:,}.")
            sentence = sentence.format(number=time + 1, taken=taken + 1)
        return title.format(name=self.result_symbol(index)), sentence

    def sections(self, index: int, sheet: Worksheet) -> list[Section]:
        """The trellis's key is left to its own page, for want of room."""
        trellis = self.ledger.trellis(index + 1, sheet.notation)
        trellis = trellis and trellis._replace(key="")
        return [Section(text=self._scaling(index, sheet.notation), trellis=trellis)]

    def _scaling(self, index: int, notation: Notation) -> str:
        trace, letter, time = self.trace, self.letter(index), self.trace.time_of(index)

        def entries(factor: Factor) -> str:
            texts = (from_log(log, notation.digits) for log in factor.kind.logs)
            return ", ".join(cut_short(texts, _MOST_LISTED_ENTRIES))

        if letter == "α":
            text = _(
                "Scaling constant c{t} = {scale}; likelihood so far {likelihood}. Scaled to sum "
                "to 1, α{t} is the filtered ({filtered})."
            )
            return text.format(
                t=lowered(time + 1),
                scale=from_log(trace.log_scale(time), notation.digits),
                likelihood=from_log(trace.log_likelihood(time + 1), notation.digits + 1),
                filtered=entries(enumeration.normalised(trace.forward(time))),
            )
        if letter == "β" and time < trace.length - 1:
            return _("Divided by the later scaling constants, β{t} is ({scaled}).").format(
                t=lowered(time + 1), scaled=entries(trace.scaled_backward(time))
            )
        return ""

    def closing(self, notation: Notation) -> str:
        trace = self.trace
        if trace.best:
            return _("Done: the best path, with the evidence, has probability {joint}.").format(
                joint=from_log(trace.best.log_weight, notation.digits)
            )
        log = trace.total
        return _("Done. The likelihood is {likelihood}, and its logarithm {log}.").format(
            likelihood=from_log(log, notation.digits + 1),
            log=significant(round(log, 12), notation.digits + 2),
        )

    def details(self, position: int, notation: Notation, clusters: Sequence[int]) -> list[Section]:
        trellis = self.ledger.trellis(position, notation)
        reason = _("A trellis needs links that reach one slice ahead, and few enough states.")
        return [
            Section(text="" if trellis else reason, trellis=trellis),
            Section(listing=self.ledger.listing(position, notation)),
        ]
