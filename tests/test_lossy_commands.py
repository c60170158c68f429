"""Commands over a line that loses a fifth of its datagrams, into a server's replay."""

from dataclasses import dataclass

import pytest
from processes import PATIENT, until
from relay import Relay

from gamefeatures import Engine
from gamefeatures_batch import open_replay, record
from gamefeatures_net import Server


@dataclass(frozen=True)
class Count:
    number: int


def counted_in(game):
    heard = []
    game.world.on_command(
        game.world.scope, Count, lambda _, c: heard.append((game.ticks, c.number))
    )
    return heard


def test_each_arrives_once_and_in_order_and_again_in_the_replay(engine):
    pytest.importorskip("enet")
    game = engine.open(PATIENT)
    record(game, "game.replay")
    heard, server = counted_in(game), Server(game, port=0, scheme="udp")
    with Relay(int(server.address.rpartition(":")[2]), True, 0.01, 0.2) as relay, Engine() as other:
        client = other.open(f"udp://127.0.0.1:{relay.port}{PATIENT}", wait=False)

        def step():
            game.advance(ticks=1)
            client.advance(ticks=1)

        until(lambda: step() or client.local_player)
        for number in range(60):
            client.local_player.send(Count(number))
            until(lambda due=game.ticks + 2: step() or game.ticks >= due)
        until(lambda: step() or len(heard) >= 60)
        game.advance(ticks=30)
        game.close()
    assert ([number for _, number in heard], relay.lost > 10) == ([*range(60)], True)
    again = open_replay(engine, "game.replay")
    heard_again = counted_in(again)
    again.advance(ticks=game.ticks + 1)
    assert (heard_again, again.ended, again.reason) == (heard, True, "")
