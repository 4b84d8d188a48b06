"""The names and numbers that everything about learning a graph shares."""

from pgmstudio.explain.equations import signed
from pgmstudio.explain.phrases import edge_count
from pgmstudio.explain.text import listed, symbol, symbols
from pgmstudio.i18n import _, ngettext
from pgmstudio.learning.structure.problem import Problem
from pgmstudio.learning.structure.scores import Graph, Score
from pgmstudio.model.model import Model
from pgmstudio.model.rules import Rule

_ROUNDING_ERROR = 1e-8


def score_name(score: str) -> str:
    names = {Score.BIC: "BIC", Score.BDEU: "BDeu", Score.K2: "K2"}
    return names.get(Score(score)) or _("Log-likelihood")


def amount(value: float, digits: int = 4) -> str:
    """A score. Large ones keep a decimal, since it is their differences that matter.

    >>> [amount(value) for value in (-13.66159, -208456.27, 0.00031, 1e-13)]
    ['−13.6616', '−208456.3', '0.00031', '0']
    """
    if abs(value) < 0.01:
        return signed(value, digits - 1) if abs(value) > _ROUNDING_ERROR else "0"
    places = min(max(digits + 2 - len(f"{abs(value):.0f}"), 1), digits)
    return f"{value:.{places}f}".replace("-", "−")


def gain(value: float, digits: int = 4) -> str:
    return ("+" if value > _ROUNDING_ERROR else "") + amount(value, digits)


def edge_name(problem: Problem, a: int, b: int, directed: bool = True) -> str:
    return (
        f"{symbol(problem.variables[a])} {'→' if directed else '—'} {symbol(problem.variables[b])}"
    )


def graph_size(graph: Graph) -> str:
    return edge_count(sum(map(len, graph)))


def family_name(problem: Problem, child: int, parents: tuple[int, ...]) -> str:
    given = symbols(problem.variables[parent] for parent in parents)
    return symbol(problem.variables[child]) + f" | {given}" * bool(parents)


def caveats(problem: Problem, model: Model) -> list[str]:
    """What became of missing values, and of variables that have no values at all."""
    found = []
    if problem.is_filled:
        message = ngettext(
            "{count:,} missing value was drawn from a network learned from the data (structural "
            "EM), so scores and tables are estimates.",
            "{count:,} missing values were drawn from a network learned from the data (structural "
            "EM), so scores and tables are estimates.",
            problem.gaps,
        )
        found.append(message.format(count=problem.gaps))
    elif problem.gaps:
        message = _(
            "Only complete rows are used: {used:,} of {rows:,}. This is fair only if values are "
            "missing purely by chance."
        )
        found.append(message.format(used=problem.rows, rows=len(problem.data)))
    if unseen := [v.name for v in model.variables.values() if v.id not in problem.place]:
        message = _("Left out, for lack of any values in the data: {names}.")
        found.append(message.format(names=listed(unseen)))
    return found


def lost_rules(before: Model, after: Model) -> list[str]:
    """Which noisy and deterministic nodes a new graph turns into tables."""
    names = [
        factor.variables[-1].name
        for id, factor in before.cpt_of.items()
        if isinstance(factor.kind, Rule) and set(factor.ids[:-1]) != set(after.parents.get(id, ()))
    ]
    message = _("With other parents, a noisy or deterministic node becomes a plain table: {names}.")
    return [message.format(names=listed(names))] if names else []
