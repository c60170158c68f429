"""Real messages with parts replaced, and what it takes to apply them."""

import math

import msgspec
from msgspec.msgpack import Ext
from rogues import Rogue, say_as_server

from gamefeatures_net import messages as m

ODD = [
    *(None, True, 0, 1, -1, 2, 3, 9, 17, 2**40, 2**53, 2**63, 0.5, 1e9, -1e9, 5e-324, 1e308),
    *(math.nan, math.inf, "", "a", "A..b", "a b", "\x00", "İ", "../x", "os:system", b"x"),
    *("input.weapon.fire", "input.aimat", "input.move", "input.blocked", "Input.Dash", "hard"),
    *([], [0], [[]], [1.0], [1.0, 2.0, 3.0], ["A"], [["A", math.nan]], [None, None], {}, {"a": 1}),
    *(Ext(1, bytes(8)), Ext(1, b"\x03"), Ext(9, b"")),
]


def mangled(message, choices):
    """Each choice is three numbers: which part, what to do with it, and what to put there."""
    root = [msgspec.msgpack.decode(m.encode(message))]
    for where, how, what in choices:
        places = list(_places(root))
        holder, key = places[where % len(places)]
        other, at = places[what % len(places)]
        if how % 4 == 0 and holder is not root:
            del holder[key]
        else:
            holder[key] = msgspec.msgpack.decode(
                m.encode(other[at] if how % 4 == 1 else ODD[what % len(ODD)])
            )
    return m.encode(root[0])


def _places(holder):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], list | dict):
            yield from _places(holder[key])


def try_on_server(lan, kind, choices):
    """Let a client join and say one mangled thing. It may be put out, and nothing else."""
    rogue = Rogue(lan).join()
    tags = ("input.weapon.fire", "input.dash", "input.grenade", "input.weapon.next")
    frame = (tags, tags[:2], tags[2:], (("input.move", 1.0, 0.5), ("input.aimat", 9.0, 2.0)), "")
    said = [
        *[m.Inputs(1, rogue.id, 4, (frame,) * 4, lan.game.world.time)] * 5,
        m.Hello(m.PROTOCOL, "Ada"),
        m.Ready(1),
        m.Bye("So long."),
    ]
    rogue.say(mangled(said[kind % len(said)], choices))
    lan.step(6)
    rogue.connection.close()
    lan.until(lambda: not lan.server._changes.clients)


def try_on_client(lan, client, there, kind, choices):
    """Tell a client one mangled thing. Its game may end with a reason, and nothing else."""
    changes = lan.server._changes
    store = changes.broadcast.store
    rows = {key: record.row(0, for_owner=True) for key, record in store.records.items()}
    store.number += 1
    head = 1, store.number, lan.game.world.time, there.id, 1, 0, store.names
    cues = [(0, there.id, (1.0, 2.0), None, {"damage": 1.0})]
    events = [("shooter_core.feed:Announced", {"who": "Ada", "did": "won", "teams": ["Red", ""]})]
    said = [
        *[m.Snapshot(*head, rows, {}, [], [], cues)] * 2,
        *[m.Snapshot(*head, rows, {}, list(rows), ["a"], [])] * 2,
        m.Snapshot(*head, {}, rows, [], [], []),
        m.Events(events),
        m.NewEpoch(1, lan.game.setup.for_clients(), None, 60),
    ]
    say_as_server(lan, there, mangled(said[kind % len(said)], choices))
    for _ in range(3):
        client.advance(ticks=1)
        lan.until(lambda: client.state != "loading", ticks=0)
