"""The command line."""

import gc
import gettext
import io
import pkgutil
import sys
import warnings
from collections.abc import Sequence

import click

from pgmstudio.i18n import N_, _, lend_catalogue
from pgmstudio.model.errors import Error

lend_catalogue()

_COMMANDS = {
    "open": ("opening", N_("Open the window. This is the default command.")),
    "query": ("querying", N_("Print every marginal, or the most probable assignment.")),
    "sample": ("querying", N_("Draw samples, and write them to TARGET as CSV.")),
    "convert": ("exporting", N_("Write a model in the format that TARGET's ending names.")),
    "render": (
        "exporting",
        N_("Export a picture, a run or a table, in the type that TARGET ends with."),
    ),
    "learn": ("learning", N_("Learn a model from DATA, a CSV, TSV or Excel file.")),
    "worksheet": ("worksheets", N_("Write worksheets of questions on a model to TARGET, as PDF.")),
}
"""Each one's module, which is imported only to run it, and its help."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, summary = _COMMANDS[cmd_name]
        found: click.Command = pkgutil.resolve_name(f"{__name__}.{module}:{cmd_name}")
        found.help = _(summary)
        return found

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section(gettext.gettext("Commands")):
            formatter.write_dl([(name, _(summary)) for name, (_in, summary) in _COMMANDS.items()])

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or not (args[0] in _COMMANDS or args[0].startswith("-")):
            args = ["open", *args]
        return super().parse_args(ctx, args)


@click.group(
    cls=_Commands,
    subcommand_metavar="[MODEL] | COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"]},
    help=_("Draw and query probabilistic graphical models. MODEL is a file or an example's name."),
)
@click.version_option(package_name="pgmstudio")
def command() -> None:
    pass


def _complain(message: str) -> None:
    click.echo("pgmstudio: " + " ".join(message.splitlines()), err=True)


def main(arguments: Sequence[str] | None = None) -> int:
    # Importing makes many objects and no garbage; collecting as often as usual doubles its time.
    gc.set_threshold(100_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected output on Windows has a code page that lacks most names' letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_place, **_more: click.echo(message, err=True)
            command.main(arguments, "pgmstudio", standalone_mode=False)
    except Error as error:
        _complain(str(error))
        return 1
    except click.ClickException as error:
        _complain(error.format_message())
        return 2
    except click.Abort:
        return 130
    return 0
