"""The command `pgmstudio open`."""

import sys

import click

from pgmstudio.gui.launch import launch


@click.command
@click.argument("model", required=False)
def open(model: str | None) -> None:
    sys.exit(launch(model))
