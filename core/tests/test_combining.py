"""Many features on one game's data: patches that add up, their order, and lists of files."""

import logging
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Annotated

import msgspec
import pytest

from gamefeatures import Actor, Component, DataListChanged, FeatureError, GameFeaturesError
from gamefeatures.testing import check_feature


@dataclass(frozen=True)
class Bonus:
    add: int = 0
    multiply: int = 1
    remove: bool = False


@dataclass(frozen=True)
class Loot:
    items: tuple[str, ...] = ()
    weight: float = 10
    price: Annotated[int, msgspec.Meta(le=1000)] = 7
    odds: dict[str, float] = field(default_factory=dict)
    chance: Annotated[float, msgspec.Meta(le=1)] = 1
    coins: dict[str, int] = field(default_factory=lambda: {"gold": 2, "tin": 3})
    size: tuple[int, int] = (2, 3)
    bonuses: tuple[Bonus, ...] = (Bonus(5, 7),)
    curse: Bonus | None = None


@dataclass
class Hinge(Component):
    squeak: int = 2


@dataclass
class Door(Actor):
    width: int = 4
    keys: list[str] = field(default_factory=lambda: ["iron"])


FILES = {
    "loot/chest.toml": 'items = ["sword", "stick"]\nweight = 3\nodds = { gem = 0.5, map = 0.1 }',
    "loot/rare/urn.toml": "",
    "actors/door.toml": 'type = "@:Door"\ncomponents = ["@:Hinge"]',
    "maps/hall.toml": """
        actors = [
            { name = "Gate", type = "@:Door", position = [1, 1], components = ["@:Hinge"] },
            { name = "lamp", position = [2, 2] },
            { name = "rug", position = [3, 3] },
        ]
    """,
    "maps/cave.tmx": """<map orientation="orthogonal" width="9" height="9" tilewidth="8"
        tileheight="8"><objectgroup><object id="1" name="gate" type="door" x="1" y="1">
        <properties><property name="width" value="6"/></properties><point/></object>
        <object id="2" name="lamp" x="2" y="2"><point/></object></objectgroup></map>""",
}
HOARD = """
    data.loot = "@:Loot"
    settings = { luck = 3, gods = ["sun"] }
    limits.luck = { max = 9 }
"""


@pytest.fixture
def mod(engine, write):
    engine.features.register(write("hoard", HOARD, FILES))

    def mod(name, text="", files=None, target="hoard/chest", head='requires = ["hoard"]'):
        patch = f'[patches."{target}"]\n{text}' if text else ""
        return engine.features.register(write(name, f"{head}\n{patch}", files))

    return mod


@pytest.fixture
def game(engine, mod):
    return engine.open("", enable=["hoard"])


@pytest.mark.parametrize(
    ("text", "key", "value"),
    [
        ('items.add = ["axe", "stick"]', "items", ("sword", "stick", "axe", "stick")),
        ('items = { remove = ["Stick", "gone"], add = ["bow"] }', "items", ("sword", "bow")),
        ('items = { 0 = "knife", 1.remove = true }', "items", ("knife",)),
        ("weight = { multiply = 1.5, add = 1 }", "weight", 5.5),
        ("weight.remove = true", "weight", 10),
        ("price.multiply = 1.5", "price", 11),
        ("Price.Add = -2", "price", 5),
        ("coins.gold.add = 1", "coins", {"gold": 3, "tin": 3}),
        ("coins.gold.remove = true", "coins", {"tin": 3}),
        ("size.0.multiply = 2", "size", (4, 3)),
        ("bonuses.0.add.add = 1", "bonuses", (Bonus(6, 7),)),
        ("bonuses.0.remove = true", "bonuses", (Bonus(5, 7, True),)),
        ("bonuses.add = [{}]", "bonuses", (Bonus(5, 7), Bonus())),
        ("curse.multiply = 2", "curse", Bonus(0, 2)),
        ("odds = { gem.multiply = 3, map.remove = true, key = 1 }", "odds", {"gem": 1.5, "key": 1}),
    ],
)
def test_an_operation_changes_a_value_and_comes_out(engine, mod, world, text, key, value):
    before = world.data("hoard/chest")
    with engine.features.activate(mod("one", text), world):
        assert getattr(world.data("hoard/chest"), key) == value
    assert world.data("hoard/chest") == before


