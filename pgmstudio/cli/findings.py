"""The findings that commands take."""

from collections.abc import Sequence
from dataclasses import replace

import click

from pgmstudio.formats.typed.names import read_findings
from pgmstudio.formats.typed.sequences import with_typed
from pgmstudio.i18n import _
from pgmstudio.model.document import Document

evidence_option = click.option(
    "-e",
    "--evidence",
    multiple=True,
    metavar="VAR=STATE",
    help=_("A finding. Also VAR!=STATE, likelihoods such as VAR=0.2,0.8, or a real value."),
)
saved_evidence_option = click.option(
    "--saved-evidence", is_flag=True, help=_("Also apply the findings in the file.")
)


def asked_of(
    document: Document, typed: Sequence[str], saved: bool, length: int | None = None
) -> Document:
    """The document with just the findings to apply."""
    document = document if saved else document.without_findings()
    if document.slices or length is not None:
        return with_typed(document, typed, length)
    variables, found = document.unrolled.variables, read_findings(document.unrolled, typed)
    by_id = {variables[name].id: finding for name, finding in found.items()}
    return replace(document, findings={**document.findings, **by_id})
