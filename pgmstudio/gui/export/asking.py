"""Exporting from the window: asking which steps, and which file."""

from typing import TYPE_CHECKING, Any

from pgmstudio.formats.atomic import write_atomically
from pgmstudio.gui.dialogs import Role, ask, tell
from pgmstudio.gui.export import recording
from pgmstudio.gui.export.subjects import SUBJECTS, Subject, run_of
from pgmstudio.gui.freeing import let_go_later
from pgmstudio.gui.waiting import awaited, progress
from pgmstudio.i18n import _
from pgmstudio.model.errors import Cancelled, Error

if TYPE_CHECKING:
    from pgmstudio.gui.window import Window


def _part_of_run(window: "Window") -> Subject[Any]:
    player = window.shown_run().player
    count, most = player.length, recording.MOST_STEPS
    if count <= most:
        return run_of(None)
    first = min(player.position, count - most)
    accepted = ask(
        window,
        _("Export steps {first} to {last}?").format(first=first, last=first + most),
        _(
            "The run has {count} steps, and a file takes {most}. "
            "For other steps, move the player to the first of them."
        ).format(count=count, most=most),
        {True: (_("&Export"), Role.AcceptRole), False: (_("Cancel"), Role.RejectRole)},
    )
    if not accepted:
        raise Cancelled(_("Cancelled."))
    return run_of(range(first, first + most + 1))


def export(window: "Window", key: str) -> None:
    """The content is taken first, so that nobody names a file only to hear there is none."""
    window.studio.session.finishing_input.emit()
    window.pause()
    content = None
    try:
        subject = _part_of_run(window) if key == "run" else SUBJECTS[key]
        # A run always takes a while.
        patience = 0 if key == "run" else 1
        with progress(window, _("Preparing…"), patience) as watch:
            watch.check()
            content = subject.take(window, watch)
        types = {each.name: each.suffixes for each in subject.types}
        path = window.files.choose_target(_("Export"), types)
        if path and (file_type := subject.type_of(path.suffix)):
            with progress(window, _("Exporting…"), patience) as watch:
                data = file_type.write(content, watch)
                watch.check()
                awaited(watch, lambda _watch: write_atomically(path, data), writes=True)
            window.files.report_export(path)
    except Cancelled:
        pass
    except Error as error:
        tell(window, _("Nothing was exported."), str(error))
    let_go_later(window, content)
