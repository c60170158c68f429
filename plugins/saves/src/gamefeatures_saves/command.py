"""`gamefeatures saves`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from gamefeatures.commands import plain, print_json, print_table
from gamefeatures_saves.file import Summary, read
from gamefeatures_saves.saving import discard_parked
from gamefeatures_saves.slots import Slots

_file = click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")


@click.group()
def saves() -> None:
    """List saved games, show one, or discard its parked state. No feature is imported."""


@saves.command("list")
@click.argument("folder", required=False, type=click.Path(True, file_okay=False, path_type=Path))
@_json
def list_(folder: Path | None, as_json: bool) -> None:
    """List the saves in FOLDER, or else your own. The newest comes first."""
    slots = Slots(folder or "")
    rows = [
        {
            "file": each.path.relative_to(slots.folder).as_posix(),
            "title": each.title,
            "time": each.time.astimezone().isoformat(" ", "seconds"),
            "map": each.summary.game.map if each.summary else None,
            "map_title": each.summary.game.map_title if each.summary else None,
            "error": each.error or None,
        }
        for each in slots.all(inner=True)
    ]
    if as_json:
        print_json({"folder": str(slots.folder), "saves": rows})
        return
    print(plain(f"{'Saves' if rows else 'There are no saves'} in {slots.folder}"))
    table = [
        (e["file"], e["title"], e["time"], e["error"] or e["map_title"] or e["map"] or "")
        for e in rows
    ]
    print_table("", ["File", "Title", "Saved", "Map"], table)


@saves.command()
@_file
@_json
def show(file: Path, as_json: bool) -> None:
    """Check that a save is whole, and print what it is made of."""
    summary, _ = read(file)
    facts = _facts(summary)
    if as_json:
        print_json(facts)
        return
    game = summary.game
    lines = {
        **({"Title": summary.label.title} if summary.label.title else {}),
        "Map": game.map or "(empty)",
        "Experience": game.experience,
        "Played": f"{game.ticks / game.tick_rate:.2f} s in {game.ticks} ticks",
        "Settings": ", ".join(f"{key}={text}" for key, text in facts["settings"].items()),
        "Parked": ", ".join(summary.parked) or "(none)",
    }
    print_table("", ["", ""], [(name, text) for name, text in lines.items() if text])
    print_table("", ["Feature", "Version"], [(e.name, e.version) for e in game.features])


@saves.command()
@_file
@click.argument("features", metavar="FEATURE...", nargs=-1, required=True)
def discard(file: Path, features: tuple[str, ...]) -> None:
    """Delete from a save the parked state of features that will not come back."""
    discard_parked(file, features)
    print(plain(f"{file} no longer holds anything of {', '.join(features)}."))


def _facts(summary: Summary) -> dict[str, Any]:
    game, time = summary.game, summary.label.time
    return {
        "format": summary.format,
        "title": summary.label.title,
        "time": time and time.isoformat(),
        "map": game.map,
        "experience": game.experience,
        "ticks": game.ticks,
        "settings": game.settings | game.options,
        "features": [{"name": each.name, "version": each.version} for each in game.features],
        "parked": list(summary.parked),
    }
