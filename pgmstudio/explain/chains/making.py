"""How a sampler's chain comes about: acceptances, kernels, and the matrix that results."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from pgmstudio.explain.chains.story import ChainStory, Origin
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.numbers import AsFractions, significant
from pgmstudio.explain.text import Tone, symbol, symbols
from pgmstudio.i18n import _
from pgmstudio.inference.markov import samplers
from pgmstudio.model.chain import Chain
from pgmstudio.model.document import Document
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import Watch

_MOST_MEASURED_STATES = 8


def _matrix(story: ChainStory, digits: int) -> Listing:
    columns = dict(zip(story.chain.states, story.chain.matrix.T, strict=True))
    # A large table's columns are sized from a few rows, which here may hold only zeros.
    width = digits + 9 if len(story.names) > _MOST_MEASURED_STATES else 0
    headings = [name.center(width, "\N{FIGURE SPACE}") for name in story.names]
    return story.by_state(columns, digits)._replace(headings=[_("from"), *headings])


def _exactly(value: float, digits: int) -> str:
    """As a fraction, where that is short and the decimal does not end."""
    ends = math.isclose(float(f"{value:.{digits}g}"), value, rel_tol=1e-13)
    return significant(value, digits if ends else AsFractions(digits))


def _trap_warning(story: ChainStory, text: str) -> list[Section]:
    return [] if story.long_run.unique else [Section(_("This sampler is trapped"), text)]


def metropolis_origin(proposal: Chain) -> Origin:
    made = samplers.metropolis(proposal)
    return Origin(made.chain, sections=partial(_metropolis_sections, made))


def _metropolis_sections(
    made: samplers.Metropolis, story: ChainStory, digits: int
) -> list[Section]:
    weights, proposal = made.proposal.target.entries, made.proposal.matrix
    moves = np.argwhere(proposal * (1 - np.eye(len(proposal))))

    def product(x: int, y: int) -> str:
        return f"({significant(weights[x], digits)}×{significant(proposal[x, y], digits)})"

    def cell(row: int, column: int) -> str:
        x, y = moves[row]
        return (
            f"{story.names[x]} → {story.names[y]}",
            f"{product(y, x)} / {product(x, y)}",
            _exactly(float(made.ratios[x, y]), digits),
            _exactly(float(made.acceptance[x, y]), digits),
        )[column]

    table = Listing(
        ["x → y", "w(y)Q(y→x) / w(x)Q(x→y)", _("ratio"), _("accept")],
        len(moves),
        cell,
        tone=lambda row: Tone.RESULT if made.acceptance[tuple(moves[row])] < 1 else None,
    )
    return [
        *_trap_warning(
            story, _("Some states cannot be reached from others, so it can miss the target.")
        ),
        Section(_("Accept with probability min(1, ratio)"), listing=table),
        Section(
            _("The chain that results"),
            _("T(x→y) = Q(x→y) × accept. A rejected move stays at x."),
            _matrix(story, digits),
        ),
    ]


def gibbs_origin(document: Document, kernel: int | str, start: int, watch: Watch) -> Origin:
    """`kernel` is the id of the one variable that is redrawn, or the scan over them all."""
    model, findings = document.model, document.findings
    updated, scan = (None, kernel) if isinstance(kernel, str) else ([kernel], "in-order")
    free = samplers.free_variables(model, findings)
    chain = samplers.gibbs(model, findings, updated, scan, watch, brief=len(free) > 2)
    count = len(chain.states)
    return Origin(
        chain.with_part("start", np.eye(1, count, start if start < count else 0)),
        _("A state lists {names}").format(names=symbols(free, most=10)),
        partial(_gibbs_sections, free, model.variable_by_id[updated[0]] if updated else scan),
    )


def _gibbs_sections(
    free: Sequence[Variable], kernel: Variable | str, story: ChainStory, digits: int
) -> list[Section]:
    kernels = [f"K({symbol(variable)})" for variable in free]
    warning = _trap_warning(
        story,
        _("Zeros in the tables make some assignments unreachable by changing one variable."),
    )
    if isinstance(kernel, Variable):
        heading, warning = f"T = K({symbol(kernel)})", []
        text = _(
            "{name} is redrawn given all the others, which stay as they are. That keeps the "
            "posterior stationary, but alone it cannot change the others."
        ).format(name=symbol(kernel))
    elif kernel == "in-order":
        heading = f"T = {' '.join(kernels)}"
        text = _("A step redraws each variable in turn: the product of their kernels.")
    else:
        heading = f"T = ({' + '.join(kernels)}) / {len(free)}"
        text = _("A step redraws one variable, picked at random: the average of their kernels.")
    compared = {_("posterior"): story.chain.target.entries, "π": story.long_run.stationary}
    return [
        *warning,
        Section(heading, text, _matrix(story, digits)),
        Section(
            _("The posterior is stationary"),
            "" if story.long_run.unique else _("But so is π, where the chosen start leads."),
            story.by_state(compared, digits),
        ),
    ]
