"""`gamefeatures enable` and `disable`: switch a feature in `gamefeatures.toml`."""

from collections.abc import Callable
from pathlib import Path

import click

from gamefeatures.cli.common_options import engine_of, json_option, verbose_option
from gamefeatures.cli.output import plain, plugins_print_to_stderr, print_json
from gamefeatures.experiences.files import EMPTY_EXPERIENCE
from gamefeatures.experiences.plan import UserChoices, plan_game
from gamefeatures.experiences.project import (
    EVERY_EXPERIENCE,
    PROJECT_FILE,
    Project,
    project_file,
    read_project,
)
from gamefeatures.game.engine import Engine, core_of
from gamefeatures.kernel.base.errors import GameFeaturesError
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.discovery.feature_urls import named_feature, scheme_of


def _switch_command(command: Callable[..., None]) -> click.Command:
    experience = click.option(
        "--experience",
        metavar="ID",
        default=EVERY_EXPERIENCE,
        help='The experience to change. The default, "*", means all of them.',
    )
    command = experience(json_option(verbose_option(click.pass_context(command))))
    return click.command()(click.argument("feature")(command))


@_switch_command
def enable(ctx: click.Context, feature: str, experience: str, as_json: bool) -> None:
    """Switch FEATURE on, in gamefeatures.toml.

    FEATURE is a name, a path or a URL.
    """
    _switch(ctx, feature, experience, "enable", as_json)


@_switch_command
def disable(ctx: click.Context, feature: str, experience: str, as_json: bool) -> None:
    """Switch FEATURE off, in gamefeatures.toml."""
    _switch(ctx, feature, experience, "disable", as_json)


def _switch(ctx: click.Context, url: str, experience: str, verb: str, as_json: bool) -> None:
    from gamefeatures.cli.project_editor import edit_project  # It imports tomlkit.

    engine = engine_of(ctx)
    features, name = core_of(engine).features, named_feature(url)
    is_known = name is not None and name in features
    with plugins_print_to_stderr():
        # A download may take long, so it comes before the lock.
        if verb == "disable" and name and (is_known or _is_enabled(name)):
            names = [name]  # One that is broken or uninstalled can still be switched off.
        elif name and is_known:
            names = [features.catalog.register(features[name]).name]
        else:
            names = [each.name for each in features.queue.run(features.obtain(url))]
        with edit_project(project_file()) as editor:
            engine_of(ctx)  # Another command may have added a feature meanwhile.
            if verb == "enable" and not is_known:
                editor.add_feature_url(_as_listed(url))
            if experience not in (EVERY_EXPERIENCE, EMPTY_EXPERIENCE):
                owner, stem, _ = features.library.find("experiences", experience, short=True)
                experience = f"{owner.name}/{stem}"
            broken_before = _problem(engine, editor.project(), experience)
            for name in names:
                editor.switch(experience, name, on=verb == "enable", listed=name in features)
            if (problem := _problem(engine, editor.project(), experience)) and not broken_before:
                raise GameFeaturesError(f"{problem}\n{PROJECT_FILE} was not changed.")
    if as_json:
        print_json({"experience": experience, verb: names, "file": str(project_file())})
    else:
        where = "every experience" if experience == EVERY_EXPERIENCE else experience
        print(plain(f"{verb.title()}d {', '.join(names)} for {where}, in {project_file()}."))


def _as_listed(url: str) -> str:
    """A path was typed from the current folder, but the project's count from its own."""
    is_here = project_file().absolute().parent == Path.cwd()
    return url if is_here or scheme_of(url) else str(Path(url).expanduser().resolve())


def _is_enabled(name: str) -> bool:
    layers = read_project(project_file()).experiences.values()
    return any(name in map(normal_name, layer.enable) for layer in layers)


def _problem(engine: Engine, project: Project, experience: str) -> GameFeaturesError | None:
    choices = UserChoices(EMPTY_EXPERIENCE if experience == EVERY_EXPERIENCE else experience)
    try:
        core_of(engine).run(plan_game(core_of(engine).features, project, "", choices))
    except GameFeaturesError as error:
        return error
    return None
