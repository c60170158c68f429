"""Network play: a server that decides, and clients that follow and predict."""

from gamefeatures_net.server.server import Server
from gamefeatures_net.transports.base import Connection, Listener, NetError, Options, Transport

__all__ = ["Connection", "Listener", "NetError", "Options", "Server", "Transport"]
