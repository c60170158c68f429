"""A server's reload reaches the clients that have the same files. Each engine has its own copy."""

from pathlib import Path

import pytest

from gamefeatures import FeatureError

CODE = """
    from dataclasses import dataclass
    from gamefeatures import Actor, Button, Component, Widget, WorldAction, replicated
    @dataclass
    class Buy:
        {field}: str
    @dataclass
    class Purse(Component):
        coins: int = replicated(0)
        size: int = 1
    @dataclass
    class Chest(Actor):
        gems: int = replicated(0)
        replicated = True
    @dataclass
    class Shop(Widget):
        def view(self):
            return Button("{label}", lambda: self.player.send(Buy("axe")))
    class Open(WorldAction):
        def add_to_world(self, world, scope):
            def sell(player, buy):
                player.pawn[Purse].coins += len(buy.{field})
                world.actors(Chest)[0].gems += 1
            world.on_command(scope, Buy, sell)
            assert {works}
"""
MANIFEST = """
    actions = [
        { type = "AddWidgets", widgets = [{ type = "shop:Shop", slot = "HUD.Layer.Menu" }] },
        { type = "shop:Open" },
    ]
"""
HERO = 'components = [{ type = "shop:Purse", size = %d }]'
URL = "/shop/hall?experience=shop/trade"


@pytest.fixture
def edit(write):
    def edit(parents, label="Buy", field="item", works=True, size=1, head="", chests=1):
        files = {
            "pawns/hero.toml": HERO % size,
            "experiences/trade.toml": 'pawn = "shop/hero"',
            "maps/hall.toml": '[[actors]]\ntype = "shop:Chest"\n' * chests,
        }
        code = CODE.format(label=label, field=field, works=works)
        return [write("shop", head + MANIFEST, files, code, parent) for parent in parents]

    return edit


@pytest.fixture
def join(lan, edit):
    """Serve the copy in "s", and return what joins with another."""
    lan.serve(URL, edit("s"))

    def join(parent, **how):
        return lan.join(parent, enable=edit(parent, **how))[0]

    return join


def reload(lan, name="shop", changed=None):
    lan.game.advance(ticks=0)  # Its own copy's modules come to the front.
    lan.game.engine.features.reload(name, changed)


def settle(lan):
    lan.step(6)
    lan.until(lambda: all(each.state != "loading" for each in lan.clients))
    lan.step(12)


def buy(lan, client):
    """Click, and return the label, and the coins, size and gems that the client then sees."""
    settle(lan)
    client.advance(ticks=0)
    label = client.local_player.hud.focus.view().label
    client.local_player.hud.click(label)
    lan.step(15)
    (purse,) = client.local_player.pawn.components
    chests = [each.gems for each in client.world.actors() if hasattr(each, "gems")]
    return label, purse.coins, purse.size, sorted(chests)


def test_new_code_reaches_a_client_which_keeps_its_pawn_and_its_values(lan, join, edit):
    client = join("a")
    assert buy(lan, client) == ("Buy", 3, 1, [1])
    pawn = client.local_player.pawn.id
    edit("sa", "Purchase", "ware", chests=2)
    client.local_player.hud.click("Buy")  # It is of the old class, and crosses the reload.
    reload(lan)
    assert buy(lan, client) == ("Purchase", 6, 1, [0, 2])
    assert (client.local_player.pawn.id, lan.news) == (pawn, ["a joined."])


def test_new_data_reaches_a_client_whatever_its_code_and_runs_no_action(lan, join, edit):
    client, changes = join("a", label="Mine"), []
    client.on_change(client.scope, changes.append)
    edit("sa", "Not imported", size=7)
    reload(lan, changed=["pawns/hero.toml"])
    assert buy(lan, client) == ("Mine", 3, 7, [1])
    assert {each.rebuilt for each in changes} == {()}


@pytest.mark.parametrize(
    ("own", "named"),
    [
        ({}, "__init__.py is different, pawns/hero.toml is different."),
        ({"label": "Own", "size": 2}, "__init__.py is different."),
        ({"label": "New"}, "pawns/hero.toml is different."),
    ],
)
def test_a_client_whose_files_differ_is_told_which_and_reloads_nothing(lan, join, edit, own, named):
    same, other = join("a"), join("b")
    edit("sa", "New", size=2)
    edit("b", **own)
    reload(lan)
    assert buy(lan, same) == ("New", 3, 2, [1])
    assert (other.success, f"from those here: {named}" in other.reason) == (False, True)
    assert other.local_player.hud.text("HUD.Layer.Menu").strip("[]") == "Buy"
    assert ([each.name for each in lan.game.players], named in lan.news[-1]) == (["a"], True)


def test_after_a_reload_a_newcomer_needs_the_same_code(lan, join, edit):
    edit("s", "New")
    reload(lan)
    with pytest.raises(FeatureError, match=r"__init__\.py is different"):
        join("a")
    assert buy(lan, join("b", label="New")) == ("New", 3, 1, [1])


def test_a_failed_reload_reaches_nobody_not_even_with_a_later_travel(lan, join, edit):
    client = join("a")
    edit("sa", "New")
    reload(lan)
    settle(lan)
    edit("sa", "Broken", works=False, size=9, head='version = "3"')
    with pytest.raises(FeatureError, match="runs on as it was"):
        reload(lan)
    lan.game.travel(URL)
    assert buy(lan, client) == ("New", 3, 1, [1])


def test_reloads_and_a_travel_between_the_same_ticks_all_reach_a_client(lan, join, edit, write):
    def tips(parent, text):
        return write("tips", 'requires = ["shop"]', {"tips.json": text}, parent=parent)

    client = join("a")
    for game, parent in ((lan.game, "s"), (client, "a")):
        game.engine.features.register(tips(parent, "1"))
        game.engine.features.register(write("extra", parent=parent))
    lan.game.set_experience(enable=["shop", "tips"])
    settle(lan)
    edit("sa", "New", head='requires = ["extra"]')
    reload(lan)
    for parent in "sa":
        tips(parent, "2")
    reload(lan, "tips")
    lan.game.travel(URL, seamless=True)
    assert buy(lan, client) == ("New", 3, 1, [1])
    assert client.features == lan.game.features == ["extra", "shop", "tips"]


def test_a_client_may_reload_before_its_server_does(lan, join, edit):
    client = join("a")
    edit("sa", "New", head='version = "2"')
    client.engine.features.reload("shop")
    settle(lan)
    reload(lan)
    assert buy(lan, client) == ("New", 3, 1, [1])


def test_a_file_that_only_code_reads_is_reloaded_too(lan, write, log):
    code = """
        from gamefeatures import WorldAction
        from kit import log
        class Read(WorldAction):
            def add_to_world(self, world, scope):
                log.append((world.authority, world.game.engine.features["sign"].read("sign.txt")))
    """
    manifest = 'actions = [{ type = "sign:Read" }]'
    folders = [write("sign", manifest, {"sign.txt": "old"}, code, parent) for parent in "sa"]
    lan.serve("", folders[:1])
    lan.join(enable=folders[1:])
    for folder in folders:
        Path(folder, "sign.txt").write_text("new")
    reload(lan, "sign")
    settle(lan)
    assert log[2:] == [(True, b"new"), (False, b"new")]


def test_a_reload_of_the_same_files_imports_nothing_on_a_client(lan, join):
    client = join("a")
    widget = client.local_player.hud.focus
    reload(lan)
    assert (buy(lan, client), client.local_player.hud.focus is widget) == (("Buy", 3, 1, [1]), True)
