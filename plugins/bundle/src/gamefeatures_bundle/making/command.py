"""`gamefeatures bundle`."""

import importlib.util
import signal
import sys
from pathlib import Path

import click

from gamefeatures import GameFeaturesError
from gamefeatures.commands import plain, plugins_print_to_stderr, print_json


@click.command()
@click.option("--name", required=True, help="The name of the program, and of its folder.")
@click.option(
    "--out",
    metavar="DIR",
    default="dist",
    show_default=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Where to put that folder.",
)
@click.option("--zip", "as_zip", is_flag=True, help="Also pack it, as DIR/NAME.zip.")
@click.option(
    "--with", "added", metavar="NAME", multiple=True, help="Add a feature or an installed library."
)
@click.option("--without", metavar="FEATURE", multiple=True, help="Leave a feature out.")
@click.option("--dry-run", is_flag=True, help="Only say what it would hold.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
def bundle(
    name: str,
    out: Path,
    as_zip: bool,
    added: tuple[str, ...],
    without: tuple[str, ...],
    dry_run: bool,
    as_json: bool,
) -> None:
    """Make a program of the game, for players who have no Python.

    It holds the game of gamefeatures.toml, or with none, all the installed features.
    """
    from gamefeatures_bundle.making.building import build
    from gamefeatures_bundle.making.contents import gather
    from gamefeatures_bundle.making.destination import Destination

    destination = Destination(out, name, as_zip)
    if not dry_run and importlib.util.find_spec("PyInstaller") is None:
        raise GameFeaturesError(
            "Bundling needs PyInstaller, which is not installed. Run: pip install pyinstaller"
        )
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it tidies up, too.
    with plugins_print_to_stderr():
        contents = gather(name, added, without)
    report: dict[str, object] = {
        "features": contents.features,
        "distributions": {each.name: each.version for each in contents.distributions},
        "left_out": contents.left_out,
    }
    lines = [f"Features: {', '.join(contents.features)}"]
    lines += [f"Distributions: {', '.join(each.name for each in contents.distributions)}"]
    lines += [f"Left out: {each}" for each in contents.left_out]
    if not dry_run:
        print(plain(f"Bundling {contents.title}..."), file=sys.stderr)
        with destination.staging() as folder:
            unlicensed = build(contents, folder)
        size = sum(e.lstat().st_size for e in destination.folder.rglob("*") if not e.is_dir())
        report |= {"folder": destination.folder, "bytes": size, "no_licence_text": unlicensed}
        lines += [f"No licence text was found for {each}." for each in unlicensed]
        lines += [f"Made {destination.folder} ({size / 1e6:.0f} MB)."]
        if packed := destination.zip:
            report |= {"zip": packed, "zip_bytes": packed.stat().st_size}
            lines += [f"Made {packed} ({packed.stat().st_size / 1e6:.0f} MB)."]
    if as_json:
        print_json(report)
    else:
        print(plain("\n".join(lines)))
