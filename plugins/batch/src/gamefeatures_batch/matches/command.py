"""`gamefeatures batch`."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import product
from pathlib import Path

import click
from rich.console import Console
from rich.progress import Progress

from gamefeatures import DataError, write_atomically
from gamefeatures.commands import (
    Launch,
    game_command,
    plugins_print_to_stderr,
    print_json,
    print_table,
)
from gamefeatures_batch.matches import exports
from gamefeatures_batch.matches.jobs import Job, Result, Variant
from gamefeatures_batch.matches.journal import Journal
from gamefeatures_batch.matches.summary import Estimate, summarise
from gamefeatures_batch.matches.workers import locally, on_dask

_LONGEST_SECONDS = 3600.0
_FILE = click.Path(dir_okay=False, path_type=Path)


@game_command(
    click.Option(
        ["--matches"],
        type=click.IntRange(1, 1_000_000),
        default=20,
        show_default=True,
        help="For each variant.",
    ),
    click.Option(
        ["--workers"],
        type=click.IntRange(1, 1024),
        help="Local processes. By default, one for each core.",
    ),
    click.Option(["--scheduler"], metavar="ADDRESS", help="Play on this Dask cluster instead."),
    click.Option(
        ["--compare"], metavar="FEATURE", multiple=True, help="Play without it, and with it."
    ),
    click.Option(
        ["--vary"], metavar="KEY=A,B", multiple=True, help="Play with each value of a setting."
    ),
    click.Option(["--out"], type=_FILE, help="Write every match to a .json or .csv file."),
    click.Option(["--chart"], type=_FILE, help="Draw the summary as an .svg file."),
)
def batch(launch: Launch) -> None:
    """Play many matches on the map at URL with no window, and sum them up.

    Match i has the seed plus i. An interrupted batch goes on when it is run again.
    """
    options = launch.options
    for name, endings in (("out", (".json", ".csv")), ("chart", (".svg",))):
        path = options[name]
        if path and not (path.suffix.lower() in endings and path.absolute().parent.is_dir()):
            raise DataError(
                f"--{name} takes a {' or '.join(endings)} file in a folder that exists, not {path}."
            )
    with plugins_print_to_stderr():
        jobs = list(_jobs(launch))
    journal = Journal(launch.engine, jobs)
    results = _play(jobs, journal, options["scheduler"], options["workers"] or os.cpu_count() or 1)
    lines = summarise(results)
    whole = exports.as_json(results, lines)
    if out := options["out"]:
        write_atomically(
            out,
            exports.as_csv(results)
            if out.suffix.lower() == ".csv"
            else json.dumps(whole, indent=1).encode(),
        )
    if options["chart"]:
        write_atomically(options["chart"], exports.as_chart(lines))
    journal.remove()
    faults = [
        (each["variant"], each["seed"], f["message"]) for each in results for f in each["faults"]
    ]
    if launch.as_json:
        print_json(whole)
    else:
        rows = [
            (e.measure, e.variant, e.matches, _shown(e.value), _shown(e.change, "+")) for e in lines
        ]
        print_table("", ["Measure", "Variant", "Matches", "Mean (95% interval)", "Change"], rows)
        print_table(
            "Faults. Their matches are not in the summary", ["Variant", "Seed", "Error"], faults
        )
    raise click.exceptions.Exit(int(any(each["faults"] or not each["success"] for each in results)))


def _jobs(launch: Launch) -> Iterator[Job]:
    seconds = _LONGEST_SECONDS if launch.seconds is None else launch.seconds
    for variant in _variants(launch):
        game = variant.open(launch.engine, 0)  # What cannot start is refused once, here.
        setup, online = game.setup, game.online
        game.close()
        if online:
            raise DataError("A batch plays offline: its URL may not name a server or listen.")
        for index in range(launch.options["matches"]):
            yield Job(variant, setup, (launch.seed or 0) + index, launch.players, seconds)


def _variants(launch: Launch) -> Iterator[Variant]:
    def anywhere(url: str) -> str:
        is_path = url and url not in launch.engine.features and os.access(url, os.F_OK)
        return str(Path(url).resolve()) if is_path else url

    place, mark, start = launch.url.partition("#")
    map_name, asks, given = place.partition("?")
    base = Variant(
        "",
        (anywhere(map_name) if "." in map_name else map_name) + asks + given,
        launch.experience,
        tuple(map(anywhere, launch.enable)),
        launch.disable,
        str(Path("gamefeatures.toml").absolute()),
    )
    compared = {
        anywhere(url): launch.engine.features.register(url) for url in launch.options["compare"]
    }
    varied = [each.partition("=") for each in launch.options["vary"]]
    if wrong := [key for key, _, values in varied if not values]:
        raise DataError(f"--vary takes a setting and its values, such as {wrong[0]}=1,2,3.")
    settings = [
        [f"{key}={value}" for value in dict.fromkeys(values.split(","))]
        for key, _, values in varied
    ]
    for switches, values in product(
        product((False, True), repeat=len(compared)), product(*settings)
    ):
        on = [url for url, chosen in zip(compared, switches, strict=True) if chosen]
        words = [f"{'with' if url in on else 'without'} {name}" for url, name in compared.items()]
        off = [name for url, name in compared.items() if url not in on]
        yield replace(
            base,
            name=", ".join([*words, *values]) or "as given",
            url="?".join([base.url, *values]) + mark + start,
            enable=(*(url for url in base.enable if url not in compared), *on),
            disable=(*base.disable, *(name for name in off if _is_on(launch, base, name))),
        )


def _is_on(launch: Launch, base: Variant, name: str) -> bool:
    """A loose feature that is off need not be known to a worker at all."""
    found = launch.engine.explain(base.url, experience=base.experience, disable=base.disable)
    return any(each.name == name for each in found.features)


def _play(jobs: list[Job], journal: Journal, scheduler: str | None, workers: int) -> list[Result]:
    done = journal.read()
    if done:
        print(f"Going on: {len(done)} of {len(jobs)} matches were played before.", file=sys.stderr)
    left = {number: job for number, job in enumerate(jobs) if number not in done}
    arriving = on_dask(left, scheduler) if scheduler else locally(left, workers)
    try:
        with Progress(console=Console(stderr=True), transient=True) as progress, closing(arriving):
            bar = progress.add_task("Playing", total=len(jobs), completed=len(done))
            for number, result in arriving:
                done[number] = result
                if result["state_hash"] is not None:  # What could not start is tried again.
                    journal.add(number, result)
                progress.advance(bar)
    except KeyboardInterrupt:
        print(f"Stopped at {len(done)} of {len(jobs)}. Run it again to go on.", file=sys.stderr)
        raise click.exceptions.Exit(130) from None
    return [done[number] for number in range(len(jobs))]


def _shown(estimate: Estimate | None, sign: str = "") -> str:
    if estimate is None:
        return ""
    mean, low, high = estimate
    return f"{mean:{sign}.3g}" + ("" if low is None else f" ({low:.3g} to {high:.3g})")
