"""Asking where to write a file."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from pgmstudio.gui.dialogs import Role, ask
from pgmstudio.i18n import _


def choose_target(
    parent: QWidget, title: str, suggestion: Path, types: Mapping[str, Sequence[str]]
) -> Path | None:
    """A name without a known ending, such as `lecture 1.2`, gets that of the chosen type."""
    filters = {f"{name} (*{' *'.join(endings)})": endings[0] for name, endings in types.items()}
    usual = next(iter(filters.values()))
    dialog = QFileDialog(parent, title, str(suggestion.parent), ";;".join(filters))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(usual)
    dialog.filterSelected.connect(lambda text: dialog.setDefaultSuffix(filters.get(text, usual)))
    dialog.selectFile(suggestion.name + usual)
    accepted = dialog.exec()
    dialog.deleteLater()
    if not accepted:
        return None
    name = dialog.selectedFiles()[0]
    if any(name.lower().endswith(tuple(endings)) for endings in types.values()):
        return Path(name)
    path = Path(name + filters.get(dialog.selectedNameFilter(), usual))
    # The dialog has asked only about the name as it was typed.
    return path if not path.exists() or _may_replace(parent, path) else None


def _may_replace(parent: QWidget, path: Path) -> bool | None:
    return ask(
        parent,
        _("“{name}” already exists.").format(name=path.name),
        _("Replacing it would lose what it holds."),
        {False: (_("Cancel"), Role.RejectRole), True: (_("&Replace"), Role.DestructiveRole)},
    )
