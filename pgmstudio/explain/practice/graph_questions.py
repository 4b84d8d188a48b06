"""Questions that need only the graph."""

import itertools
import math
import random
from collections.abc import Sequence
from typing import TypeAlias

from pgmstudio.explain.independence import set_text, statement_text, trail_text
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.practice.exercise import Blank, Exercise, Measure, Slip, choice
from pgmstudio.explain.practice.parts import Draft, Quarry
from pgmstudio.explain.text import edge_symbols, factor_symbol, listed, symbol, symbols_of
from pgmstudio.graphs.separation import Condition, Influence
from pgmstudio.graphs.statements import Statement
from pgmstudio.graphs.structure import Structure
from pgmstudio.graphs.trails import Shape, Triple, trails, triples
from pgmstudio.graphs.triangulation import Elimination, EliminationGraph
from pgmstudio.i18n import _
from pgmstudio.model.cycles import ordered_components
from pgmstudio.model.model import Model

_MOST_VARIABLES = 8
_MOST_FACTORISED = 6
_MOST_FACTORS = 14
_MOST_TRAILS = 6
_STATEMENTS = 3
_TRIES = 30

_Solved: TypeAlias = tuple[Exercise, Sequence[Section]]
_Term: TypeAlias = tuple[tuple[int, ...], tuple[int, ...]]
"""The variables before the bar, and those after it."""


def _active_trail(model: Model, x: int, y: int, given: Sequence[int]) -> list[int]:
    return Influence(model, [x], Condition(given)).trail_to([y])


def _triple_words(model: Model, triple: Triple) -> str:
    if triple.shape is not Shape.COLLIDER:
        text = _("{middle} is given")
    elif triple.active:
        text = _("{because} opens the collider {middle}")
    else:
        text = _("nothing at or below the collider {middle} is given")
    because = "" if triple.because is None else set_text(model, [triple.because])
    middle = set_text(model, triple.nodes[1:-1]) if triple.shape is Shape.COLLIDER else because
    return text.format(middle=middle, because=because)


def _reasons(model: Model, statement: Statement) -> Section:
    (x,), (y,), given = statement.xs, statement.ys, Condition(statement.given)
    heading = statement_text(model, statement)
    if trail := _active_trail(model, x, y, list(statement.given)):
        opened = [t for t in triples(model, trail, given) if t.shape is Shape.COLLIDER and t.active]
        why = listed(_triple_words(model, t) for t in opened) or _("nothing blocks it")
        text = _("No. {trail} is active: {why}.").format(trail=trail_text(model, trail), why=why)
        return Section(heading, text)
    found = list(itertools.islice(filter(None, trails(model, [x], [y])), _MOST_TRAILS + 1))
    lines = [_("Yes. Every trail is blocked.")]
    for each in found[:_MOST_TRAILS]:
        blocks = [_triple_words(model, t) for t in triples(model, each, given) if not t.active]
        lines.append(": ".join([trail_text(model, each), *blocks[:1]]))
    more = [_("So are the longer trails.")] * (len(found) > _MOST_TRAILS)
    return Section(heading, "\n".join(lines + more))


def separation(quarry: Quarry, rng: random.Random) -> Draft | None:
    """By choice, statements whose conditions change the verdict, and some of each verdict."""
    model = quarry.outline(quarry.grown(rng, _MOST_VARIABLES))
    ids = list(model.variable_by_id)
    pairs = [(x, y) for x, y in itertools.combinations(ids, 2) if y not in model.adjacent(x)]
    rng.shuffle(pairs)
    found: dict[Statement, tuple[bool, bool]] = {}
    for x, y in itertools.islice(itertools.cycle(pairs), _TRIES):
        others = [id for id in ids if id not in (x, y)]
        given = sorted(rng.sample(others, min(rng.choice([0, 1, 1, 1, 2, 2, 3]), len(others))))
        holds, plainly = (not _active_trail(model, x, y, each) for each in (given, []))
        found[Statement((x,), (y,), tuple(given))] = holds, holds != plainly
    ranked = sorted(found, key=lambda each: not found[each][1])
    firsts = [[each for each in ranked if found[each][0] is holds][:1] for holds in (True, False)]
    asked = list(dict.fromkeys([*firsts[0], *firsts[1], *found]))[:_STATEMENTS]
    rng.shuffle(asked)
    if not asked:
        return None

    def solve() -> _Solved:
        hint = _("A given variable blocks every trail through it.")
        if model.has_arrows:
            hint = _(
                "A chain or a fork is blocked if its middle is given. A collider is blocked unless "
                "it, or something below it, is given."
            )
        options = [_("no"), _("yes")]
        blanks = [Blank(statement_text(model, each), found[each][0], options) for each in asked]
        exercise = Exercise(blanks, measure=Measure.COUNT, hint=hint)
        return exercise, [_reasons(model, each) for each in asked]

    text = _("Does the graph imply each of these independences?")
    return Draft(model, text, solve, sum(map(len, firsts)) / 2 * len(ids) / _fair_size(quarry))


