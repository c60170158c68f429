"""The plugin's answers to the core."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from gamefeatures import Engine, Game, GameUrl, hookimpl
from gamefeatures_net.client.client import Client
from gamefeatures_net.server.server import Server
from gamefeatures_net.transports.base import HOST, PORT, NetError, Transport

if TYPE_CHECKING:
    import click


@hookimpl
def gamefeatures_transport(scheme: str) -> Transport | None:
    if scheme in ("", "ws", "wss"):
        from gamefeatures_net.transports.websocket import WebSockets

        return WebSockets(secure=scheme == "wss")
    if scheme == "udp":
        from gamefeatures_net.transports.udp import Udp

        return Udp()
    return None


@hookimpl
def gamefeatures_join(engine: Engine, url: GameUrl) -> Callable[[], Client]:
    return Client(engine, url).connect


@hookimpl
def gamefeatures_use_url(game: Game) -> None:
    options = game.url.options
    if "listen" in options and not game.online:
        where, _, more = options["listen"].partition("?")
        if more:
            raise NetError('"?listen=" takes only an address. Give a password as ?password=.')
        is_port = where.isdecimal() and len(where) <= 5
        address = GameUrl(port=int(where)) if is_port else GameUrl.parse(where)
        if address.map or address.file or address.start:
            raise NetError(f'"?listen={where}" takes a port, or an address such as 0.0.0.0:7777.')
        Server(
            game,
            address.host or HOST,
            PORT if address.port is None else address.port,
            scheme=address.scheme,
        )


@hookimpl
def gamefeatures_commands() -> list[click.Command]:
    from gamefeatures_net.command import serve

    return [serve]
