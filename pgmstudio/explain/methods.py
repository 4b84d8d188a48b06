"""What each method is called on screen."""

from pgmstudio.explain.text import capitalised
from pgmstudio.i18n import _


def method_title(method: str, maximises: bool = False) -> str:
    """As it stands inside a sentence. One with no title here goes by its name in scripts."""
    return {
        "junction-tree": _("junction tree"),
        "enumeration": _("enumeration"),
        "elimination": _("variable elimination"),
        "belief-propagation": _("max-product") if maximises else _("belief propagation"),
        "mean-field": _("mean field"),
        "forward": _("forward sampling"),
        "rejection": _("rejection sampling"),
        "likelihood-weighting": _("likelihood weighting"),
        "gibbs": _("Gibbs sampling"),
        "metropolis": _("Metropolis–Hastings"),
        "icm": _("iterated conditional modes"),
        "annealing": _("simulated annealing"),
        "genetic": _("genetic search"),
    }.get(method, method)


def method_heading(method: str, maximises: bool = False) -> str:
    return capitalised(method_title(method, maximises))
