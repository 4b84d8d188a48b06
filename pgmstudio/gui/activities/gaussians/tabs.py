"""The Query panel's tabs for a Gaussian model: every marginal, and the joint of a selection."""

from collections.abc import Callable, Hashable

from PySide6.QtWidgets import QWidget

from pgmstudio.explain.gaussians.marginals import (
    joint_sections,
    marginal_section,
    marginals_listing,
)
from pgmstudio.explain.listing import Section
from pgmstudio.gui.activities.query.joint import selected_ids
from pgmstudio.gui.activities.query.question import Question
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import STRETCH, column
from pgmstudio.gui.widgets.sections import Sections
from pgmstudio.i18n import _
from pgmstudio.inference.gaussian import query
from pgmstudio.inference.gaussian.density import Gaussian
from pgmstudio.model.gaussian_wiring import output_of
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import Watch


def selected_variable(studio: Studio) -> Variable | None:
    """A selected node stands for its output, or for its last edge."""
    model, ids = studio.session.model, selected_ids(studio.session)
    selection = studio.session.selection
    if selection.size != 1 or not ids:
        return None
    key = selection.edges[0][1] if selection.edges else selection.nodes[0]
    output = output_of(model.factor_by_id[key]) if key in model.factor_by_id else key
    return model.variable_by_id.get(ids[-1] if output is None else output)


class MarginalsTab(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio, self.sections = studio, Sections(studio.preferences)
        self.setLayout(column(self.sections, STRETCH))

    def rest(self) -> None:
        pass

    def refresh(self) -> None:
        answers, model = self._studio.answers, self._studio.session.model
        self.sections.setEnabled(not answers.stale)
        if answers.stale:
            return
        if answers.gaussian is None or not model.variables:
            waiting = _("Each variable's mean and standard deviation will be listed here.")
            self.sections.show_sections([Section(text=waiting)])
            return
        beliefs, others = answers.gaussian
        digits, variable = (
            self._studio.preferences.working_digits,
            selected_variable(self._studio),
        )
        first = Section(text=_("Select a variable to see its curve or ellipse."))
        if variable:
            beside = [(title, tone, each[variable.name]) for tone, (title, each) in others.items()]
            first = marginal_section(
                _("Marginal of {name}"), variable, beliefs[variable.name], beside, digits
            )
        listing = marginals_listing(model, beliefs, digits, variable)
        self.sections.show_sections([first, Section(listing=listing)])


class RealJointTab(Question[tuple[list[Variable], Gaussian]]):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, _("Joint distribution"))
        self.sections = Sections(studio.preferences)
        self.view = self.sections
        self.setLayout(column(self.caption, self.obstacle, self.sections, STRETCH, spacing=6))

    def can_ask(self) -> bool:
        return self.studio.answers.gaussian is not None

    def work(self) -> tuple[Hashable, Callable[[Watch], tuple[list[Variable], Gaussian]]] | None:
        document, ids = self.studio.session.document, selected_ids(self.studio.session)
        model, variables = document.model, [document.model.variable_by_id[id] for id in ids]
        if not ids:
            return None

        def answer(watch: Watch) -> tuple[list[Variable], Gaussian]:
            joint = query.joint(model, document.findings, ids, watch)
            joint_sections(variables, joint, 1)  # The joint remembers what is slow to read.
            return variables, joint

        return ids, answer

    def show_answer(self) -> None:
        hint = _("Select two variables, with Ctrl-click or a rubber band, to see their ellipse.")
        self.caption.say(hint * (len(selected_ids(self.studio.session)) < 2))
        digits = self.studio.preferences.working_digits
        self.sections.show_sections(joint_sections(*self.answer, digits) if self.answer else ())
