"""`gamefeatures serve`."""

from __future__ import annotations

import faulthandler
import secrets
import signal
import sys

import click

from gamefeatures.commands import Launch, game_command, plain, plugins_print_to_stderr
from gamefeatures_net.server.server import Server
from gamefeatures_net.stopping import when_stopped
from gamefeatures_net.transports.base import HOST, PORT

_FILE = click.Path(exists=True, dir_okay=False)


@game_command(
    click.Option(
        ["--host"], default=HOST, show_default=True, help="0.0.0.0 lets other machines in."
    ),
    click.Option(
        ["--port"],
        type=click.IntRange(0, 65535),
        default=PORT,
        show_default=True,
        help="0 picks a free one.",
    ),
    click.Option(
        ["--password"],
        help="Only clients that know it may join. Or set GAMEFEATURES_PASSWORD.",
    ),
    click.Option(
        ["--transport"], metavar="SCHEME", default="", help="ws (the default), wss or udp."
    ),
    click.Option(["--certificate"], type=_FILE, help="A PEM file, which makes it wss."),
    click.Option(["--key"], type=_FILE, help="The certificate's key, if it is in another file."),
    without=["players"],
    seed=None,
)
def serve(launch: Launch) -> None:
    """Run the map at URL as a dedicated server, until its game ends or it is stopped."""
    options = launch.options
    if options["password"] == "":  # Most likely a shell variable that was never set.
        raise click.UsageError("--password is empty. For a game without one, leave it out.")
    launch.seed = secrets.randbits(32) if launch.seed is None else launch.seed
    with plugins_print_to_stderr():
        game = launch.open()
        launch.begin(game)
        heard: list[int] = []

        def stop(number: int, frame: object) -> None:
            """Let the tick finish, or half of it would be saved. A second Ctrl-C does not wait."""
            if not heard:
                # It needs no lock of Python's, so it ends the process whatever the tick is doing.
                faulthandler.dump_traceback_later(launch.hang_seconds, exit=True, file=2)
            heard.append(number)
            signal.signal(signal.SIGINT, signal.default_int_handler)
            game.end(reason="The server was shut down.")

        when_stopped(stop)
        server = Server(
            game,
            options["host"],
            options["port"],
            scheme=options["transport"],
            password=options["password"] or "",
            certificate=options["certificate"],
            key=options["key"],
            news=_say,
        )
        _say(f"Serving {game.map} on {server.address}")
        finished = launch.play(game)
        heard.append(0)  # The last save may take as long as it needs.
        faulthandler.cancel_dump_traceback_later()
    launch.finish(game, interrupted=not finished or signal.SIGINT in heard)


def _say(line: str) -> None:
    print(plain(line), file=sys.stderr, flush=True)
