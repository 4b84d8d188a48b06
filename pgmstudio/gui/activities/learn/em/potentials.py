"""Fitting the potentials of an undirected model, an iteration at a time."""

from collections.abc import Callable

from pgmstudio.explain.em.gradient import GradientStory
from pgmstudio.explain.em.story import setting
from pgmstudio.explain.text import Tone
from pgmstudio.gui.activities.learn.em.iterating import Iterating
from pgmstudio.gui.canvas.marks import Key, Marks
from pgmstudio.gui.editors.number_boxes import real_box
from pgmstudio.gui.remembering import Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import Label, check_box, column, form, framed, row
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _, pgettext
from pgmstudio.learning.em.rows import hidden_in
from pgmstudio.learning.potentials import Optimiser, PotentialFit, PotentialOptions
from pgmstudio.model.watch import Watch

_TOLERANCE = 1e-4
"""The last digit that is usually shown."""


class PotentialsTopic(Iterating[GradientStory]):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, _("Learn potentials"))
        self.about = Label()
        self.optimiser = Segments(
            pgettext("which steps", "Steps"),
            {Optimiser.GRADIENT: _("Gradient"), Optimiser.LBFGS: _("L-BFGS")},
            lambda _how: self.restart(),
        )
        self.start = Segments(
            _("Start"), {"ones": _("All ones"), "current": _("Current")}, lambda _at: self.restart()
        )
        self.has_prior = check_box(_("Gaussian, σ² ="), self.restart)
        self.variance = real_box(0.001, 1, self.restart, decimals=3)
        self.variance.setAccessibleName(_("Variance of the prior"))
        self._form = form(
            {
                pgettext("which steps", "Steps"): self.optimiser,
                _("Start"): self.start,
                _("Prior"): row(self.has_prior, self.variance),
                _("Most iterations"): self.iterations,
                _("Seed"): self.seed,
            }
        )
        hint = _(
            "Each weight grows where the data have its entry more often than the model expects. "
            "Plain gradient steps can be checked by hand; L-BFGS needs far fewer."
        )
        buttons = self.start_buttons(to_end=True)
        setup = column(self.about, self._form, Label(hint, "muted"), buttons, spacing=10)
        self.assemble(framed(setup), {"details": (_("All tables"), self.details)})

    def remembered(self) -> Remembered:
        yield "optimiser", self.optimiser
        yield "start", self.start
        yield "prior", self.has_prior
        yield "variance", self.variance
        yield from super().remembered()

    def prepare(self) -> Callable[[Watch], GradientStory]:
        self.about.say("")
        self.variance.setEnabled(self.has_prior.isChecked())
        source, data = self.session.source, self.studio.data.require()
        self.about.say(setting(source, data))
        self._form.setRowVisible(self.seed, bool(hidden_in(source, data)))
        options = PotentialOptions(
            self.variance.value() if self.has_prior.isChecked() else None,
            self.iterations.value(),
            _TOLERANCE,
            self.optimiser.choice,
            self.start.choice,
            self.seed.value(),
        )
        return lambda watch: GradientStory(
            PotentialFit(source, data, options, recorded=True, watch=watch)
        )

    def marks(self, story: GradientStory, position: int) -> Marks:
        in_model, in_data = map(self.by_name, story.marginals(position))
        return Marks(
            in_model,
            in_data,
            bars_by_circles=True,
            outlines=self.outlines(story.focus),
            legend=[Key("tick", Tone.RESULT, _("the data; the bars are the model's"))],
        )