def _fair_size(quarry: Quarry, most: int = _MOST_VARIABLES) -> int:
    return min(len(quarry.model.variables), most)


def _terms(model: Model) -> list[_Term]:
    if not model.has_arrows:
        return [(tuple(sorted(factor.ids)), ()) for factor in model.factors]
    return [
        (tuple(group), tuple(sorted({parent for id in group for parent in model.parents[id]})))
        for group in ordered_components(model)
    ]


def _graph_of(terms: Sequence[_Term]) -> frozenset[object]:
    links = (pair for heads, _tails in terms for pair in itertools.combinations(heads, 2))
    arrows = ((tail, heads) for heads, tails in terms for tail in tails)
    return frozenset((*links, *arrows))


def _altered(model: Model, terms: Sequence[_Term], rng: random.Random) -> tuple[list[_Term], str]:
    """One variable added to a term or taken from it, and why that is wrong."""
    place = rng.randrange(len(terms))
    (heads, tails), altered = terms[place], list(terms)
    if model.has_arrows:
        earlier = [id for each, _tails in terms[:place] for id in each]
        id = rng.choice(earlier or heads)
        altered[place] = heads, tuple(sorted({*tails} ^ {id} - {*heads}))
        why = _("{name} is a parent of {others}, but is left out.")
        why = why if id in tails else _("{name} is not a parent of {others}.")
    else:
        id = rng.choice(list(model.variable_by_id))
        altered[place] = tuple(sorted({*heads} ^ {id})) or heads, ()
        why = _("It loses an edge between {name} and {others}.")
        why = why if id in heads else _("It adds an edge between {name} and {others}.")
    others = set_text(model, [each for each in heads if each != id] or heads)
    return altered, why.format(name=set_text(model, [id]), others=others)


def _product(model: Model, terms: Sequence[_Term]) -> str:
    letter = "P" if model.has_arrows else "φ"
    written = (" | ".join(symbols_of(model, ids) for ids in term if ids) for term in terms)
    return " ".join(f"{letter}({each})".replace(" ", "\u00a0") for each in written)


def factorisation(quarry: Quarry, rng: random.Random) -> Draft | None:
    model = quarry.outline(quarry.grown(rng, _MOST_FACTORISED))
    if not 0 < len(terms := _terms(model)) <= _MOST_FACTORS:
        return None
    # Two faults, alone and together, so that the right option is not the one most like the rest.
    (first, why), (second, also) = _altered(model, terms, rng), _altered(model, terms, rng)
    both = [b if a == own else a for own, a, b in zip(terms, first, second, strict=True)]
    distinct: dict[frozenset[object], tuple[list[_Term], str]] = {}
    for option in ((terms, ""), (first, why), (second, also), (both, f"{why} {also}")):
        distinct.setdefault(_graph_of(option[0]), option)
    options = list(distinct.values())
    rng.shuffle(options)
    letters = [f"({letter})" for letter in "abcd"[: len(options)]]
    lines = [
        f"{a}\u00a0{_product(model, b)}" for a, (b, _why) in zip(letters, options, strict=True)
    ]
    right = options.index((terms, ""))

    def solve() -> _Solved:
        slips = [Slip(why, [place]) for place, (_each, why) in enumerate(options) if why]
        rule = _("Two variables are joined exactly when some factor mentions both.")
        if model.has_arrows:
            rule = _("Each variable has one term, given its parents.")
        if model.has_arrows and model.potentials:
            rule = _("Each chain component has one term, given the parents of its members.")
        exercise = choice(_("factorisation"), letters, right)._replace(
            given=[Section(text=line) for line in lines], hint=rule, slips=lambda: slips
        )
        wrong = (f"{letters[int(slip.values[0])]} {slip.text}" for slip in slips)
        return exercise, [Section(lines[right], "\n".join([rule, *wrong]))]

    text = _("Which factorisation has exactly this graph?")
    merit = len(options) / 4 * len(model.variables) / _fair_size(quarry, _MOST_FACTORISED)
    return Draft(model, text, solve, merit) if len(options) > 1 else None


