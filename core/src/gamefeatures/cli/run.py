"""`gamefeatures run`: a game with no window, as fast as it goes."""

from gamefeatures.cli.launch import Launch, game_command
from gamefeatures.cli.output import plugins_print_to_stderr


@game_command()
def run(launch: Launch) -> None:
    """Play the map at URL with no window, and print how it went.

    Exits 1 if the game had faults, or a feature ended it as a failure.
    """
    with plugins_print_to_stderr():
        game = launch.open()
        launch.begin(game)
        finished = launch.play(game)
    launch.finish(game, interrupted=not finished)
