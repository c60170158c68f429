"""Commands on their way from a client to the server's handler."""

import sys
from dataclasses import dataclass, field
from random import Random

import pytest
from mangling import mangled
from rogues import Rogue

from gamefeatures import Button, CommandError, Component, Widget, WorldAction, replicated
from gamefeatures_net import messages as m


@dataclass(frozen=True)
class Buy:
    item: str
    bids: list[tuple[int, float]] = field(default_factory=list)


@dataclass
class Bag(Component):
    items: tuple[str, ...] = replicated(())


@dataclass
class Shop(Widget):
    def view(self):
        label = f"Buy ({len(self.player.state[Bag].items)})"
        return Button(label, lambda: self.player.send(Buy("axe")))


class Sell(WorldAction):
    def add_to_world(self, world, scope):
        from kit import log

        def sell(player, buy):
            log.append(buy)
            player.state[Bag].items += (buy.item,)

        world.on_command(scope, Buy, sell)


NAME = f"({__name__}):Buy"
SHOP = """
    actions = [
        { type = "AddComponents", to = "PlayerState", components = ["@:Bag"] },
        { type = "AddWidgets", widgets = [{ type = "@:Shop", slot = "HUD.Layer.Menu" }] },
        { type = "@:Sell" },
    ]
"""


@pytest.fixture
def shop(lan, write, log):
    """Serve a shop, and return an engine for a client that has it too."""

    def shop(**arguments):
        engines = lan.engine(dedicated=True), lan.engine()
        for folder in (write("shop", SHOP), write("rival", SHOP), write("extra")):
            for engine in engines:
                engine.features.register(folder)
        lan.serve("", ["shop"], engines[0], **arguments)
        return engines[1]

    return shop


def items(log):
    return [each.item for each in log]


def command(fields, name=NAME, epoch=1, after_tick=0):
    return m.Command(epoch, after_tick, name, fields if type(fields) is bytes else m.encode(fields))


def test_a_clients_buy_button_works(lan, shop, log, scheme):
    _, ada, there = lan.join(engine=shop(scheme=scheme))
    assert ada.hud.focus is not None
    ada.hud.click("Buy (0)")
    lan.until(lambda: "Buy (1)" in ada.hud.text("HUD.Layer.Menu"))
    lan.step(12)
    assert (log, there.state[Bag].items) == ([Buy("axe")], ("axe",))


def test_all_that_send_allows_at_once_is_accepted(lan, shop, log, scheme):
    _, ada, _ = lan.join(engine=shop(scheme=scheme))
    sent = [Buy(str(number), [(number, 0.5)] * 370) for number in range(64)]
    for each in sent:
        ada.send(each)
    lan.until(lambda: len(log) == 64 or not lan.game.players)
    assert (log == sent, lan.news) == (True, ["Ada joined."])


def test_a_command_waits_for_the_input_that_came_before_it(lan):
    game, seen = lan.serve(""), []
    _, ada, _ = lan.join()
    game.world.on_command(game.world.scope, Buy, lambda who, _: seen.append(who.axis("Walk")[0]))
    for step in range(1, 31):
        ada.set_axis("Walk", step)
        lan.step()
        if step % 10 == 0:
            ada.send(Buy("axe"))
    lan.until(lambda: len(seen) == 3)
    assert [at >= sent for at, sent in zip(seen, (10, 20, 30), strict=True)] == [True] * 3


def test_a_client_checks_what_it_sends_and_sends_only_for_its_own_player(lan, shop):
    client, ada, _ = lan.join(engine=shop())
    lan.game.add_player("Bo")
    lan.until(lambda: len(client.players) == 2)
    with pytest.raises(CommandError, match="Expected `str`"):
        ada.send(Buy(3))
    with pytest.raises(CommandError, match="only for its own player"):
        client.players[1].send(Buy("axe"))


