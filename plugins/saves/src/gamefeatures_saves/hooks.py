"""The plugin's answers to the core."""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gamefeatures import DataError, Engine, Game, GameFeaturesError, Needed, hookimpl
from gamefeatures.state import StateChange, StateData
from gamefeatures_saves.autosave import Autosaver
from gamefeatures_saves.file import check_target, looks_like_one, read_summary
from gamefeatures_saves.migrations import migrated
from gamefeatures_saves.renames import Renamer
from gamefeatures_saves.saving import load, log, mods_left_off, save
from gamefeatures_saves.slots import Slots

if TYPE_CHECKING:
    import click

    from gamefeatures.commands import Host

_AUTOSAVER = "saves.autosaver"
"""The key under which a command's options hold its server's Autosaver."""
_MENUS = "saves.menus"
"""And the key of its window's SaveMenus."""


@hookimpl
def gamefeatures_read_needs(file: Path) -> list[Needed] | None:
    with file.open("rb") as stream:
        is_ours = looks_like_one(stream.read(4096))
    return [each.needed() for each in read_summary(file).game.features] if is_ours else None


@hookimpl
def gamefeatures_update_state(data: StateData, changes: list[StateChange]) -> StateData:
    if renaming := [each for each in changes if each.renames]:
        data = Renamer(renaming).state(data)
    return migrated(data, [each for each in changes if each.versions])


@hookimpl
def gamefeatures_commands() -> list[click.Command]:
    from gamefeatures_saves.command import saves

    return [saves]


@hookimpl
def gamefeatures_options(command: str) -> list[click.Option]:
    import click

    file = click.Path(dir_okay=False, path_type=Path)
    options = [
        # Eager, so that other options can be checked against it.
        click.Option(
            ["--load"], type=file, is_eager=True, help="Go on from a saved game, in place of URL."
        ),
        click.Option(["--save"], type=file, help="Save the game at its end."),
    ]
    return options if command in ("run", "play", "serve") else []


@hookimpl
def gamefeatures_open_game(
    engine: Engine,
    url: str,
    enable: tuple[str, ...],
    disable: tuple[str, ...],
    options: dict[str, Any],
) -> Game | None:
    source, target = options.get("load"), options.get("save")
    if target:
        check_target(target)
    if target and engine.dedicated and target.exists() and target.stat().st_size and not source:
        # The same command, run again, would put a new world in place of the old.
        raise DataError(f"{target} holds a game. Go on with it by `--load {target}`, or move it.")
    if not source:
        return None
    game = load(engine, source, enable=enable, disable=disable, url=url)
    for name in mods_left_off(game, source, disable):
        log.warning('"%s" is not in the save, and stays off. `--enable %s` adds it.', name, name)
    return game


@hookimpl
def gamefeatures_use_options(game: Game, options: dict[str, Any]) -> None:
    if game.engine.dedicated and game.world.authority:
        count = game.world.settings["saves"]["autosaves"]
        target = partial(Slots.of(game).next_autosave, count, f"server-{options.get('port', 0)}")
        if path := options.get("save"):
            target = partial(Path, path)
        options[_AUTOSAVER] = Autosaver(game, target, title="Server", report=partial(_tell, game))


@hookimpl
def gamefeatures_use_host(game: Game, host: Host, options: dict[str, Any]) -> None:
    from gamefeatures_saves.menus.entries import SaveMenus

    options[_MENUS] = SaveMenus(game, host)


@hookimpl
def gamefeatures_finish_game(game: Game, options: dict[str, Any]) -> None:
    if menus := options.pop(_MENUS, None):
        menus.leave()
    if autosaver := options.get(_AUTOSAVER):
        autosaver.start()
        autosaver.wait()
    elif options.get("save"):
        save(game, options["save"])


def _tell(game: Game, path: Path | None, error: GameFeaturesError | None) -> None:
    print(f"The game was not saved: {error}" if error else f"Saved to {path}", file=sys.stderr)
    if error and game.ended:
        game.end(success=False)
