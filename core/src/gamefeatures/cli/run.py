"""`gamefeatures run`: a game with no window, as fast as it goes."""

from collections import Counter

import click

from gamefeatures.cli.launch import Launch, game_command
from gamefeatures.cli.output import plugins_print_to_stderr, print_table
from gamefeatures.experiences.setup import Change
from gamefeatures.game.game import Game


@game_command(click.Option(["--profile"], is_flag=True, help="Show each feature's time."))
def run(launch: Launch) -> None:
    """Play the map at URL with no window, and print how it went.

    Exits 1 if the game had faults, or a feature ended it as a failure.
    """
    with plugins_print_to_stderr():
        game = launch.open()
        launch.begin(game)
        profiles, first = _profile(game) if launch.options["profile"] else [], game.ticks
        finished = launch.play(game)
    seconds = sum(map(Counter, profiles), Counter[str]())
    costs = {name: 1000 * each / max(1, game.ticks - first) for name, each in seconds.most_common()}
    if not launch.as_json:
        rows = [(n, f"{ms:.3f}", f"{seconds[n] / seconds.total():.0%}") for n, ms in costs.items()]
        print_table("", ["Feature", "ms a tick", "Share"], rows)
    launch.finish(game, interrupted=not finished, extra={"profile": costs} if profiles else None)


def _profile(game: Game) -> list[dict[str, float]]:
    """Return a list that has the profile of each world that the game comes to."""
    profiles = [game.world.profile(game.world.scope)]

    def follow(change: Change) -> None:
        if change.travel:
            profiles.append(game.world.profile(game.world.scope))

    game.on_change(game.scope, follow)
    return profiles