def test_a_whole_number_is_rounded_only_at_the_end(mod, game):
    game.set_experience(enable=[mod(f"tax{n}", "price.multiply = 1.05") for n in range(4)])
    assert game.world.data("hoard/chest").price == 9


def test_a_setting_is_rounded_only_at_the_end(mod, game):
    names = [mod(f"m{n}", "luck.multiply = 1.1", target="hoard/settings") for n in range(3)]
    game.set_experience(enable=names)
    assert game.world.settings["hoard"]["luck"] == 4


def test_operations_reach_defaults_inside_templates_and_settings(mod, game):
    text = 'width.add = 1\ntags.add = ["Cooldown"]\ncomponents."@:Hinge".squeak.multiply = 3'
    luck = 'luck.multiply = 1.5\ngods.add = ["moon"]'
    game.set_experience(
        enable=[mod("oil", text, target="hoard/door"), mod("charm", luck, target="hoard/settings")]
    )
    door = game.world.spawn(game.world.scope, Door, template="hoard/door")
    assert (door.width, [*door.tags], door[Hinge].squeak) == (5, ["Cooldown"], 6)
    assert game.world.settings["hoard"] == {"luck": 5, "gods": ("sun", "moon")}


@pytest.mark.parametrize(
    ("target", "text", "message"),
    [
        ("hoard/chest", 'items.add = "axe"', r"expected a list, as in add = \['axe'\]"),
        ("hoard/chest", "items.multiply = 2", "this is a list"),
        ("hoard/chest", 'items.ad = ["axe"]', 'Did you mean "add"'),
        ("hoard/chest", 'weight.add = "2"', "expected a number"),
        ("hoard/chest", "wieght.multiply = 2", 'Did you mean "weight"'),
        ("hoard/chest", "wieght.remove = true", 'Did you mean "weight"'),
        ("hoard/chest", "odds.key.add = 1", "no such number"),
        ("hoard/chest", "chance.multiply = 1.2", "<= 1"),
        ("hoard/chest", "price.multiply = 1e300", "not a usable number"),
        ("hoard/settings", "luck.add = 7", "from -inf to 9, not 10"),
        ("*/loot/*", "odds.key.multiply = 2", "no such number"),
        ("*/lot/*", "weight = 2", 'Did you mean "loot"'),
        ("*/chest", "weight = 2", 'write "\\*/kind/\\*"'),
    ],
)
def test_a_bad_operation_fails_its_feature(mod, game, target, text, message):
    with pytest.raises(FeatureError, match=message):
        game.set_experience(enable=[mod("one", text, target=target)])
    assert game.features == ["hoard"]


def test_patches_that_fit_alone_but_not_together_fail_the_later(engine, mod, world):
    engine.features.activate(mod("one", "price.multiply = 100"), world)
    with pytest.raises(FeatureError, match=r"two/feature\.toml.*<= 1000"):
        engine.features.activate(mod("two", "price.multiply = 100"), world)
    assert (world.data("hoard/chest").price, world.game.features) == (700, ["hoard", "one"])


def test_a_patch_for_every_file_reaches_later_features_and_no_other_game(engine, mod, world):
    other = mod("zoo", files={"loot/hay.toml": ""}, head='data.loot = "@:Loot"')
    names = mod("all", "weight.multiply = 2", target="*/loot/*"), other
    leases = [engine.features.activate(name, world) for name in names]
    engine.features.activate(mod("barrels", files={"loot/oak.toml": ""}), world)

    def weights():
        return [(name, each.weight) for name, each in world.data_of(Loot).items()]

    ids = ["hoard/chest", "hoard/rare/urn", "barrels/oak", "zoo/hay"]
    assert weights() == [*zip(ids, (6, 20, 20, 10), strict=True)]
    leases[0].close()
    assert weights() == [*zip(ids, (3, 10, 10, 10), strict=True)]
    assert world.data("hoard/rare/urn") is world.data("hoard/loot/rare/urn")


