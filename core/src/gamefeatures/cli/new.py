"""`gamefeatures new`: a project to start from."""

import importlib.util
import keyword
import re
import secrets
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

import click

from gamefeatures.cli.common_options import engine_of, json_option, verbose_option
from gamefeatures.cli.output import plain, print_json
from gamefeatures.game.engine import Engine, core_of
from gamefeatures.kernel.base.errors import DataError, GameFeaturesError
from gamefeatures.kernel.base.files import draft_in, move
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.base.paths import walk

_ONLY_FOR = re.compile(r"^@(shooter|plain) ?(.*\n)", re.MULTILINE)


@click.command()
@click.argument("name")
@click.option("--plain", "is_plain", is_flag=True, help="Make it for any game, not the shooter.")
@click.option("--game", "is_game", is_flag=True, help="Make a whole game of your own, in a window.")
@json_option
@verbose_option
@click.pass_context
def new(ctx: click.Context, name: str, is_plain: bool, is_game: bool, as_json: bool) -> None:
    """Make a folder NAME with a feature or a game that runs, and its tests."""
    if is_plain and is_game:
        raise click.UsageError("--plain makes a feature, and --game a game. Choose one.")
    engine, package, folder = engine_of(ctx), normal_name(name), Path(name)
    if not re.fullmatch("[a-z][a-z0-9_]{0,60}(?<!_)", package) or keyword.iskeyword(package):
        raise DataError(
            f'"{name}" cannot be a feature\'s name. Use letters, digits and _, as in "jetpack".'
        )
    if re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", package):
        raise DataError(f'"{name}" cannot be a feature\'s name: Windows keeps it for a device.')
    if folder.exists():
        raise DataError(f"{folder} already exists, and is left as it is.")
    if package in engine.features or importlib.util.find_spec(package):
        raise DataError(f'"{package}" is already the name of a feature or a Python module.')
    kind = "plain" if is_plain or "shooter_core" not in engine.features else "shooter"
    template = _game_template(engine) if is_game else files("gamefeatures.cli") / "scaffold"
    written = _write(template, folder, package, kind)
    if as_json:
        print_json({"folder": str(folder), "files": written})
        return
    game = (
        f"play --enable ./{name}" if kind == "shooter" else f'run "" --enable ./{name} --seconds 1'
    )
    steps = [f"gamefeatures check ./{name}", f"gamefeatures {game}"]
    steps = [f"cd {name}", "gamefeatures play"] if is_game else steps
    print(plain("\n  ".join([f"Made {folder}. Next:\n", *steps])))


def _game_template(engine: Engine) -> Traversable:
    """The window's plugin has it, since the core knows of no kind of game. Nothing is imported."""
    features = core_of(engine).features
    try:
        features.loader.needed([features["display"]])
    except GameFeaturesError as error:
        raise DataError(
            f"--game needs the plugin `display`, which `pip install .` in a clone of gamefeatures "
            f"installs. {error}"
        ) from None
    return features["display"].files / "new_game"


def _write(template: Traversable, folder: Path, package: str, kind: str) -> list[str]:
    """Write it all beside its place first, so that a failure leaves no half of it."""
    words, written = package.title().replace("_", " "), []
    fills = {"NAME": package, "TITLE": words.replace(" ", ""), "WORDS": words}
    fills["UNIQUE"] = f"{package[:40]}-{secrets.token_hex(4)}"
    try:
        with draft_in(folder.parent) as draft:
            for path, file in walk(template):
                text = _ONLY_FOR.sub(lambda e: e[2] * (e[1] == kind), file.read_text("utf-8"))
                written.append(path.removesuffix(".txt").replace("NAME", package))
                target = draft / "project" / written[-1]
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_text(re.sub("|".join(fills), lambda e: fills[e[0]], text), "utf-8")
            move(draft / "project", folder)
    except OSError as error:
        raise DataError(f"{folder} cannot be made: {error.strerror}.") from None
    return written
