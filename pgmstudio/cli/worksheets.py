"""The command `pgmstudio worksheet`."""

from collections.abc import Sequence
from pathlib import Path

import click

from pgmstudio.cli.progress import progress
from pgmstudio.explain.practice.questions import KINDS, MOST_VARIANTS, variants
from pgmstudio.formats import files
from pgmstudio.formats.examples import example_to_show, names_example
from pgmstudio.i18n import _
from pgmstudio.model.errors import FileError


@click.command
@click.argument("model")
@click.argument("target", type=click.Path(path_type=Path))
@click.option(
    "--solutions", type=click.Path(path_type=Path), help=_("Also write worked solutions here.")
)
@click.option(
    "--variants",
    "count",
    type=click.IntRange(1, MOST_VARIANTS),
    default=1,
    help=_("How many variants, each with the next seed."),
)
@click.option("--seed", type=click.IntRange(1), default=1, help=_("The first variant's seed."))
@click.option(
    "--kind", multiple=True, type=click.Choice([*KINDS]), help=_("Ask only this; may be repeated.")
)
def worksheet(
    model: str, target: Path, solutions: Path | None, count: int, seed: int, kind: Sequence[str]
) -> None:
    paths = [target, *filter(None, [solutions])]
    for path in paths:
        if path.suffix.lower() != ".pdf":
            raise FileError(_("Worksheets are written to a file that ends in .pdf."), str(path))
    if solutions and solutions.resolve() == target.resolve():
        raise FileError(_("The solutions need a file of their own."), str(solutions))
    document = example_to_show(model) if names_example(model) else files.load(model)
    title = document.title or files.plain_name(Path(model)).stem
    from pgmstudio.gui.launch import go_offscreen

    go_offscreen()
    from pgmstudio.gui.practice.printing import write_sheets

    keys, seeds = list(dict.fromkeys(kind or KINDS)), range(seed, seed + count)
    with progress(_("Exporting…")) as watch:
        for done, path in enumerate(paths):
            share = watch.part((done / len(paths), (done + 1) / len(paths)))
            omitted = write_sheets(path, title, variants(document, keys, seeds, share), bool(done))
    for reason in omitted:
        click.echo(reason, err=True)