def test_a_mod_with_only_data_files_counts_as_changing_the_game(engine, mod):
    names = mod("barrels", files={"loot/oak.toml": ""}), mod("atlas", files={"maps/a.toml": ""})
    assert [engine.features[name].plays for name in names] == [True, False]


def test_an_event_tells_when_the_files_of_a_kind_change(engine, mod, game, world, log):
    heard = []
    world.on(
        world.scope, DataListChanged, lambda e: heard.append((e.kind, len(world.data_of(Loot))))
    )
    for name in (mod("barrels", files={"loot/oak.toml": ""}), mod("one", "price = 1"), mod("idle")):
        engine.features.activate(name, world).close()
    head = 'requires = ["hoard"]\nactions = [{ type = "kit:Boom" }]'
    with pytest.raises(FeatureError):
        game.set_experience(enable=[mod("boom", files={"loot/ash.toml": ""}, head=head)])
    assert heard == [("loot", 3), ("loot", 2), ("loot", 2), ("loot", 2)]


def test_a_reload_may_add_and_delete_files_under_a_wide_patch(engine, mod, game, world):
    names = [mod("all", "price = 1", target="*/loot/*"), mod("bar", files={"loot/oak.toml": ""})]
    game.set_experience(enable=names)
    heard = []
    world.on(world.scope, DataListChanged, lambda _: heard.append([*world.data_of(Loot)][-1]))
    Path("mods/bar/loot/oak.toml").rename("mods/bar/loot/ash.toml")
    engine.features.reload("bar")
    assert (heard, world.data("bar/ash").price) == (["bar/ash"], 1)


def test_explain_leaves_out_a_wide_patch_where_a_game_does(engine, mod, caplog):
    name = mod("all", "price = 1\nodds.gem.add = 1", target="*/loot/*")
    values = engine.explain("", enable=[name]).values
    assert [each.id for each in values if each.key == "price"] == ["hoard/loot/chest"]
    assert "does not fit hoard/loot/rare/urn" in caplog.text


@pytest.mark.parametrize(
    ("target", "first", "second", "winner"),
    [
        ("/hoard/hall", "Gate.width = 1", "gate.width = 2", "b"),
        ("/hoard/hall", "gate.width.add = 1", "gate.width.remove = true", "b"),
        ("/hoard/hall", "lamp.remove = true", "lamp.position = [5, 5]", "a"),
        (
            "hoard/door",
            'components."@:Hinge".squeak = 1',
            'components.remove = [{ type = "@:Hinge" }]',
            "b",
        ),
    ],
)
def test_work_lost_to_a_removal_or_another_spelling_is_a_clash(
    engine, mod, target, first, second, winner
):
    names = [mod("a", first, target=target), mod("b", second, target=target)]
    assert [each.winner for each in engine.explain("", enable=names).clashes] == [winner]


def test_who_read_a_file_in_mid_change_hears_how_it_ended(engine, mod, write, world, log):
    code = """
        from gamefeatures import DataChanged, WorldAction
        from kit import log
        class Read(WorldAction):
            def add_to_world(self, world, scope):
                log.append(world.data("hoard/chest").price)
                world.on(scope, DataChanged, lambda e: log.append(world.data(e.id).price))
    """
    head = 'requires = ["hoard"]\nactions = [{ type = "buyer:Read" }]'
    engine.features.activate(write("buyer", head, code=code), world)
    engine.features.activate(mod("sale", "price = 1"), world)
    engine.features.reload("hoard")
    assert log == [7, 1, 7, 1]


