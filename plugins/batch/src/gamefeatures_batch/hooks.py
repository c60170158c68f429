"""The plugin's answers to the core."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gamefeatures import DataError, Engine, Game, Needed, hookimpl, local_file
from gamefeatures_batch.replays.file import LONGEST_SILENCE, needs_of
from gamefeatures_batch.replays.playing import open_replay
from gamefeatures_batch.replays.recording import HASH_EVERY, NOT_FROM_A_SAVE, record
from gamefeatures_batch.replays.writing import check_target, file_for_each_game

if TYPE_CHECKING:
    import click

log = logging.getLogger("gamefeatures.batch")


@hookimpl
def gamefeatures_read_needs(file: Path) -> list[Needed] | None:
    return needs_of(file)


@hookimpl
def gamefeatures_commands() -> list[click.Command]:
    from gamefeatures_batch.bisecting.command import bisect
    from gamefeatures_batch.matches.command import batch
    from gamefeatures_batch.replays.command import replay

    return [batch, bisect, replay]


@hookimpl
def gamefeatures_options(command: str) -> list[click.Option]:
    import click

    file = click.Path(dir_okay=False, path_type=Path)
    options = [
        click.Option(["--record"], type=file, callback=_files, help="Write a replay."),
        click.Option(
            ["--hash-every"],
            metavar="TICKS",
            type=click.IntRange(1, LONGEST_SILENCE),
            default=HASH_EVERY,
            show_default=True,
            help="How often a replay notes the state.",
        ),
    ]
    if command == "play":
        # Eager, so that `--record` can be checked against it.
        options.append(click.Option(["--replay"], type=file, is_eager=True, help="Watch a replay."))
    return options if command in ("run", "play", "serve") else []


@hookimpl
def gamefeatures_open_game(
    engine: Engine, url: str, enable: tuple[str, ...], options: dict[str, Any]
) -> Game | None:
    if not options.get("replay"):
        return None
    for feature in enable:
        engine.features.register(feature)
    return open_replay(engine, options["replay"], loose_map=url)


@hookimpl
def gamefeatures_use_options(game: Game, options: dict[str, Any]) -> None:
    if options.get("record") and game.resumed:  # From the window's menu.
        log.warning("%s This one is played without a replay.", NOT_FROM_A_SAVE)
    elif options.get("record"):
        record(game, next(options["record"]), hash_every=options["hash_every"])


def _files(ctx: click.Context, option: click.Parameter, path: Path | None) -> Iterator[Path] | None:
    """Refuse a bad file before any game opens. From the menu, one command plays many."""
    if path is None:
        return None
    if isinstance(ctx.params.get("load"), Path):
        raise DataError(f"{NOT_FROM_A_SAVE} Leave out --record or --load.")
    watched = ctx.params.get("replay")
    check_target(path, [local_file(watched)] if isinstance(watched, Path) else [])
    return file_for_each_game(path)
