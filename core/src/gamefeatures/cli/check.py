"""`gamefeatures check`."""

import contextlib
import dataclasses
import logging
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from gamefeatures.cli.common_options import json_option, verbose_option
from gamefeatures.cli.launch import FAILED
from gamefeatures.cli.output import plain, plugins_print_to_stderr, print_json
from gamefeatures.experiences.explanation import clashes_among, patch_stacks
from gamefeatures.experiences.project import (
    PROJECT_FILE,
    Project,
    project_face,
    project_file,
    read_project,
)
from gamefeatures.game.engine import Engine, core_of
from gamefeatures.kernel.base.errors import DataError, GameFeaturesError
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.base.paths import exists, is_folder, local_file
from gamefeatures.kernel.data.patches import owner_of
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.feature_urls import named_feature, scheme_of
from gamefeatures.kernel.discovery.resolver import conflicts_of, ordered
from gamefeatures.kernel.discovery.sources import Source

log = logging.getLogger("gamefeatures")


@click.command()
@click.argument("features", metavar="[FEATURE]...", nargs=-1)
@click.option(
    "--seconds",
    type=click.FloatRange(0, 1e6),
    default=10.0,
    show_default=True,
    help="How long to play each game.",
)
@json_option
@verbose_option
@click.pass_context
def check(ctx: click.Context, features: tuple[str, ...], seconds: float, as_json: bool) -> None:
    """Check features' files, and prove that they leave no trace.

    A FEATURE is a name, a folder or a wheel. Without one, it checks the project's features and
    mods, or else all that are installed. Exits 1 on a problem.
    """
    from gamefeatures.testing.checking import check_among_mods

    with plugins_print_to_stderr(), Engine(project=None) as engine:
        loose = []
        project = read_project(project_file())
        for url in project.features:
            if not scheme_of(url) and exists(beside := project_file().parent / url):
                url = url if project_file().parent == Path() else str(beside)
            if (
                scheme_of(url)
                or url in engine.features
                or exists(local_file(Path(url).expanduser()))
            ):
                loose.append(url)
            else:
                core_of(engine).features.notice(
                    f"{PROJECT_FILE}: `features`: {url} is gone, and left out."
                )
        project_face(project_file().absolute())
        host_game = _host_game(engine, project.host_game) if project.host_game else None
        mods = _projects_mods()
        own = [*_home_of(project, engine), *loose, *mods]
        # What is merely installed was not written for this host, game or folder of mods.
        is_alone = host_game or (own and (project.first_map or project.mods))
        installed = [] if is_alone else [each.name for each in engine.features]
        if not (features or own) and host_game:
            raise DataError(
                f"Name a feature to check, or list it under `features` in {PROJECT_FILE}."
            )
        for url in features:
            if not (scheme_of(url) or exists(local_file(Path(url)))) and not named_feature(url):
                raise DataError(f"There is no feature at {url}: no such file or folder.")
            if (name := named_feature(url)) and not (loose or name in mods or is_folder(Path(url))):
                engine.features[name]
    results, others = {}, _as_mods([*loose, *features], mods)
    for url in features or dict.fromkeys([*installed, *own]):
        with plugins_print_to_stderr():
            problems = results[url] = [
                problem
                for each in _as_mods([url], mods)
                for problem in check_among_mods(each, mods.values(), others, seconds, host_game)
            ]
        if not as_json:
            count = f"{len(problems)} problem{'s' * (len(problems) > 1)}"
            print(plain(f"{url}: {count if problems else 'ok'}"), flush=True)
            for problem in problems:
                print(plain(f"  {problem}"))
    _tell_of_clashes(_as_mods(results, mods), [*loose, *mods], mods)
    if as_json:
        print_json({url: [*map(dataclasses.asdict, found)] for url, found in results.items()})
    ctx.exit(FAILED if any(results.values()) else 0)


def _projects_mods() -> dict[str, Source]:
    """Return the project's dropped-in and locked mods, by name."""
    from gamefeatures.testing.checking import quietly

    # The check has its own words for the project's `features` that are gone or broken.
    with quietly(), Engine() as engine:
        catalog = core_of(engine).features.catalog
        refused = [*catalog.refused.values()]
        mods = {each.name: each.source for each in catalog if each.source.mod}
    for reason in refused:
        log.warning("%s", reason)
    return mods


def _as_mods(urls: Iterable[str], mods: Mapping[str, Source]) -> list[str]:
    """Replace the path of a dropped-in mod by its name, so that it has its libraries."""
    found = []
    for url in urls:
        here = [name for name, each in mods.items() if Path(each.origin()) == Path(url).absolute()]
        found += here or [url]
    return found


def _home_of(project: Project, engine: Engine) -> list[str]:
    """Return the installed feature that holds the project's first map, if there is one."""
    name = owner_of(project.first_map)
    return [name] if project.first_map.startswith("/") and name in engine.features else []


def _host_game(engine: Engine, reference: str) -> Any:
    """Import the project's host from the project's folder, as running its script would."""
    sys.path.insert(0, str(Path.cwd()))
    try:
        found = ":" in reference and core_of(engine).features.library.names.resolve(reference)
        if not callable(found):
            raise DataError(f'"{reference}" is not a class or a function. Write "module:Name".')
    except DataError as error:
        raise DataError(f"{PROJECT_FILE}: `host_game`: {error}") from error.__cause__
    return found


def _tell_of_clashes(
    checked: Sequence[str], project: Sequence[str], mods: Mapping[str, Source]
) -> None:
    """Each is sound alone, so a clash with another, or with one of the project's, is a notice."""
    with plugins_print_to_stderr(), Engine(project=None) as engine:
        core, found = core_of(engine), dict[str, list[FeatureRecord]]()
        # A copy that is named by its path comes before the mod of that name.
        for url in sorted(dict.fromkeys([*project, *checked]), key=lambda each: each in mods):
            with contextlib.suppress(GameFeaturesError):
                if url in mods:
                    core.features.catalog.add_for_check(mods[url])
                found[url] = core.run(core.features.register(url, Path.cwd()))
        together: set[FeatureRecord] = set()
        for roots in found.values():
            with contextlib.suppress(GameFeaturesError):  # The check has said what is wrong.
                needed = core.features.loader.needed(roots)
                patch_stacks(core.features, [*needed])
                together.update(needed)
        order = [*map(normal_name, read_project(project_file()).order)]
        names = {each.name for url in checked for each in found.get(url, ())}
        active = ordered(together, order)
        for clash in clashes_among(active, patch_stacks(core.features, active)):
            winner, rivals = (
                core.features[clash.winner],
                map(core.features.__getitem__, clash.losers),
            )
            can_meet = any(
                not (
                    conflicts_of(winner, {each.name: each})
                    or conflicts_of(each, {winner.name: winner})
                )
                for each in rivals
            )
            if can_meet and not names.isdisjoint([clash.winner, *clash.losers]):
                core.features.notice(str(clash))
