"""`gamefeatures check`."""

import contextlib
import dataclasses
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from gamefeatures.cli.common_options import json_option, verbose_option
from gamefeatures.cli.launch import FAILED
from gamefeatures.cli.output import plain, plugins_print_to_stderr, print_json
from gamefeatures.experiences.explanation import clashes_among, patch_stacks
from gamefeatures.experiences.project import PROJECT_FILE, project_face, project_file, read_project
from gamefeatures.game.engine import Engine, core_of
from gamefeatures.kernel.base.errors import DataError, GameFeaturesError
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.base.paths import exists, is_folder, local_file
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.feature_urls import named_feature, scheme_of
from gamefeatures.kernel.discovery.resolver import conflicts_of, ordered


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

    A FEATURE is a name, a folder or a wheel. Without one, all are checked. Exits 1 on a problem.
    """
    from gamefeatures.testing import check_feature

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
        # What is merely installed was not written for this host.
        installed = [] if host_game else [each.name for each in engine.features]
        if not (features or installed or loose) and host_game:
            raise DataError(
                f"Name a feature to check, or list it under `features` in {PROJECT_FILE}."
            )
        for url in features:
            if not (scheme_of(url) or exists(local_file(Path(url)))) and not named_feature(url):
                raise DataError(f"There is no feature at {url}: no such file or folder.")
            if (name := named_feature(url)) and not (loose or is_folder(Path(url))):
                engine.features[name]
    results = {}
    for url in features or (*installed, *loose):
        with plugins_print_to_stderr():
            problems = results[url] = check_feature(
                url, beside=[*loose, *features], seconds=seconds, host_game=host_game
            )
        if not as_json:
            count = f"{len(problems)} problem{'s' * (len(problems) > 1)}"
            print(plain(f"{url}: {count if problems else 'ok'}"), flush=True)
            for problem in problems:
                print(plain(f"  {problem}"))
    _tell_of_clashes(features or (*installed, *loose), loose)
    if as_json:
        print_json({url: [*map(dataclasses.asdict, found)] for url, found in results.items()})
    ctx.exit(FAILED if any(results.values()) else 0)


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


def _tell_of_clashes(checked: Sequence[str], project: Sequence[str]) -> None:
    """Each is sound alone, so a clash with another, or with one of the project's, is a notice."""
    with plugins_print_to_stderr(), Engine(project=None) as engine:
        core, found = core_of(engine), dict[str, list[FeatureRecord]]()
        for url in dict.fromkeys([*project, *checked]):
            with contextlib.suppress(GameFeaturesError):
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
