"""What the Sample activity says of a Gaussian model."""

from pgmstudio.gui.activities.activity import Activity
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import PANEL_MARGINS, STRETCH, Label, column, framed
from pgmstudio.i18n import _


class NoSampling(Activity):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        reason = _(
            "The samplers and searches need discrete variables. A Gaussian model is answered "
            "exactly in Query, where each mean is also the most probable value."
        )
        parts = column(Label(_("Nothing to sample"), "heading"), Label(reason), STRETCH)
        self.panel = framed(parts, margins=PANEL_MARGINS)
        studio.answers.changed.connect(self.refresh)

    def restyle(self) -> None:
        self.refresh()

    def refresh(self) -> None:
        if self.active:
            self.studio.canvas.show_marks(self.live_marks())
            self.show_live_status()
