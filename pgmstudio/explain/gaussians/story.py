"""A run of Gaussian messages, told step by step."""

import bisect

from pgmstudio.explain.convergence import Curve, convergence_section
from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.gaussians.marginals import marginal_section, marginals_listing
from pgmstudio.explain.gaussians.nodes import node_name
from pgmstudio.explain.gaussians.warming import warm_up, warm_up_beliefs, wide_names
from pgmstudio.explain.gaussians.words import Form
from pgmstudio.explain.gaussians.working import MOST_INPUTS, explained
from pgmstudio.explain.listing import Section
from pgmstudio.explain.narrator import phase_name
from pgmstudio.explain.numbers import significant
from pgmstudio.explain.passing import by_hand_opening
from pgmstudio.explain.phrases import message_of
from pgmstudio.explain.practice.routing import Routing
from pgmstudio.explain.reports import ending
from pgmstudio.explain.text import Tone, symbol
from pgmstudio.i18n import _, ngettext
from pgmstudio.inference.gaussian.query import GaussianBeliefs
from pgmstudio.inference.gaussian.trace import GaussianStep, GaussianTrace
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import Watch


class GaussianStory:
    """`form` and `subject`, the variable whose belief is drawn, follow the user's choices.

    As in a Forney graph, a variable that only hands a message on takes no step to do so, unless
    the messages are sent `by_hand`.
    """

    def __init__(self, trace: GaussianTrace, by_hand: bool = False) -> None:
        self.trace, self.by_hand, self.model = trace, by_hand, trace.model
        self.form = Form.MOMENTS
        self.subject: Variable | None = None
        self._variables = list(self.model.variables.values())
        self._relays = relays = {
            cluster
            for cluster, variable in enumerate(self._variables)
            if len(trace.graph.sepsets[cluster]) <= 2 and variable.id not in trace.evidence
            if not (by_hand or (trace.options.damping and trace.convergence))
        }
        self._told = [index for index, arc in enumerate(trace.arcs) if arc[0] not in relays]
        self.is_wide = bool(wide_names(self.model))
        """If so, a step is too slow to show until it has been worked out."""
        self._explained: dict[tuple[int, int, type, Form], Explanation] = {}
        self._beliefs = 0, trace.beliefs_at(0)

    def __len__(self) -> int:
        return len(self._told)

    def step(self, position: int) -> GaussianStep | None:
        return self.trace[self._told[position - 1]] if position else None

    def sent(self, position: int) -> int:
        """The trace's own position."""
        if position == len(self):
            return len(self.trace)
        return self._told[position - 1] + 1 if position else 0

    def routing(self, position: int) -> Routing | None:
        """Which message can follow this position. With loops, any can."""
        trace = self.trace
        if not trace.graph.is_forest or not (self.by_hand or position < len(self)):
            return None
        planned = None if self.by_hand else trace.arcs[self._told[position]]
        sent = trace.arcs_sent(self._told[position] if planned else position)
        routing = Routing(trace.graph, sent, planned, self.name, self._relays)
        return routing if routing.first_ready() else None

    def name(self, cluster: int) -> str:
        factor = cluster - len(self._variables)
        return (
            symbol(self._variables[cluster])
            if factor < 0
            else node_name(self.model.factors[factor])
        )

    def phases(self) -> list[tuple[str, range]]:
        def told(steps: range) -> range:
            return range(*(bisect.bisect_left(self._told, at) for at in (steps.start, steps.stop)))

        spans = ((phase, told(phase.steps)) for phase in self.trace.phases)
        return [(phase_name(phase, self.name), steps) for phase, steps in spans if steps]

    def _opening(self) -> Explanation:
        if self.by_hand:
            return by_hand_opening()
        if not self._told:
            return Explanation(_("No messages to pass"), _("This graph has no edge."))
        schedule = _(
            "This graph has no loop, so two passes are exact: from the leaves to the root, then "
            "back."
        )
        if self.trace.convergence:
            schedule = _(
                "With loops, no node can wait for all its neighbours. Every message starts with no "
                "information and is sent again each round, until none changes."
            )
        forms = _(
            "Every message is a Gaussian. It is written by its mean m and covariance V, or in "
            "information form by W = V⁻¹ and ξ = W m. A message with no information has W = 0, and "
            "an exact value has V = 0."
        )
        title = ngettext("{count:,} message to pass", "{count:,} messages to pass", len(self))
        return Explanation(title.format(count=len(self)), schedule, sections=[Section(text=forms)])

    def _closing(self) -> str:
        trace = self.trace
        if trace.convergence is None:
            return _("Done. Each belief is now the exact marginal.") * trace.exact
        if not trace.convergence.converged:
            text = _("Stopped: {ending}. The beliefs cannot be trusted.")
        else:
            text = _("Stopped: {ending}. The variances are approximate; compare them in Beliefs.")
        return text.format(ending=ending(trace.convergence))

    def explain(self, position: int, digits: int) -> Explanation:
        known = self._explained.get((position, digits, type(digits), self.form))
        return known or self._explain(position, digits, self.form)

    def _explain(self, position: int, digits: int, form: Form) -> Explanation:
        if (step := self.step(position)) is None:
            return self._opening()
        closing = self._closing() if position == len(self) else ""
        return explained(step, position, digits, form)._replace(closing=closing)

    def beliefs(self, position: int) -> GaussianBeliefs:
        if (known := self._beliefs)[0] != self.sent(position):
            known = self._beliefs = self.sent(position), self.trace.beliefs_at(self.sent(position))
        return known[1]

    def work_out(
        self, position: int, digits: int, form: Form, with_beliefs: bool, watch: Watch
    ) -> None:
        """For a worker: this step, and the next, which practice asks about."""
        worked = {}
        for at in range(position, min(position + 1, len(self)) + 1):
            if step := self.step(at):
                for message in (step.result, *step.inputs[:MOST_INPUTS]):
                    warm_up(message, watch, form)
            key = at, digits, type(digits), form
            worked[key] = self._explained.get(key) or self._explain(at, digits, form)
        self._explained = worked
        if with_beliefs:
            for beliefs in filter(None, (self.beliefs(position), self.trace.reference)):
                warm_up_beliefs(self.model, beliefs, watch, form)

    def _convergence(self, position: int) -> list[Section]:
        trace = self.trace
        if trace.convergence is None or not trace.residuals:
            return []
        curves: list[Curve] = [
            (_("change"), Tone.FIRST, trace.residuals, "line"),
            (_("error of means"), Tone.RESULT, trace.errors, "dashes"),
            (_("of variances"), Tone.THIRD, trace.variance_errors, "dots"),
        ]
        text = _("At the end, means are off by at most {mean} and variances by {variance}.").format(
            mean=significant(trace.errors[-1], 2),
            variance=significant(trace.variance_errors[-1], 2),
        )
        cursor = len(trace.residuals) * self.sent(position) / len(trace)
        return [convergence_section(trace.convergence, text, curves, cursor)]

    def details(self, position: int, digits: int) -> list[Section]:
        trace, variable = self.trace, self.subject
        beliefs, exact = self.beliefs(position), trace.reference
        listing = marginals_listing(self.model, beliefs, digits, variable, exact)
        table = Section(_("Beliefs so far"), listing=listing)
        if variable is None:
            hint = Section(text=_("Click a variable to see its belief as a curve or an ellipse."))
            return [*self._convergence(position), table, hint]
        beside = [(_("exact"), Tone.THIRD, exact[variable.name])] if exact else []
        heading, belief = _("Belief of {name}"), beliefs[variable.name]
        return [marginal_section(heading, variable, belief, beside, digits, self.form), table]

    def status(self, position: int) -> list[str]:
        trace = self.trace
        if trace.convergence:
            method = _("Gaussian messages with loops: approximate, {ending}")
            method = method.format(ending=ending(trace.convergence))
        elif trace.exact:
            method = _("Gaussian messages on a tree: exact")
        else:
            method = _("Gaussian messages by hand: not exact yet")
        return [method, message_of(position, len(self))]
