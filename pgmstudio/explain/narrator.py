"""What every algorithm's narrator shares: labels, formulas, decisions and the closing line."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Generic, TypeVar

from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.names import SMALL_MODEL, Names
from pgmstudio.explain.numbers import count_text, from_log, significant
from pgmstudio.explain.phrases import step_of
from pgmstudio.explain.practice.steps import table_exercise
from pgmstudio.explain.text import (
    Formula,
    Span,
    Tone,
    assigned,
    listed,
    lowered,
    state_of,
    symbol,
)
from pgmstudio.explain.worksheet import Notation, Rows, Scale, Worksheet, log_at
from pgmstudio.i18n import _
from pgmstudio.inference import enumeration
from pgmstudio.inference.problem import hard_states
from pgmstudio.inference.sequences.stretch import is_stretch, log_left_out
from pgmstudio.inference.traces.passing import MessageTrace
from pgmstudio.inference.traces.steps import (
    Action,
    Arithmetic,
    Origin,
    Phase,
    Stage,
    Term,
    Trace,
    TraceStep,
)
from pgmstudio.model.factor import Factor
from pgmstudio.model.variable import Variable

_Trace = TypeVar("_Trace", bound=Trace, covariant=True)

_MOST_TERMS = 6


def arithmetic_name(arithmetic: Arithmetic) -> str:
    return {
        Arithmetic.SUM_PRODUCT: _("Sum-product"),
        Arithmetic.MAX_PRODUCT: _("Max-product"),
        Arithmetic.MAX_SUM: _("Max-sum"),
        Arithmetic.MIN_SUM: _("Min-sum"),
    }[arithmetic]


def phase_name(phase: Phase, cluster_name: Callable[[int], str] | None = None) -> str:
    """With `cluster_name`, a pass names its root."""
    if cluster_name and phase.subject is not None and phase.stage is not Stage.ROUND:
        inward = phase.stage is Stage.COLLECT
        text = _("collect to {root}") if inward else _("distribute from {root}")
        return text.format(root=cluster_name(phase.subject))
    return {
        Stage.COLLECT: _("collect"),
        Stage.DISTRIBUTE: _("distribute"),
        Stage.ROUND: _("round {number}").format(number=phase.subject),
        Stage.TRACEBACK: _("traceback"),
        Stage.ASSIGN: _("assign"),
        Stage.PICKED: _("your messages"),
        Stage.ELIMINATE: _("eliminate"),
        Stage.ROWS: _("rows of the joint"),
        Stage.ANSWER: _("answer"),
    }[phase.stage]


class Narrator(ABC, Generic[_Trace]):
    """Positions count the trace's steps, after any `lead` that have no arithmetic."""

    lead = 0

    def __init__(self, trace: _Trace) -> None:
        self.trace, self.model = trace, trace.model
        self.observed = hard_states(trace.evidence)

    @abstractmethod
    def method(self) -> str:
        """For the status bar: which algorithm, and whether it is exact."""

    @abstractmethod
    def opening(self) -> Explanation: ...

    def words(self, index: int, sheet: Worksheet) -> tuple[str, str]:
        """The title and the sentence of a step that has a worksheet and is not a decision."""
        raise NotImplementedError

    def sections(self, index: int, sheet: Worksheet) -> list[Section]:
        return []

    @abstractmethod
    def details(self, position: int, notation: Notation, clusters: Sequence[int]) -> list[Section]:
        """The state of the run at this position, and of one cluster or the link between two."""

    def __len__(self) -> int:
        return self.lead + len(self.trace)

    def phases(self) -> list[tuple[str, range]]:
        shifted = (
            (p, range(p.steps.start + self.lead, p.steps.stop + self.lead))
            for p in self.trace.phases
        )
        return [(self.phase_name(phase), steps) for phase, steps in shifted]

    def phase_name(self, phase: Phase) -> str:
        return phase_name(phase)

    def progress(self, position: int) -> str:
        return step_of(position, len(self))

    def effort(self, position: int) -> str:
        return _("Operations: {done} so far, {all} by enumeration").format(
            done=count_text(self.trace.operations_at(max(position - self.lead, 0))),
            all=count_text(self.trace.enumeration_operations),
        )

    def names(self, variables: Iterable[Variable], notation: Notation) -> Names:
        everything = self.model.variables.values()
        pool = (
            everything
            if len(everything) <= SMALL_MODEL
            else sorted({v.id: v for v in variables}.values(), key=lambda v: v.id)
        )
        return Names(pool, notation.abbreviate)

    def explain(self, position: int, notation: Notation) -> Explanation:
        """The step that ends at this position; at 0, what is about to happen."""
        if position == 0:
            return self.opening()
        index = position - 1 - self.lead
        step = self.shown_step(index, notation)
        scopes = {f.ids: f.variables for f in (step.outcome, *(term.factor for term in step.terms))}
        variables = [variable for scope in scopes.values() for variable in scope]
        names = self.names(variables, notation)
        sheet = Worksheet(
            step, lambda term: self.label(term, names), names, notation, self.observed
        )
        title, sentence = (
            self._decision_words(step) if step.action is Action.DECIDE else self.words(index, sheet)
        )
        closing = self.closing(notation) if position == len(self) else ""
        return Explanation(
            title,
            sentence,
            self._formula(index, sheet),
            sheet,
            self.sections(index, sheet),
            closing,
            names.key(variables),
            lambda: table_exercise(
                sheet, self.model, self.trace.evidence, lambda: self._returned(index, step)
            ),
        )

    def _returned(self, index: int, step: TraceStep) -> Factor | None:
        """The message that comes the other way along a step's edge, and that it leaves out."""
        trace = self.trace
        if not isinstance(trace, MessageTrace) or step.action is not Action.SEND or step.ratio:
            return None
        assert step.source is not None and step.target is not None
        back = (step.target, step.source)
        return trace.message(*back, index) or trace.message(*back, len(trace))

    def position_of(self, term: Term, states: Mapping[int, int], notation: Notation) -> int | None:
        """Where an input's number for these states was worked out, if by a step."""
        return None if term.step is None else self.lead + term.step + 1

    def shown_step(self, index: int, notation: Notation) -> TraceStep:
        return self.trace[index]

    def label(self, term: Term, names: Names) -> str:
        """The heading of an input's column."""
        if term.origin is Origin.FINDING:
            return _("finding {name}").format(name=names.all(term.factor.variables))
        return "".join(span.text for span in self.term_formula(term, names, Tone.PLAIN))

    def result_symbol(self, index: int | None) -> str:
        return "τ" if index is None else f"τ{lowered(index + 1)}"

    def term_formula(self, term: Term, names: Names, tone: Tone) -> Formula:
        scope = f"({names.all(term.factor.variables)})"
        if term.origin is Origin.TABLE:
            whole = self.model.factor_by_id[term.factor.id]
            return [Span(names.factor(whole, {id: self.observed[id] for id in term.reduced}))]
        letters = {Origin.FINDING: "λ", Origin.ONES: "1"}
        return [Span((letters.get(term.origin) or self.result_symbol(term.step)) + scope, tone)]

    def result_formula(self, index: int, sheet: Worksheet) -> Formula:
        scope = sheet.names.all(sheet.step.outcome.variables)
        if sheet.step.action is Action.NORMALISE:
            given = "|e" if self.trace.evidence else ""
            return [Span(f"P({scope}{given})", Tone.RESULT)]
        return [Span(self.result_symbol(index) + (f"({scope})" if scope else ""), Tone.RESULT)]

    def _formula(self, index: int, sheet: Worksheet) -> Formula:
        step, names, labels = sheet.step, sheet.names, sheet.labels
        best = "min" if step.arithmetic is Arithmetic.MIN_SUM else "max"
        operator: Formula = []
        if step.action is Action.DECIDE:
            free = names.all(step.outcome.variables)
            left = [Span(free, Tone.RESULT), Span(" = ")]
            operator = [Span(f"arg{best}"), Span(free, subscript=True), Span(" ")]
        else:
            proportional = step.normalised or sheet.notation.scale is Scale.NORMALISED
            left = [*self.result_formula(index, sheet), Span(" ∝ " if proportional else " = ")]
            if sheet.summed:
                sign = best if step.arithmetic.maximises else "logsumexp" if sheet.in_logs else "Σ"
                operator = [Span(sign), Span(names.all(sheet.summed), subscript=True), Span(" ")]
        body: Formula = []
        for term, label in zip(step.terms[:_MOST_TERMS], labels, strict=False):
            logged = sheet.in_logs and term.origin in (Origin.TABLE, Origin.FINDING)
            negated = logged and step.arithmetic is Arithmetic.MIN_SUM
            joiner = (
                (" − " if negated else " + " if sheet.in_logs else " ") if body else "−" * negated
            )
            body += [
                Span(joiner + "ln\u00a0" * logged),
                *self.term_formula(term, names, label.tone),
            ]
        body += [Span(" ⋯")] * (len(labels) > _MOST_TERMS)
        if operator and sheet.in_logs and len(labels) > 1:
            body = [Span("["), *body, Span("]")]
        return left + operator + (body or [Span("0" if sheet.in_logs else "1")])

    def rule(self, sheet: Worksheet) -> str:
        """The one rule in words, for this step's inputs."""
        sentences = []
        if len(sheet.factors) > 1:
            formulas = (
                self.term_formula(term, sheet.names, Tone.PLAIN) for term in sheet.step.terms[:7]
            )
            inputs = listed(
                "".join(lowered(span.text) if span.subscript else span.text for span in each)
                for each in formulas
            )
            sentences.append(
                (_("Add {inputs}.") if sheet.in_logs else _("Multiply {inputs}.")).format(
                    inputs=inputs
                )
            )
        if sheet.summed:
            if sheet.step.arithmetic is Arithmetic.MIN_SUM:
                text = _("Minimise over {variables}, and note which state was best.")
            elif sheet.step.arithmetic.maximises:
                text = _("Maximise over {variables}, and note which state was best.")
            else:
                text = _("Log-sum out {variables}.") if sheet.in_logs else _("Sum out {variables}.")
            sentences.append(text.format(variables=listed(map(symbol, sheet.summed))))
        return " ".join(sentences)

    def normalising_words(self, sheet: Worksheet) -> tuple[str, str]:
        total = enumeration.log_total(
            enumeration.product((t.factor for t in sheet.step.terms), sheet.step.outcome.variables)
        )
        sentence = (
            _("Subtract the logarithm of the total, {total}, from each row.")
            if sheet.in_logs
            else _("Divide each row by the total, {total}, so that the rows sum to 1.")
        )
        return _("Normalise"), sentence.format(
            total=sheet.notation.write(total, Arithmetic.SUM_PRODUCT)
        )

    def assignment(self, states: Mapping[int, int], most: int = 6) -> str:
        variables = self.model.variable_by_id
        return listed((assigned(variables[id], s) for id, s in states.items()), most)

    def _decision_words(self, step: TraceStep) -> tuple[str, str]:
        chosen = self.assignment(enumeration.states_at(step.outcome, step.ties[0]))
        if step.given:
            sentence = _(
                "With {given} already fixed, follow the back-pointer: the best row has {chosen}."
            )
        else:
            sentence = _(
                "Nothing here depends on an earlier choice, so take the best row: {chosen}."
            )
        sentence = sentence.format(given=self.assignment(step.given), chosen=chosen)
        if len(step.ties) > 1:
            tie = _(
                "{count} rows tie. Any would do, so the first is taken and later choices follow it."
            )
            sentence += " " + tie.format(count=len(step.ties))
        return _("Traceback: {chosen}").format(chosen=chosen), sentence

    def closing(self, notation: Notation) -> str:
        best, sign = self.trace.best, self.trace.arithmetic.log_sign
        if best is None:
            return ""
        states = {
            v.id: v.states.index(best.assignment[name]) for name, v in self.model.variables.items()
        }
        text = {
            0: _("Done: {assignment}, with weight {weight}."),
            1: _("Done: {assignment}, with score {weight}."),
            -1: _("Done: {assignment}, with energy {weight}."),
        }[sign].format(
            assignment=self.assignment(states, 12),
            weight=significant(round(sign * best.log_weight, 12), notation.digits)
            if sign
            else from_log(best.log_weight, notation.digits),
        )
        if not self.trace.exact:
            return text + " " + _("This run is not exact, so a better assignment may exist.")
        if any(len(step.ties) > 1 for step in self.trace.decisions):
            return text + " " + _("It is not the only best one.")
        return text

    def total_text(self, log_z: float, notation: Notation) -> str:
        if is_stretch(self.model):
            return _(
                "Z of these slices = {part}; of the whole sequence, P(evidence) = {whole}"
            ).format(
                part=from_log(log_z, notation.digits),
                whole=from_log(log_z + log_left_out(self.model), notation.digits),
            )
        text, name = "Z = {value}", "Z"
        if self.trace.evidence and self.model.has_arrows:
            text, name = _("P(evidence) = {value}"), _("P(evidence)")
        elif self.trace.evidence:
            text = _("Z with evidence = {value}")
        log = significant(round(log_z, 12), notation.digits + 2)
        return f"{text.format(value=from_log(log_z, notation.digits))}, ln {name} = {log}"

    def table(self, columns: Sequence[tuple[str, Factor]], notation: Notation) -> Listing:
        """Factors over the same variables, side by side."""
        variables = columns[0][1].variables
        names, arithmetic = self.names(variables, notation), self.trace.arithmetic
        rows = Rows(
            variables, self.observed if notation.drop_observed else {}, notation.first_fastest
        )
        scaled = notation.scale is Scale.NORMALISED
        factors = [
            enumeration.normalised(factor) if scaled else factor for _name, factor in columns
        ]

        def cell(row: int, column: int) -> str:
            states = rows.states(row)
            if column < len(variables):
                return state_of(variables[column], states)
            return notation.write(log_at(factors[column - len(variables)], states), arithmetic)

        return Listing(
            [*map(names.of, variables), *(name for name, _factor in columns)],
            rows.count,
            cell,
            len(variables),
        )
