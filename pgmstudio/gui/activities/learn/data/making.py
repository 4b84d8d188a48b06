"""Making variables from columns, as both Data and Scores offer to."""

from pgmstudio.gui.studio import Studio
from pgmstudio.i18n import _
from pgmstudio.learning.variables import with_variables


def make_variables(studio: Studio) -> None:
    """Of all the spare columns, once the data have been read."""
    names, scale = studio.data.read().judgement.spare, studio.preferences.type_scale
    if studio.session.long_edit(
        _("Make variables"), lambda source, watch: with_variables(source, names, scale, watch)
    ):
        studio.canvas.fit()
