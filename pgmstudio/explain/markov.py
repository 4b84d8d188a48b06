"""What a whole graph states: its independences, its cuts, and how it compares with another."""

import itertools
import math
from collections.abc import Callable, Iterator

from pgmstudio.explain.independence import Question, set_text, statement_text, trail_text
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.reasons import Page, comparison_listing
from pgmstudio.explain.text import (
    Tone,
    assigned,
    cut_short,
    edge_symbols,
    listed,
    symbols_of,
)
from pgmstudio.explain.worksheet import Notation
from pgmstudio.graphs import statements
from pgmstudio.graphs.equivalence import compelled_arrows, differences, v_structures
from pgmstudio.graphs.moral import moral_graph, pieces
from pgmstudio.graphs.statements import Statement
from pgmstudio.i18n import _, ngettext
from pgmstudio.inference.independence import counterexample, unexplained_zero
from pgmstudio.model.model import Model
from pgmstudio.model.watch import Watch

_PIECE_TONES = (Tone.FIRST, Tone.SECOND, Tone.THIRD, Tone.FOURTH, Tone.RESULT)
_MOST_ENUMERATED = 2**16


def statements_page(model: Model, level: str, most: int, watch: Watch) -> Page:
    sources: dict[str, tuple[Callable[[], Iterator[Statement]], str]] = {
        "local": (
            lambda: statements.local_statements(model),
            _(
                "Given its parents and neighbours, each variable is independent of its other "
                "non-descendants."
            ),
        ),
        "pairwise": (
            lambda: statements.pairwise_statements(model),
            _(
                "Two variables with no edge are independent, given the first one's other "
                "non-descendants."
            ),
        ),
        "global": (
            lambda: statements.global_statements(model, watch),
            _(
                "Every separation of two variables, smallest condition first. Sets are separated "
                "when all their pairs are."
            ),
        ),
    }
    found = list(itertools.islice(sources[level][0](), most + 1))
    listing = Listing(
        [_("Click one to see it")],
        len(found[:most]),
        lambda row, _column: statement_text(model, found[row]),
        0,
    )
    text = sources[level][1] if found else _("This graph states no independence.")
    return Page(
        [Section(text=text, listing=listing if found else None)],
        statements=found,
        more=len(found) > most,
    )


def blankets_page(model: Model, most: int) -> Page:
    found = list(itertools.islice(statements.blanket_statements(model), most))
    lines = [[set_text(model, xs), symbols_of(model, given, 30) or "–"] for xs, _ys, given in found]
    text = _("Given its blanket, a variable is independent of all the rest. Click one to see it.")
    return Page(
        [Section(text=text, listing=Listing.of([_("variable"), _("Markov blanket")], lines))],
        statements=found,
        more=len(model.variables) > most,
    )


def cut_page(question: Question) -> Page:
    model, cut = question.model, question.condition.observed
    parts = pieces(moral_graph(model), cut)
    hint = _(
        "Click variables to cut them; in a Forney graph, that cuts their edges. Parts that fall "
        "apart are independent, given the cut."
    )
    if len(parts) < 2:
        return Page([Section(_("Still in one piece"), hint)], fills={})
    statement = " ⊥ ".join(cut_short((set_text(model, part) for part in parts), 6))
    statement += f" | {set_text(model, cut)}" if cut else ""
    fills = {id: tone for part, tone in zip(parts, itertools.cycle(_PIECE_TONES)) for id in part}
    fills |= {f.id: fills[id] for f in model.factors for id in f.ids if id in fills}
    return Page([Section(statement, hint)], fills=fills)


def _equivalence_section(model: Model, rival: Model) -> Section:
    edges, colliders = differences(model, rival)
    if not (edges or colliders):
        return Section(
            _("Equivalent to the model's graph"),
            _("The two have the same skeleton and the same v-structures."),
        )

    def line(kind: str, text: str, is_own: bool) -> list[str]:
        return [kind, text, _("the model's") if is_own else _("this graph")]

    own = set(v_structures(model))
    lines = [
        line(_("skeleton"), text, a in model.parents[b] or b in model.parents[a])
        for (a, b), text in zip(sorted(edges), edge_symbols(model, sorted(edges)), strict=True)
    ] + [
        line(_("v-structure"), trail_text(model if each in own else rival, each), each in own)
        for each in sorted(colliders)
    ]
    return Section(
        _("Not equivalent to the model's graph"), listing=Listing.of(["", "", _("only in")], lines)
    )


def _factorising_sections(model: Model, rival: Model) -> list[Section]:
    """For an I-map: why the distribution does not factorise over it, if it does not."""
    rows = math.prod(len(variable.states) for variable in model.variables.values())
    if rows > _MOST_ENUMERATED or rival.arrows or model.is_gaussian:
        return []
    if not (zero := unexplained_zero(model, rival)):
        return []
    states = (assigned(v, zero[id]) for id, v in model.variable_by_id.items())
    text = _(
        "{states} is impossible, yet its part in every clique is possible, so no potential can "
        "be 0 there. This is why Hammersley–Clifford needs a positive distribution."
    )
    return [Section(_("Yet it does not factorise"), text.format(states=listed(states, 12)))]


def i_map_page(model: Model, rival: Model, notation: Notation, watch: Watch) -> Page:
    hint = Section(
        text=_(
            "The canvas now shows another graph. Draw and delete its edges; the model stays as it "
            "is."
        )
    )
    compared = [_equivalence_section(model, rival)] if model.directed and rival.directed else []
    if found := counterexample(model, rival, watch):
        text = _("It states {statement}, which the distribution does not obey.").format(
            statement=statement_text(model, found.statement)
        )
        xs, ys, given = found.statement
        fills = dict.fromkeys((*xs, *ys), Tone.FAULT) | dict.fromkeys(given, Tone.MUTED)
        verdict = Section(_("Not an I-map"), text, comparison_listing(model, found, notation))
        return Page([hint, verdict, *compared], fills=fills)
    verdict = Section(
        _("An I-map"), _("Every independence that this graph states holds in the distribution.")
    )
    return Page([hint, verdict, *(compared or _factorising_sections(model, rival))], fills={})


def essential_edges(model: Model) -> list[tuple[int, int, bool]]:
    compelled = compelled_arrows(model)
    return [(a, b, (a, b) in compelled) for a, b in model.arrows]


def equivalence_page(model: Model) -> Page:
    colliders, free = v_structures(model), len(model.arrows) - len(compelled_arrows(model))
    text = ngettext(
        "Graphs with the same skeleton and v-structures state the same independences. Arrows point "
        "the same way in all of them; {count} edge does not.",
        "Graphs with the same skeleton and v-structures state the same independences. Arrows point "
        "the same way in all of them; {count} edges do not.",
        free,
    )
    if not free:
        text = _(
            "No other graph has this skeleton and these v-structures, so it is alone in its class."
        )
    listing = Listing(
        [_("v-structures")],
        len(colliders),
        lambda row, _column: trail_text(model, colliders[row]),
        0,
    )
    return Page(
        [
            Section(
                _("The equivalence class"), text.format(count=free), listing if colliders else None
            )
        ],
        outlines={child: Tone.RESULT for _a, child, _b in colliders},
        fills={},
        lit_edges=[(parent, child) for a, child, b in colliders for parent in (a, b)],
    )
