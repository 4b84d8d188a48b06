"""Findings, assignments and marginals on a grid, as shades of grey."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from pgmstudio.explain.text import pretty
from pgmstudio.graphs.lattice import Layer, layers
from pgmstudio.i18n import _, pgettext
from pgmstudio.inference.problem import hard_states
from pgmstudio.model.document import Document
from pgmstudio.model.evidence import Evidence, Finding, hard
from pgmstudio.model.table import Floats
from pgmstudio.model.variable import Variable


class Picture(NamedTuple):
    """`shades` run from 0 for the first state to 1 for the last, and are NaN where unknown."""

    title: str
    layer: Layer
    shades: Floats
    of_findings: bool = False
    beliefs: Mapping[str, Floats] | None = None

    @property
    def key(self) -> str:
        states = self.layer.variables[0].states
        if states in (("white", "black"), (pgettext("name", "white"), pgettext("name", "black"))):
            return ""
        return _("white {first}, black {last}").format(
            first=pretty(states[0]), last=pretty(states[-1])
        )


def pictures(
    document: Document,
    chosen: Mapping[int, int],
    beliefs: Mapping[str, Floats] | None,
    exact: Mapping[str, Floats] | None,
) -> list[Picture]:
    """A layer that is mostly observed shows its findings, and comes first."""
    observed, shown = hard_states(document.findings), []
    for layer in layers(document.model):
        name, count = pretty(layer.name), len(layer.variables)
        if 2 * sum(variable.id in observed for variable in layer.variables) > count:
            title = _("Observed {name}").format(name=name)
            shown.append(Picture(title, layer, _states(layer, observed), of_findings=True))
            continue
        own = []
        if any(variable.id in chosen for variable in layer.variables):
            title = _("Assignment {name}").format(name=name)
            own.append(Picture(title, layer, _states(layer, {**observed, **chosen})))
        for title, given in ((_("Beliefs {name}"), beliefs), (_("Exact {name}"), exact)):
            if given:
                own.append(
                    Picture(title.format(name=name), layer, _means(layer, given), beliefs=given)
                )
        waiting = _("No numbers yet {name}").format(name=name and f"({name})")
        shown += own or [Picture(waiting, layer, _states(layer, observed))]
    return sorted(shown, key=lambda picture: not picture.of_findings)


def _states(layer: Layer, states: Mapping[int, int]) -> Floats:
    indices = np.array([states.get(variable.id, np.nan) for variable in layer.variables], float)
    shades: Floats = indices / (len(layer.variables[0].states) - 1)
    return shades.reshape(-1, layer.columns)


def _means(layer: Layer, beliefs: Mapping[str, Floats]) -> Floats:
    """The beliefs may date from before an edit."""
    ramp = np.linspace(0, 1, len(layer.variables[0].states))
    unknown = ramp * np.nan
    rows = (beliefs.get(variable.name, unknown) for variable in layer.variables)
    means: Floats = np.array([row if len(row) == len(ramp) else unknown for row in rows]) @ ramp
    return means.reshape(-1, layer.columns)


def after_click(picture: Picture, variable: Variable, findings: Evidence) -> Finding | None:
    """An observed image's pixel goes round its states; any other is also let go after the last."""
    finding, count = findings.get(variable.id), len(variable.states)
    state = count if finding is None or finding.state is None else finding.state
    return hard(variable, (state - 1) % count) if state or picture.of_findings else None
