"""`gamefeatures play`."""

from __future__ import annotations

import secrets
import sys
from pathlib import Path

import click

from gamefeatures.commands import Launch, game_command, plain, plugins_print_to_stderr
from gamefeatures.files import files_read
from gamefeatures_display.app import App
from gamefeatures_display.choices import enabled_by
from gamefeatures_display.games import Games
from gamefeatures_display.screen import Screen
from gamefeatures_display.screenshots import check_screenshot
from gamefeatures_display.window import NoScreenError

_TEXT_SECONDS = 30.0
_TEXT_STEP = 5.0

_SCREENSHOT = click.Option(
    ["--screenshot"],
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Save the last frame as a picture. With --seconds, it needs no screen.",
)
_WATCH = click.Option(
    ["--watch"],
    is_flag=True,
    help="Reload files as they are saved, and offer every map, feature and setting.",
)


@game_command(_SCREENSHOT, _WATCH, seed=None, url=False)
def play(launch: Launch) -> None:
    """Play in a window: the map at URL, or else the menu.

    Escape pauses, F3 shows what is going on inside, and F11 fills the screen.
    """
    screenshot: Path | None = launch.options["screenshot"]
    if screenshot:
        check_screenshot(screenshot, launch.engine)
    try:
        screen = Screen(launch.engine, unseen=bool(screenshot and launch.seconds is not None))
    except NoScreenError as error:
        print(f"{plain(error)} Here is a short game as text instead.", file=sys.stderr)
        _play_as_text(launch)
        return
    with screen:  # It outlasts the game's end, of which a feature may want a picture.
        with plugins_print_to_stderr(), files_read() as inputs:
            app = App(launch, screen)
            finished = app.run()
            if screenshot:
                check_screenshot(screenshot, launch.engine, inputs)
                screen.save(screenshot)
        launch.options = app.launch.options
        if launch.as_json or launch.seconds is not None or app.game.world.faults or not finished:
            launch.finish(app.game, interrupted=not finished)
        with plugins_print_to_stderr():
            launch.end(app.game)


def _play_as_text(launch: Launch) -> None:
    launch.seed = secrets.randbits(32) if launch.seed is None else launch.seed
    launch.players, interrupted = 0, False
    left = _TEXT_SECONDS if launch.seconds is None else launch.seconds
    with plugins_print_to_stderr():
        if (game := launch.open_by_option()) is None:
            launch.url = launch.url or _demonstration(launch)
            game = launch.open_url()
        launch.begin(game)
        try:
            while left > 0 and not game.ended:
                game.advance(seconds=min(left, _TEXT_STEP))
                left -= _TEXT_STEP
                news = [item for report in game.reports().values() for item in report.items()]
                print(plain(f"{game.world.time:5.0f} s  {_as_words(dict(news))}"))
        except KeyboardInterrupt:
            interrupted = True
    launch.finish(game, interrupted=interrupted)


def _demonstration(launch: Launch) -> str:
    """Return the URL of the game that the menu would offer, playing itself if it can."""
    engine, games = launch.engine, Games(launch.engine)
    meant = [games.own] if games.own else games.extended_by(enabled_by(launch)) or games.all
    if not meant:
        return ""
    url, mark, start = meant[0].face.first_map.partition("#")
    settings = engine.explain(url, enable=launch.enable, disable=launch.disable).settings
    plays_itself = any(each.get("autoplay") is False for each in settings.values())
    return url + "?autoplay" * plays_itself + mark + start


def _as_words(value: object) -> str:
    if not isinstance(value, dict):
        return str(value)
    return "  ".join(f"{key}: {_as_words(each)}" for key, each in value.items() if each is not None)