def parameters(quarry: Quarry, rng: random.Random) -> Draft | None:
    """The numbers of states are made up, so that one small graph gives many questions."""
    model = quarry.outline(quarry.grown(rng, _MOST_FACTORISED))
    if not 0 < len(model.factors) <= _MOST_FACTORS:
        return None
    sizes = {id: rng.choice([2, 2, 3, 3, 4]) for id in model.variable_by_id}
    free, joint = int(model.directed), math.prod(sizes.values())
    shapes = [[sizes[id] for id in factor.ids] for factor in model.factors]
    counts = [math.prod(shape[:-1]) * (shape[-1] - free) for shape in shapes]

    def solve() -> _Solved:
        lines = [
            [
                factor_symbol(factor),
                " × ".join(map(str, [*shape[:-1], f"({shape[-1]} − 1)" if free else shape[-1]])),
                str(count),
            ]
            for factor, shape, count in zip(model.factors, shapes, counts, strict=True)
        ]
        product = " × ".join(map(str, sizes.values())) + " − 1" * free
        lines += [[_("all tables"), "", str(sum(counts))], [_("joint"), product, str(joint - free)]]
        entries, text = sum(map(math.prod, shapes)), _("Those are entries. Each row sums to 1.")
        slips = [Slip(text, [a, b]) for a in (sum(counts), entries) for b in (joint - 1, joint)]
        exercise = Exercise(
            [Blank(_("all tables"), sum(counts)), Blank(_("full joint"), joint - free)],
            measure=Measure.COUNT,
            hint=f"{lines[-3][0]}:  {lines[-3][1]}",
            slips=lambda: slips * free,
        )
        return exercise, [Section(listing=Listing.of([_("table"), "", _("count")], lines))]

    text = (
        _("How many free parameters have all the tables together, and how many the full joint?")
        if free
        else _("How many entries have all the factors together, and how many the full joint?")
    )
    states = ", ".join(f"{symbol(v)}:\u00a0{sizes[id]}" for id, v in model.variable_by_id.items())
    supposing = _("Suppose that the variables have these numbers of states. {states}.")
    # A Markov network's graph does not say what its factors are.
    factors = "" if free else " " + _("The factors are {factors}.")
    factors = factors.format(factors=" ".join(map(factor_symbol, model.factors)))
    merit = len(sizes) / _fair_size(quarry, _MOST_FACTORISED)
    return Draft(model, f"{supposing.format(states=states)}{factors} {text}", solve, merit)


def _cost(steps: Sequence[Elimination]) -> list[int]:
    return [max(len(step.neighbours) for step in steps), sum(len(step.fill) for step in steps)]


def width(quarry: Quarry, rng: random.Random) -> Draft | None:
    model = quarry.outline(quarry.grown(rng, _MOST_VARIABLES))
    if not model.edges:
        return None
    order, own = rng.sample(list(model.variable_by_id), len(model.variables)), Structure.of(model)
    # A chain component's parents all share its normaliser.
    moral = Structure(own.sizes, [*own.scopes, *(tails for _heads, tails in _terms(model))])
    steps = list(map(EliminationGraph(moral).eliminate, order))
    induced, fill = _cost(steps)

    def solve() -> _Solved:
        bare = Structure(own.sizes, model.edges if model.has_arrows else own.scopes)
        unmarried = _cost(list(map(EliminationGraph(bare).eliminate, order)))
        slips = [
            Slip(
                _("That is the size of the largest clique; the width is one less."),
                [induced + 1, fill],
            ),
            Slip(_("You did not marry the parents first."), unmarried),
        ]
        lines = [
            [
                symbols_of(model, [step.variable]),
                symbols_of(model, step.neighbours),
                " ".join(edge_symbols(model, step.fill)),
            ]
            for step in steps
        ]
        rule = _(
            "Take each variable away in turn, and join its remaining neighbours. The width is the "
            "most neighbours that any has."
        )
        exercise = Exercise(
            [Blank(_("induced width"), induced), Blank(_("fill edges"), fill)],
            measure=Measure.COUNT,
            hint=rule,
            slips=lambda: slips,
        )
        result = _("The width is {width}, and the fill edges number {fill}.")
        listing = Listing.of([_("eliminate"), _("neighbours"), _("fill")], lines)
        return exercise, [Section(result.format(width=induced, fill=fill), rule, listing)]

    text = (
        _(
            "Moralise, and then eliminate in the order {order}. What is the induced width, and how "
            "many fill edges does elimination add?"
        )
        if model.has_arrows
        else _(
            "Eliminate in the order {order}. What is the induced width, and how many fill edges "
            "does elimination add?"
        )
    )
    merit = (0.5 + 0.5 * (0 < fill <= 8)) * len(order) / _fair_size(quarry)
    return Draft(model, text.format(order=symbols_of(model, order)), solve, merit)