CHANGES = {
    "a feature comes": (lambda game: game.set_experience(enable=["shop", "extra"]), ["early"]),
    "an option": (
        lambda game: game.set_experience(enable=["shop"], options={"net.rate": 30}),
        ["early"],
    ),
    "another handler": (lambda game: game.set_experience(enable=["rival"]), []),
    "hard travel": (lambda game: game.travel(""), []),
    "seamless travel": (lambda game: game.travel("", seamless=True), []),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_command_that_crosses_a_change_arrives_once_or_not_at_all(lan, shop, log, change):
    client, ada, _ = lan.join(engine=shop())
    make, arriving = CHANGES[change]
    ada.send(Buy("early"))
    make(lan.game)
    lan.step(6)
    lan.until(lambda: client.state != "loading" and client.local_player)
    client.local_player.send(Buy("late"))
    lan.until(lambda: "late" in items(log))
    lan.step(20)
    assert (items(log), lan.news) == ([*arriving, "late"], ["Ada joined."])


def test_a_client_whose_command_crosses_its_handlers_removal_plays_on(lan, caplog):
    game, heard = lan.serve(""), []
    client, ada, _ = lan.join()
    with game.world.scope.child() as scope:
        game.world.on_command(scope, Buy, heard.append)
        ada.send(Buy("axe"))
    lan.until(lambda: "Nothing handles it" in caplog.text)
    lan.step(6)
    assert (heard, client.ended, lan.news) == ([], False, ["Ada joined."])


@pytest.mark.parametrize(
    ("said", "reason"),
    [
        ([command({"item": 3})], "Expected `str`, got `int`"),
        ([command({})], "missing required field `item`"),
        ([command({"item": "a", "bids": [[1, float("inf")]]})], "not a finite number"),
        ([command({"item": "a" * 5000})], "over the 4,096 allowed"),
        ([command(b"\x81\xa4bids\xdd\xff\xff\xff\xff")], "truncated"),
        ([command(b"\x81\xa1x" + b"\x91" * 4000 + b"\0")], "Buy is bad"),
        ([command({"item": "a"}, after_tick=2**50)] * 500, "too many commands"),
        ([command({}, name="nothing:Here")] * 500, "too many commands"),
    ],
    ids=["type", "missing", "inf", "large", "claim", "deep", "flood", "unknown flood"],
)
def test_a_malformed_or_flooding_client_is_dropped_and_the_others_play_on(
    lan, shop, log, said, reason
):
    _, ada, _ = lan.join(engine=shop())
    rogue = Rogue(lan).join()
    for message in said:
        rogue.say(message)
    assert reason in rogue.wait_for(m.Bye).reason
    ada.send(Buy("axe"))
    lan.until(lambda: "axe" in items(log))
    assert [each.name for each in lan.game.players] == ["Ada"]


def test_a_name_imports_nothing_and_is_logged_harmlessly(lan, shop, log, caplog):
    shop()
    rogue = Rogue(lan).join()
    for name in ["this:s", "(this):s", "shop:X@this", "\x1b[2J\n" * 99] * 10:
        rogue.say(command({}, name))
    rogue.say(command({"item": "axe"}))
    lan.until(lambda: log)
    lines = [each.getMessage() for each in caplog.records]
    assert ("this" in sys.modules, len(lines), "".join(lines).isprintable()) == (False, 20, True)


def test_a_mangled_command_reaches_the_handler_well_typed_or_not_at_all(lan, shop, log):
    shop()
    random, fields = Random(1), {"item": "axe", "bids": [[1, 2.0], [3, 4.0]]}
    rogue, drops = Rogue(lan).join(), 0
    for number in range(150):
        choices = [[random.randrange(2**16) for _ in range(3)] for _ in range(random.randint(1, 2))]
        data = bytearray(mangled(fields, choices))
        if number % 3 == 0:
            data[random.randrange(len(data))] = random.randrange(256)
        whole = mangled(command(fields), choices)
        rogue.say(whole if number % 3 == 1 else command(bytes(data)))
        rogue.say(command({"item": f"mark {number}"}))
        lan.until(lambda n=number: f"mark {n}" in items(log[-1:]) or not lan.game.players)
        if not lan.game.players:
            rogue.connection.close()
            rogue, drops = Rogue(lan).join(), drops + 1
    shapes = {tuple(map(type, bid)) for each in log for bid in each.bids}
    assert ({type(each.item) for each in log}, shapes) == ({str}, {(int, float)})
    assert 20 < drops < 140
