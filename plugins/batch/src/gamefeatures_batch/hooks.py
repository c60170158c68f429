"""The plugin's answers to the core."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from gamefeatures import DataError, Engine, Game, hookimpl, local_file
from gamefeatures_batch.replays.file import LONGEST_SILENCE
from gamefeatures_batch.replays.playing import open_replay
from gamefeatures_batch.replays.recording import HASH_EVERY, record

if TYPE_CHECKING:
    import click


@hookimpl
def gamefeatures_commands() -> list[click.Command]:
    from gamefeatures_batch.matches.command import batch
    from gamefeatures_batch.replays.command import replay

    return [batch, replay]


@hookimpl
def gamefeatures_options(command: str) -> list[click.Option]:
    import click

    file = click.Path(dir_okay=False, path_type=Path)
    options = [
        click.Option(["--record"], type=file, help="Write a replay."),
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
        options.append(click.Option(["--replay"], type=file, help="Watch a replay."))
    return options if command in ("run", "play", "serve") else []


@hookimpl
def gamefeatures_open_game(
    engine: Engine, url: str, enable: tuple[str, ...], options: dict[str, Any]
) -> Game | None:
    if not options.get("replay"):
        return None
    if (
        options.get("record")
        and options["record"].resolve() == local_file(options["replay"]).resolve()
    ):
        raise DataError("--record would write over the replay that is being watched.")
    for feature in enable:
        engine.features.register(feature)
    return open_replay(engine, options["replay"], loose_map=url)


@hookimpl
def gamefeatures_use_options(game: Game, options: dict[str, Any]) -> None:
    if options.get("record"):
        record(game, options["record"], hash_every=options["hash_every"])
