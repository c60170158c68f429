"""`gamefeatures schema`."""

import json
import logging
import re
from functools import cache
from pathlib import Path

import click

import gamefeatures
from gamefeatures.cli.common_options import engine_of, json_option, verbose_option
from gamefeatures.cli.json_schema import Schema, SchemaMaker
from gamefeatures.cli.output import plain, plugins_print_to_stderr, print_json
from gamefeatures.experiences.files import ActionSet, Experience
from gamefeatures.experiences.plan import UserChoices, plan_game
from gamefeatures.experiences.project import Project
from gamefeatures.game.code_snapshot import packages_of
from gamefeatures.game.engine import Engine, core_of
from gamefeatures.kernel.base.errors import DataError, GameFeaturesError
from gamefeatures.kernel.base.files import check_replaceable, write_atomically
from gamefeatures.kernel.discovery.manifest import Manifest, TagFile
from gamefeatures.kernel.features.action import Action
from gamefeatures.kernel.world.templates import ActorTemplate
from gamefeatures.maps.map_data import MapData

log = logging.getLogger("gamefeatures")

# The one-space indent tells the schemas that this command wrote from the user's own.
_START = re.compile(rb'{\r?\n "\$schema": "[^"]+",\r?\n "title": ')


@click.command()
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="schemas",
    show_default=True,
    help="The folder to write to.",
)
@click.option("--enable", metavar="FEATURE", multiple=True, help="Also know this loose feature.")
@json_option
@verbose_option
@click.pass_context
def schema(ctx: click.Context, out: Path, enable: tuple[str, ...], as_json: bool) -> None:
    """Write a JSON Schema for each kind of data file, with the installed plugins' classes."""
    engine = engine_of(ctx)
    with plugins_print_to_stderr():
        for url in enable:
            engine.features.register(url)
        schemas = _schemas(engine)
    if as_json:
        print_json(schemas)
        return
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DataError(f"{out} cannot be made: {error.strerror}.") from None
    files = {out / f"{name}.schema.json": document for name, document in schemas.items()}
    for file in files:
        check_replaceable(file, "a schema that this command wrote", _START.match)
    for file, document in files.items():
        write_atomically(file, json.dumps(document, indent=1).encode())
    print(plain(f"Wrote {', '.join(schemas)} to {out}, each as NAME.schema.json."))


def _schemas(engine: Engine) -> dict[str, Schema]:
    features = core_of(engine).features
    library = features.library
    actions = {"actions": tuple[Action, ...]}
    kinds: dict[str, tuple[type, dict[str, object]]] = {
        "feature": (Manifest, {**actions}),
        "experiences": (Experience, {**actions}),
        "action_sets": (ActionSet, {**actions}),
        "maps": (MapData, {"actors": tuple[ActorTemplate, ...], "objects": tuple[str, ...]}),
        "tags": (TagFile, {}),
        "gamefeatures": (Project, {}),
        **{kind: (getattr(gamefeatures, name), {}) for kind, name in library.core_kinds.items()},
    }
    for feature in features.catalog.registered():
        if feature in features.catalog.dormant:
            log.warning(
                "%s is the project's. To import it too, name it with --enable.", feature.name
            )
            continue
        try:
            features.queue.run(features.load(feature.name))
            kinds |= {
                k: (library.class_of(feature, k), {})
                for k in feature.manifest.data
                if k.isidentifier()
            }
            for name in (e for e in library.ids("experiences") if e.startswith(f"{feature.name}/")):
                for action_set in features.queue.run(
                    plan_game(features, Project(), "", UserChoices(name))
                ).action_sets:
                    action_set.build(dedicated=False)
        except GameFeaturesError as error:
            log.warning("Some of %s is left out: %s", feature.name, error)
    packages = packages_of(list(features.catalog))
    ids = cache(library.ids)  # Each call lists folders, which is slow on Windows.
    return {
        name: SchemaMaker(library, packages, ids).document(name, cls, **overrides)
        for name, (cls, overrides) in kinds.items()
    }
