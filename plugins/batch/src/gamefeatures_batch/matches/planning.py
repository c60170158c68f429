"""From the command's options to the matches that are to be played."""

from __future__ import annotations

import math
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

from gamefeatures import DataError, local_file
from gamefeatures.commands import Launch
from gamefeatures.files import files_read, project_file, shareable
from gamefeatures_batch.matches.inputs import files_of
from gamefeatures_batch.matches.jobs import Job, Variant, code_hash

MOST_MATCHES = 100_000
_MOST_VARIANTS = 1000
_LONGEST_SECONDS = 3600.0
# An earlier `#` is part of a loose map's path.
_START = re.compile(r"(?:#[^#?./\\]*)?$")


def plan(launch: Launch) -> tuple[list[Job], set[Path]]:
    """Return the matches, and the files that they are known to depend on before any is played."""
    with files_read() as inputs:
        jobs = list(_jobs(launch))
    # Whole folders, for code may read its own files in any way.
    for name in {stamp.name for job in jobs for stamp in job.setup.features}:
        inputs.update(files_of(launch.engine.features[name]))
    return jobs, {*inputs, Path(jobs[0].variant.project)}


def _jobs(launch: Launch) -> Iterator[Job]:
    seconds = _LONGEST_SECONDS if launch.seconds is None else launch.seconds
    names = Counter[str]()
    for variant in _variants(launch):
        game = variant.open(launch.engine, 0)  # What cannot start is refused once, here.
        if game.url.file:
            url = replace(game.url, file=str(local_file(Path(game.url.file)).resolve()))
            game.close()
            variant = replace(variant, url=str(url), loose_map=url.file)
            game = variant.open(launch.engine, 0)
        name = shareable(variant.name, launch.engine, variant.loose_map)
        names[name] += 1  # Two may have differed only in what is not shared.
        variant = replace(variant, name=name if names[name] == 1 else f"{name} ({names[name]})")
        setup, code, online = game.setup, code_hash(game), game.online
        game.close()
        if online:
            raise DataError("A batch plays offline: its URL may not name a server or listen.")
        for index in range(launch.options["matches"]):
            yield Job(variant, setup, code, (launch.seed or 0) + index, launch.players, seconds)


def _variants(launch: Launch) -> Iterator[Variant]:
    features = launch.engine.features

    def anywhere(url: str) -> str:
        path = local_file(Path(url))
        is_path = url and url not in features and os.access(path, os.F_OK)
        return str(path.resolve()) if is_path else url

    compared = {anywhere(url): features.register(url) for url in launch.options["compare"]}
    settings = [_values(each) for each in launch.options["vary"]]
    _check_count(2 ** len(compared) * math.prod(map(len, settings)), launch.options["matches"])
    enable = [url for url in launch.enable if features.register(url) not in compared.values()]
    disable = [name for name in launch.disable if name not in compared.values()]
    cut = next(_START.finditer(launch.url)).start()
    project = str(project_file().absolute())
    for switches, values in product(
        product((False, True), repeat=len(compared)), product(*settings)
    ):
        on = [url for url, chosen in zip(compared, switches, strict=True) if chosen]
        words = [f"{'with' if url in on else 'without'} {name}" for url, name in compared.items()]
        off = [name for url, name in compared.items() if url not in on]
        variant = Variant(
            ", ".join([*words, *values]) or "as given",
            "?".join([launch.url[:cut], *values]) + launch.url[cut:],
            launch.experience,
            (*map(anywhere, enable), *on),
            tuple(disable),
            project,
        )
        yield _without(off, variant, launch) if off else variant


def _values(option: str) -> list[str]:
    key, _, values = option.partition("=")
    if not values:
        raise DataError(f"--vary takes a setting and its values, such as {key}=1,2,3.")
    return [f"{key}={value}" for value in dict.fromkeys(values.split(","))]


def _check_count(variants: int, matches: int) -> None:
    if variants > _MOST_VARIANTS:
        raise DataError(f"--compare and --vary give more than {_MOST_VARIANTS:,} variants.")
    if variants * matches > MOST_MATCHES:
        raise DataError(
            f"{variants} variants of {matches:,} matches are more than {MOST_MATCHES:,} in all."
        )


def _without(names: list[str], variant: Variant, launch: Launch) -> Variant:
    """Disable only what would be on. A loose feature that is off need not be known to a worker."""
    found = launch.engine.explain(
        variant.url, experience=variant.experience, enable=variant.enable, disable=variant.disable
    )
    present = [each.name for each in found.features if each.name in names]
    return replace(variant, disable=(*variant.disable, *present))