def test_a_patch_that_leaves_after_a_refused_change_is_heard_of(engine, mod, world, log):
    lease, heard = engine.features.activate(mod("one", "price = 1"), world), []
    head = 'requires = ["hoard"]\nactions = [{ type = "kit:Boom" }]'
    with pytest.raises(FeatureError):
        engine.features.activate(mod("boom", "price = 2", head=head), world)
    world.on(world.scope, DataListChanged, heard.append)
    lease.close()
    assert heard == [DataListChanged("loot")]


@pytest.mark.parametrize("seed", range(5))
def test_only_the_active_features_and_their_order_matter(engine, mod, game, seed, caplog):
    caplog.set_level(logging.ERROR)
    random, leases = Random(seed), {}
    forms = (
        *('items.add = ["{}"]', 'items.remove = ["stick", "m1"]', 'items = ["{}"]'),
        *("weight.multiply = 1.5", "weight.add = 2", "weight = 1", "weight.remove = true"),
        *("price.multiply = 1.3", "price.add = 3", "odds.{} = 1", "odds.gem.remove = true"),
    )
    names = [
        mod(
            f"m{n}",
            random.choice(forms).format(f"m{n}"),
            {"loot/own.toml": ""} if n % 3 == 0 else {},
            target=random.choice(("hoard/chest", "hoard/chest", "*/loot/*")),
        )
        for n in range(10)
    ]
    for _ in range(30):
        if random.random() < 0.2:
            Path("gamefeatures.toml").write_text(f"order = {random.sample(names, 5)}")
            game.set_experience(enable=["hoard"])
        elif (name := random.choice(names)) in leases:
            leases.pop(name).close()
        else:
            leases[name] = engine.features.activate(name, game.world)
        fresh = engine.open("", enable=["hoard", *leases])
        assert fresh.features == game.features
        assert [*fresh.world.data_of(Loot).items()] == [*game.world.data_of(Loot).items()]
        fresh.close()


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ([], "a c d b e"),
        (["b", "A", "gone"], "c d b a e"),
        (["a", "c"], "d b a e c"),
        (["b", "d"], "a c e b d"),
        (["e", "c", "a"], "d b a e c"),
    ],
)
def test_the_order_is_the_players_as_far_as_dependents_allow(engine, mod, order, expected):
    heads = {"d": 'before = ["B"]', "e": 'requires = ["a"]'}
    names = [mod(name, head=heads.get(name, "")) for name in "abcde"]
    Path("gamefeatures.toml").write_text(f"order = {order}")
    game = engine.open("", enable=names)
    assert [each.name for each in engine.explain("", enable=names).features] == game.features
    assert " ".join(game.features) == expected
    Path("gamefeatures.toml").write_text('order = ["c", "b", "a"]')
    assert engine.open(setup=game.setup).features == game.features


def test_the_user_hears_when_one_features_work_is_lost(mod, game, cli, caplog):
    names = [
        mod("axes", 'items.add = ["axe"]\nweight = 5\nprice = 1'),
        mod("bows", 'items = ["bow"]\nweight = 5\nprice.add = 1'),
        mod("fix", "price = 3", head='requires = ["axes", "bows"]'),
    ]
    game.set_experience(enable=names)
    game.set_experience(enable=[*names, mod("idle")])
    (notice,) = caplog.messages
    assert "bows and axes both change `items` in hoard/loot/chest, and bows wins" in notice
    assert [*map(str, game.engine.explain("", enable=names).clashes)] == [notice]
    Path("gamefeatures.toml").write_text('order = ["bows", "axes"]')
    (clash,) = game.engine.explain("", enable=names[:2]).clashes
    assert (clash.key, clash.winner, clash.losers) == ("price", "axes", ("bows",))


