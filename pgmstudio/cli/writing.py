"""Writing a model that a command has made."""

from pathlib import Path

import click

from pgmstudio.formats.files import Export
from pgmstudio.model.document import Document


def write_model(document: Document, path: Path) -> None:
    """What the format cannot hold is told on standard error."""
    export = Export(document, path)
    for loss in export.losses:
        click.echo(loss, err=True)
    export.write()
