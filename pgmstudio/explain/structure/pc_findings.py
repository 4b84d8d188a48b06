"""Why PC drew each arrow, and what went wrong on the way."""

from collections.abc import Iterable

from pgmstudio.explain.structure.independence import names, set_name, statement
from pgmstudio.explain.structure.words import edge_name
from pgmstudio.explain.text import listed
from pgmstudio.graphs.patterns import Pair, unordered
from pgmstudio.i18n import _, ngettext
from pgmstudio.learning.structure.orienting import Orientation, Rule
from pgmstudio.learning.structure.pc import PcRun
from pgmstudio.learning.structure.problem import Problem

MEEK = [Rule.MEEK_1, Rule.MEEK_2, Rule.MEEK_3, Rule.MEEK_4]


def edge_list(problem: Problem, edges: Iterable[Pair], directed: bool = True) -> str:
    return listed([edge_name(problem, a, b, directed) for a, b in edges])


def rule_name(rule: Rule) -> str:
    if rule in MEEK:
        return _("rule {number}").format(number=MEEK.index(rule) + 1)
    return _("collider") if rule is Rule.COLLIDER else _("constraint")


def _collider(problem: Problem, step: Orientation) -> str:
    a, middle, b = (names(problem, [column]) for column in step.because)
    return f"{a} → {middle} ← {b}"


def orientation_title(problem: Problem, step: Orientation) -> str:
    if step.rule is Rule.COLLIDER:
        return _("Collider {path}").format(path=_collider(problem, step))
    if step.rule is Rule.CYCLE:
        return _("A cycle among {names}").format(names=names(problem, step.because))
    edge = edge_name(problem, *step.arrows[0])
    if step.rule in MEEK:
        return _("Rule {number}: {edge}").format(number=MEEK.index(step.rule) + 1, edge=edge)
    return _("Constraint: {edge}").format(edge=edge)


def reason(problem: Problem, run: PcRun, step: Orientation) -> str:
    if step.rule is Rule.CYCLE:
        return _("These arrows close a cycle, so they cannot all be right.")
    if step.rule is Rule.COLLIDER:
        given = run.skeleton.separations[unordered(step.because[0], step.because[2])].given
        a, middle, b = (names(problem, [column]) for column in step.because)
        return _(
            "{a} and {b} are both joined to {middle}, but not to each other. Their separating set, "
            "{given}, lacks {middle}, so both arrows point at it."
        ).format(a=a, b=b, middle=middle, given=set_name(problem, given))
    sentence = {
        Rule.REQUIRED: _("This edge is required, so it was never tested."),
        Rule.FORBIDDEN: _("{b} → {a} is forbidden, so this edge can only point at {b}."),
        Rule.MEEK_1: _(
            "{c} → {a}, and {c} is not joined to {b}. An arrow from {b} would make a collider at "
            "{a} that the tests did not find."
        ),
        Rule.MEEK_2: _("There is a path {a} → {c} → {b}. An arrow from {b} would close a cycle."),
        Rule.MEEK_3: _(
            "{c} → {b} ← {d}, and {a} is joined to all three. With an arrow from {b}, only a new "
            "collider {c} → {a} ← {d} would avoid a cycle."
        ),
        Rule.MEEK_4: _(
            "{c} → {d} → {b}, and {a} is joined to all three. With an arrow from {b}, only a new "
            "collider {c} → {a} ← {b} would avoid a cycle."
        ),
    }[step.rule]
    columns = [names(problem, [column]) for column in (*step.arrows[0], *step.because)]
    return sentence.format(**dict(zip("abcd", columns, strict=False)))


def _source(problem: Problem, step: Orientation) -> str:
    if step.rule is Rule.COLLIDER:
        return _("the collider {path}").format(path=_collider(problem, step))
    return rule_name(step.rule) if step.rule in MEEK else _("a constraint")


def conflicts(problem: Problem, step: Orientation) -> list[str]:
    if step.rule is Rule.CYCLE:
        message = _("Conflict: these arrows would form a cycle, and are left undirected: {edges}.")
        return [message.format(edges=edge_list(problem, step.disputed))]
    found = []
    for (a, b), rival in step.clashes:
        message = _("Conflict: {ours} gives {arrow}, but {theirs} gives {reverse}.").format(
            ours=_source(problem, step),
            arrow=edge_name(problem, a, b),
            theirs=_source(problem, rival),
            reverse=edge_name(problem, b, a),
        )
        stands = rival.rule in (Rule.REQUIRED, Rule.FORBIDDEN)
        ending = _("The constraint stands.") if stands else _("The edge is left undirected.")
        found.append(f"{message} {ending}")
    return found


def determinism(problem: Problem, run: PcRun, number: int) -> str:
    """Empty, unless this test could not have failed."""
    question = run.test(number)[0]
    if not (fixed := run.determined(number)):
        return ""
    return _(
        "Determinism: in these data {name} is a function of {given}, so {statement} holds "
        "whatever the graph. The edge may be real."
    ).format(
        name=names(problem, fixed[:1]),
        given=listed([names(problem, [column]) for column in question[:-2]]),
        statement=statement(problem, question),
    )


def all_conflicts(problem: Problem, run: PcRun) -> list[str]:
    return [line for step in run.orientations for line in conflicts(problem, step)]


def warnings(problem: Problem, run: PcRun, most: int | None = None) -> list[str]:
    """With `most`, only so many conflicts are spelled out, and so many cases of determinism."""
    found = []
    for lines in (
        all_conflicts(problem, run),
        [determinism(problem, run, n) for n in run.doubtful],
    ):
        found += lines[:most]
        if most and len(lines) > most:
            found.append(_("And {count:,} more like these.").format(count=len(lines) - most))
    return found + _departures(problem, run) + _limits(problem, run)


def _limits(problem: Problem, run: PcRun) -> list[str]:
    """What was not tested."""
    found = []
    if run.constant:
        message = _("These take one value in the data, so nothing depends on them: {names}.")
        found.append(message.format(names=names(problem, run.constant)))
    if run.skeleton.cut_short:
        message = _("The limit on the conditioning set is {most}; larger sets might remove edges.")
        found.append(message.format(most=run.options.max_given))
    if count := run.untested:
        message = ngettext(
            "{count:,} test had too large a table, and was skipped.",
            "{count:,} tests had too large a table, and were skipped.",
            count,
        )
        found.append(message.format(count=count))
    return found


def _departures(problem: Problem, run: PcRun) -> list[str]:
    """Where the proposed graph is not simply a member of the class."""
    found = []
    if run.disputed:
        found.append(
            _("In the proposed graph, an edge in conflict points the way that BIC prefers.")
        )
    if run.forced_colliders:
        message = _(
            "No acyclic graph agrees with all the tests. The proposed one has colliders at {names} "
            "that they did not find."
        )
        found.append(message.format(names=names(problem, sorted(run.forced_colliders))))
    if run.dropped:
        message = _(
            "The proposed graph lacks these edges, to keep to the constraints and to tables of a "
            "workable size: {edges}."
        )
        found.append(message.format(edges=edge_list(problem, run.dropped)))
    return found
