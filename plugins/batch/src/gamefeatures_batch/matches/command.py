"""`gamefeatures batch`."""

from __future__ import annotations

import json
import sys
from contextlib import closing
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
from gamefeatures_batch.matches.chart import as_chart
from gamefeatures_batch.matches.cluster import on_dask
from gamefeatures_batch.matches.jobs import Job, Result
from gamefeatures_batch.matches.journal import Journal
from gamefeatures_batch.matches.planning import MOST_MATCHES, jobs_of
from gamefeatures_batch.matches.summary import Estimate, rounded, summarise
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
        jobs = list(jobs_of(launch))
    journal = Journal(jobs)
    results = _play(jobs, journal, options["scheduler"], options["workers"])
    lines = summarise(results)
    whole = exports.as_json(results, lines)
    try:
        if (out := options["out"]) and out.suffix.lower() == ".csv":
            write_atomically(out, exports.as_csv(results))
        elif out:
            write_atomically(out, json.dumps(whole, indent=1).encode())
        if options["chart"]:
            write_atomically(options["chart"], as_chart(lines))
    except DataError as error:
        raise DataError(f"{error} Run the batch again, and it goes on from here.") from None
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


def _play(
    jobs: list[Job], journal: Journal, scheduler: str | None, workers: int | None
) -> list[Result]:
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
    reach = "" if low is None or high is None else f" ({rounded(low)} to {rounded(high)})"
    return rounded(mean, sign) + reach
