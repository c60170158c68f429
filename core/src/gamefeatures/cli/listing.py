"""`gamefeatures list`: what is installed, and what is wrong with it."""

import logging
from collections.abc import Callable, Iterator
from typing import Any

import click

from gamefeatures.cli.common_options import engine_of, json_option, verbose_option
from gamefeatures.cli.output import plugins_print_to_stderr, print_json, print_table
from gamefeatures.game.engine import Engine, core_of
from gamefeatures.kernel.base.errors import GameFeaturesError
from gamefeatures.kernel.discovery.feature import FeatureState
from gamefeatures.kernel.discovery.manifest import data_files_in, files_in
from gamefeatures.kernel.discovery.resolver import check_together
from gamefeatures.maps.finding import map_endings

log = logging.getLogger("gamefeatures")

Row = dict[str, Any]


def _features(engine: Engine) -> Iterator[Row]:
    features = core_of(engine).features
    for feature in features.catalog:
        description = feature.manifest.description  # This reads that of a mod which is off.
        problem = str(feature.error or "") or None
        try:
            if feature.state not in (FeatureState.INSTALLED, FeatureState.FAILED):
                check_together(features.loader.needed([feature]))
                files_in(feature.files, "experiences", (".toml",))
                files_in(feature.files, "maps", map_endings(features))
        except GameFeaturesError as error:
            problem = str(error)
        yield {
            "name": feature.name,
            "version": feature.version,
            "state": feature.state,
            "description": description,
            "problem": problem,
        }


def _experiences(engine: Engine) -> Iterator[Row]:
    for each in engine.experiences():
        yield {key: getattr(each, key) for key in ("id", "title", "description", "problem")}


def _maps(engine: Engine) -> Iterator[Row]:
    for each in engine.maps():
        yield {key: getattr(each, key) for key in ("id", "title", "experience", "problem")}


def _data(engine: Engine) -> Iterator[Row]:
    features = core_of(engine).features
    kinds = features.library.kind_names()
    for feature in features.catalog.registered():
        for kind in kinds:
            try:
                files = data_files_in(feature.files, kind, (".toml",))
            except GameFeaturesError as error:
                log.warning("Some of %s is left out: %s", feature.name, error)
                continue
            for stem, file in files.items():
                yield {"id": f"{feature.name}/{stem}", "kind": kind, "file": str(file)}


_KINDS: dict[str, Callable[[Engine], Iterator[Row]]] = {
    "features": _features,
    "experiences": _experiences,
    "maps": _maps,
    "data": _data,
}
_USUAL = ("features", "experiences", "maps")


@click.command("list")
@click.argument("kind", required=False, type=click.Choice(list(_KINDS)))
@json_option
@verbose_option
@click.pass_context
def list_installed(ctx: click.Context, kind: str | None, as_json: bool) -> None:
    """Show the installed features, experiences and maps, with their problems.

    `list data` shows the id of each data file, which patches use, and where the file is.
    """
    engine = engine_of(ctx)
    with plugins_print_to_stderr():
        found = {name: list(_KINDS[name](engine)) for name in ([kind] if kind else _USUAL)}
    if as_json:
        print_json(found[kind] if kind else found)
        return
    for name, rows in found.items():
        if not rows:
            print(f"No {'data files' if name == 'data' else name} are installed.")
            continue
        columns = [name.removesuffix("s").title(), *map(str.title, list(rows[0])[1:])]
        print_table("", columns, ([cell or "" for cell in row.values()] for row in rows))
