"""Peers that say whatever they are told to."""

import msgspec

from gamefeatures_net import Options
from gamefeatures_net import messages as m
from gamefeatures_net.transports.base import transport_for

REQUEST = (
    b"GET / HTTP/1.1\r\nHost: x\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)


def encoded(message):
    return message if isinstance(message, bytes) else m.encode(message)


class Rogue:
    """A client."""

    def __init__(self, lan):
        self.lan, self.heard = lan, []
        transport = transport_for(lan.game.engine, lan.server.address.rpartition("://")[0])
        self.connection = transport.connect("127.0.0.1", lan.port, Options(largest=2**24))
        lan.stack.callback(self.connection.close)

    def say(self, message):
        self.connection.send(encoded(message))

    def wait_for(self, kind):
        def has_come():
            self.heard += map(m.read_from_server, self.connection.receive())
            return any(isinstance(each, kind) for each in self.heard) or self.connection.closed

        self.lan.until(has_come)
        return next((each for each in self.heard if isinstance(each, kind)), None)

    def get_ready(self, name, token):
        self.say(m.Hello(m.PROTOCOL, name))
        self.say(m.Ready(self.wait_for(m.NewEpoch).epoch, token))

    def join(self, name="Rogue", token=b""):
        self.get_ready(name, token)
        self.id = self.wait_for(m.Snapshot).player
        return self


def say_as_server(lan, player, *messages):
    for message in messages:
        lan.server._client_of(player).connection.send(encoded(message))


def snapshot(**values):
    """One that a client which has just joined takes for news, and which changes nothing."""
    empty = m.Snapshot(1, 10**6, 0.0, 0, 0, 10**6, [], {}, {}, [], [], [])
    return msgspec.structs.replace(empty, **values)


def frame(data, first=0x82):
    """A short WebSocket frame from a client. Its mask is zero."""
    return bytes([first, 0x80 | len(data), 0, 0, 0, 0]) + data