def test_run_and_check_tell_of_a_clash_and_explain_shows_each_step(write, cli):
    base = write("base", files={"effects/slow.toml": "duration = 2"})
    texts = {"a": "duration.multiply = 2", "b": "duration = 1", "c": "duration.add = 0.5"}
    mods = [write(n, f'requires = ["base"]\npatches."base/slow".{t}') for n, t in texts.items()]
    enable = [word for each in (base, *mods) for word in ("--enable", each)]
    assert "b and a both change `duration`" in cli("run", "", *enable, "--seconds", 0).stderr
    assert "b and a both change" in cli("check", base, *mods[:2], "--seconds", 0).stderr
    shown = cli("explain", "", *enable).stdout
    steps = "multiply 2 4 a/feature.toml 1 b/feature.toml add 0.5 1.5 c/feature.toml"
    assert f"duration 2 base/effects/slow.toml {steps}" in " ".join(shown.split())


@pytest.mark.parametrize(("name", "width"), [("hall", 4), ("cave", 6)])
@pytest.mark.parametrize("at_first", [True, False])
def test_a_patch_changes_and_removes_a_maps_objects(engine, mod, name, width, at_first):
    def places():
        return {
            e.name.lower(): e.position
            for e in game.world.actors()
            if e.name in ("Gate", "gate", "lamp")
        }

    text = "gate = { width.multiply = 1.25, position.0.add = 10 }\nlamp.remove = true"
    enable = [mod("builder", text, target=f"/hoard/{name}")]
    game = engine.open(f"/hoard/{name}", enable=enable * at_first)
    (gate,) = game.world.actors(Door)
    gate[Hinge].squeak = 9
    game.set_experience(enable=enable)
    assert (places(), gate.width, gate[Hinge].squeak) == ({"gate": (11, 1)}, round(width * 1.25), 9)
    game.set_experience()
    assert (places(), gate.width, game.world.faults) == (
        {"gate": (1, 1), "lamp": (2, 2)},
        width,
        [],
    )


@pytest.mark.parametrize("name", ["hall", "cave"])
def test_a_map_patch_reaches_tags_properties_and_a_factorys_default(engine, mod, name):
    text = 'gate = { keys.add = ["gold"], width.remove = true }\nlamp.tags.add = ["Cooldown"]'
    game = engine.open(f"/hoard/{name}", enable=[mod("smith", text, target=f"/hoard/{name}")])
    (gate,), (lamp,) = game.world.actors(Door), (e for e in game.world.actors() if e.name == "lamp")
    assert (gate.keys, gate.width, [*lamp.tags]) == (["iron", "gold"], 4, ["Cooldown"])
    game.set_experience(enable=[])
    assert gate.keys == ["iron"]


def test_what_play_did_to_a_removed_object_stays(engine, mod):
    game = engine.open("/hoard/hall")
    _, lamp, rug = (each for each in game.world.actors() if each.level)
    lamp.position = (8, 8)
    rug.destroy()
    name = mod("thief", "lamp.remove = true\nrug.position = [5, 5]", target="/hoard/hall")
    with engine.features.activate(name, game.world):
        assert [each.name for each in game.world.actors() if each.level] == ["Gate"]
    found = [(each.name, each.position) for each in game.world.actors() if each.level]
    assert found == [("Gate", (1, 1)), ("lamp", (8, 8))]


def test_a_bad_map_patch_is_refused_and_a_missing_object_is_named(engine, mod, caplog):
    game = engine.open("/hoard/hall")
    with pytest.raises(GameFeaturesError, match=r"bad/feature\.toml.*with this patch.*widht"):
        game.set_experience(enable=[mod("bad", "gate.widht = 1", target="/hoard/hall")])
    with pytest.raises(GameFeaturesError, match=r"bad/feature\.toml.*with this patch.*widht"):
        engine.open("/hoard/hall", enable=["bad"])
    game.set_experience(enable=[mod("old", "lump.remove = true", target="/hoard/hall")])
    assert 'has no such object. Did you mean "lamp"' in caplog.text
    (problem,) = check_feature("mods/old", beside=["mods/hoard"])
    assert "has no such object" in problem.message
