"""`gamefeatures batch`."""

from __future__ import annotations

import json
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.progress import Progress

from gamefeatures import DataError, write_atomically
from gamefeatures.commands import (
    Launch,
    game_command,
    plugins_print_to_stderr,
    print_json,
)
from gamefeatures.files import check_replaceable, shareable
from gamefeatures_batch.matches import exports
from gamefeatures_batch.matches.chart import as_chart, is_chart
from gamefeatures_batch.matches.cluster import on_dask
from gamefeatures_batch.matches.jobs import Job, Result, failure
from gamefeatures_batch.matches.journal import Journal
from gamefeatures_batch.matches.planning import MOST_MATCHES, plan
from gamefeatures_batch.matches.summary import summarise
from gamefeatures_batch.matches.tables import how_many_ended, print_summary
from gamefeatures_batch.matches.workers import locally

_FILE = click.Path(dir_okay=False, path_type=Path)


@game_command(
    click.Option(
        ["--matches"],
        type=click.IntRange(1, MOST_MATCHES),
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
    without=["hang_seconds"],
)
def batch(launch: Launch) -> None:
    """Play many matches on the map at URL with no window, and sum them up.

    Match i has the seed plus i, and is stopped after an hour of game time unless --seconds is
    given. An interrupted batch goes on when it is run again.
    """
    options = launch.options
    _check_outputs(options)
    with plugins_print_to_stderr():
        jobs, inputs = plan(launch)
    journal = Journal(jobs, inputs)
    results = _play(jobs, journal, launch)
    lines, note = summarise(results), how_many_ended(results, jobs[0].seconds)
    whole = exports.as_json(results, lines)
    try:
        _check_outputs(options)
        if (out := options["out"]) and out.suffix.lower() == ".csv":
            write_atomically(out, exports.as_csv(results))
        elif out:
            write_atomically(out, json.dumps(whole, indent=1).encode())
        if options["chart"]:
            write_atomically(options["chart"], as_chart(lines, note))
    except DataError as error:
        raise DataError(f"{error} Run the batch again, and it goes on from here.") from None
    journal.remove()
    if launch.as_json:
        print_json(whole)
    else:
        print_summary(results, lines, note)
    raise click.exceptions.Exit(int(any(each["faults"] or not each["success"] for each in results)))


# An idle person would weaken one team.
batch.context_settings["default_map"] = {"players": 0}


def _check_outputs(options: dict[str, Any]) -> None:
    """No input is of these kinds, so none is replaced."""
    for name, suffixes, kind, is_kind in (
        ("out", (".json", ".csv"), "a batch's results", exports.is_export),
        ("chart", (".svg",), "a batch's chart", is_chart),
    ):
        if (path := options[name]) is None:
            continue
        if not (path.suffix.lower() in suffixes and path.absolute().parent.is_dir()):
            ending = " or ".join(suffixes)
            raise DataError(f"--{name} takes a {ending} file in a folder that exists, not {path}.")
        check_replaceable(path, kind, is_kind)


def _play(jobs: list[Job], journal: Journal, launch: Launch) -> list[Result]:
    done = journal.read()
    if done:
        print(f"Going on: {len(done)} of {len(jobs)} matches were played before.", file=sys.stderr)
    left = {number: job for number, job in enumerate(jobs) if number not in done}
    scheduler, workers = launch.options["scheduler"], launch.options["workers"]
    arriving = on_dask(left, scheduler) if scheduler else locally(left, workers)
    try:
        with Progress(console=Console(stderr=True), transient=True) as progress, closing(arriving):
            bar = progress.add_task("Playing", total=len(jobs), completed=len(done))
            for number, result in arriving:
                job = jobs[number]
                if other := journal.note_inputs(result.pop("inputs", {})):
                    result = failure(job, f"{other[0]} is not what it was when the batch began.")
                if result["state_hash"] is None:  # What could not be played is tried again.
                    result = shareable(result, launch.engine, job.variant.loose_map)
                else:
                    journal.add(number, result)
                done[number] = result
                progress.advance(bar)
    except KeyboardInterrupt:
        print(f"Stopped at {len(done)} of {len(jobs)}. Run it again to go on.", file=sys.stderr)
        raise click.exceptions.Exit(130) from None
    return [done[number] for number in range(len(jobs))]
