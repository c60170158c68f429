"""`gamefeatures replay`."""

from __future__ import annotations

import math
from pathlib import Path

import click

from gamefeatures import Engine
from gamefeatures.commands import Launch, plugins_print_to_stderr
from gamefeatures_batch.replays.file import read
from gamefeatures_batch.replays.playing import Playback


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--enable", metavar="FEATURE", multiple=True, help="Where a loose feature is.")
@click.option("--map", "loose_map", metavar="FILE", default="", help="Where a loose map is.")
@click.option("--ignore-hashes", is_flag=True, help="Play its input, whatever comes of it.")
@click.option("--disable", metavar="FEATURE", multiple=True, help="Play its input without this.")
@click.option("--seconds", type=click.FloatRange(0, 10**9), help="Stop after this much game time.")
@click.option("--hang-seconds", type=click.FloatRange(0.1, 86_400), default=5.0, hidden=True)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
@click.option("-v", "--verbose", is_flag=True, expose_value=False, help="Show the load log.")
def replay(
    file: Path,
    enable: tuple[str, ...],
    loose_map: str,
    ignore_hashes: bool,
    disable: tuple[str, ...],
    seconds: float | None,
    hang_seconds: float,
    as_json: bool,
) -> None:
    """Play a recorded game again, and print how it went. Exits 1 if it comes to differ."""
    if math.isnan((seconds or 0) + hang_seconds):
        raise click.UsageError("nan is not a length of time.")
    began, records = read(file)
    records.close()
    with plugins_print_to_stderr():
        engine = Engine(tick_rate=began.tick_rate, dedicated=began.dedicated)
    with engine:
        launch = Launch(engine, seconds=seconds, as_json=as_json, hang_seconds=hang_seconds)
        with plugins_print_to_stderr(), launch.watching():
            for url in enable:
                engine.features.register(url)
            playback = Playback(engine, file, loose_map, disable, ignore_hashes)
            finished = launch.play(playback.game)
        extra = {"verified_to": playback.verifier.verified_to}
        launch.finish(playback.game, interrupted=not finished, extra=extra)
