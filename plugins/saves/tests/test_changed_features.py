"""A save goes on after its features, their classes and its map have changed."""

import logging
import sys
from pathlib import Path

import pytest

from gamefeatures import Actor, FeatureError, GameFeaturesError, MissingFeaturesError
from gamefeatures.state import ActorRecord, ComponentRecord, StateChange, StateData
from gamefeatures_saves import discard_parked, read_summary, save
from gamefeatures_saves.hooks import gamefeatures_update_state

PACK = """
    from dataclasses import dataclass, field
    from gamefeatures import Component
    @dataclass
    class Pack(Component):
        items: list = field(default_factory=list)
        best: object = None
        counts: dict = field(default_factory=dict)
"""


@pytest.fixture
def packs(farm, write):
    actions = 'actions = [{ type = "AddComponents", to = "Pawn", components = ["packs:Pack"] }]'
    farm.folders["packs"] = write("packs", actions, code=PACK)
    return lambda: farm.pawn[sys.modules["packs"].Pack]


def play(farm, **choices):
    world = farm.open(**choices).world
    farm.purse.coins, farm.purse.held = 7, farm.named("gate")
    farm.named("weed").destroy()
    world.spawn(farm.scope, Actor, template="farm/hen").name = "hen"
    farm.named("well").add(farm.scope, farm.code.Purse(coins=2))
    farm.pawn.abilities.apply(farm.scope, "farm/haste")
    farm.pawn.abilities.set_base("energy", 4)
    farm.game.advance(seconds=2)


def farms_state(farm):
    abilities, purse = farm.pawn.abilities, farm.purse
    return (
        (purse.coins, purse.held is farm.named("gate"), farm.named("well").components[0].coins),
        (farm.named("weed"), farm.named("hen").speed, farm.named("bean").components[0].waterings),
        (abilities.value("energy"), [(each.id, each.remaining) for each in abilities.effects]),
        [each for each in farm.game.world.ledger() if each.feature == "farm"],
    )


def test_an_added_feature_starts_as_in_a_running_game(farm):
    farm.open(enable=[]).advance(seconds=5)
    farm.again(enable=["farm"]).advance(seconds=1)
    assert (farm.purse.coins, farm.named("bean").components[0].waterings) == (0, 1)


def test_a_missing_feature_is_refused_with_its_version(farm):
    farm.open()
    with pytest.raises(MissingFeaturesError, match=r'"farm" 1\.2') as caught:
        farm.again(without=["farm"], disable=[])
    assert [each.name for each in caught.value.features] == ["farm"]


def test_a_misspelt_feature_to_leave_out_gives_a_notice(farm, caplog):
    farm.open()
    farm.again(without=["farm"], disable=["farm", "lnad"])
    assert ('"lnad"' in caplog.text, '"farm"' in caplog.text) == (True, False)


@pytest.mark.parametrize("way", ["load", "switch", "lease"])
def test_parked_state_waits_through_later_saves_and_comes_back(farm, way):
    play(farm)
    before = farms_state(farm)
    farm.again(disable=["farm"]).advance(seconds=30)
    assert (farm.named("hen"), farm.pawn.components, farm.pawn.abilities.effects) == (None, [], [])
    farm.again()
    assert read_summary("farm.save").parked == ("farm",)
    if way == "load":
        farm.load(enable=["farm"])
    elif way == "switch":
        farm.load().set_experience(enable=["farm"])
    else:
        farm.load().set_experience()
        farm.game.engine.features.activate("farm", farm.game.world)
    assert farms_state(farm) == before
    farm.game.advance(ticks=60)
    assert farm.named("bean").components[0].waterings == 2
    farm.again()
    assert read_summary("farm.save").parked == ()


def test_a_feature_that_was_only_missing_is_back_as_soon_as_it_is_installed(farm):
    play(farm)
    before = farms_state(farm)
    farm.again(without=["farm"])
    farm.again(without=["farm"], disable=[])
    farm.again()
    assert farms_state(farm) == before


def test_an_experience_that_enables_a_missing_feature_loads_without_it(farm):
    farm.add_to("land/experiences/story.toml", '\nenable = ["farm"]')
    play(farm, enable=[], experience="land/story")
    farm.again(without=["farm"]).travel("/land/lane?experience=land/story")
    farm.again(without=["farm"], disable=[]).travel("/land/yard?experience=land/story")
    farm.again()
    assert farm.named("hen").speed == 2


def test_a_feature_that_requires_a_missing_one_is_parked_too(farm, packs):
    farm.edit("packs/feature.toml", ("actions", 'requires = ["farm"]\nactions'))
    farm.open(enable=["packs"])
    packs().best = 3
    assert farm.again(without=["farm"]).features == ["land"]
    farm.again(enable=["packs", "farm"])
    assert packs().best == 3


def test_a_refused_return_leaves_the_state_parked(farm, add, log, write):
    play(farm)
    before = farms_state(farm)
    farm.folders["boom"] = write("boom", 'requires = ["farm"]\nactions = [{ type = "kit:Boom" }]')
    game = farm.again(disable=["farm"])
    with pytest.raises(FeatureError, match="out of fuel"):
        game.set_experience(enable=["boom"])
    game.set_experience(enable=["farm"])
    assert farms_state(farm) == before


def test_others_fields_lose_only_its_things_and_get_them_back(farm, packs):
    farm.open(enable=["farm", "packs"])
    seed, bean = farm.code.Seed("pea"), farm.named("bean")
    packs().items = ["axe", seed, bean, (seed, 2), ["rope"]]
    packs().best, packs().counts = bean, {bean: 1, farm.code.Ripeness.RIPE: 2, "wood": 3}
    farm.named("gate").owner = bean
    farm.again(disable=["farm"])
    assert (packs().items, packs().best) == (["axe", None, ["rope"]], None)
    assert (packs().counts, farm.named("gate").owner) == ({"wood": 3}, None)
    packs().items.append("map")
    packs().counts["wood"] = 4
    farm.again(enable=["farm"])
    seed, bean = farm.code.Seed("pea"), farm.named("bean")
    assert packs().items == ["axe", seed, bean, (seed, 2), ["rope"], "map"]
    assert packs().counts == {bean: 1, farm.code.Ripeness.RIPE: 2, "wood": 4}
    assert (packs().best, farm.named("gate").owner) == (bean, bean)


def test_a_command_discards_parked_state(farm, cli):
    play(farm)
    save(farm.again(without=["farm"]), "farm.save")
    assert "Parked features: farm" in cli("saves", "discard", "farm.save", "barn", status=2).stderr
    cli("saves", "discard", "farm.save", "farm")
    assert cli("saves", "show", "farm.save", "--json").json["parked"] == []
    farm.load(enable=["farm"])
    assert (farm.purse.coins, farm.named("hen"), bool(farm.named("weed"))) == (0, None, True)
    with pytest.raises(GameFeaturesError, match="no parked state"):
        discard_parked("farm.save", ["farm"])


def test_a_new_field_has_its_default_and_a_removed_one_gives_a_notice(farm, caplog):
    play(farm)
    save(farm.game, "farm.save")
    farm.edit("farm/__init__.py", ("coins: int = 0", "gems: int = 4"))
    Path("mods/farm/effects/haste.toml").unlink()
    with caplog.at_level(logging.WARNING):
        farm.load()
    assert (farm.purse.gems, hasattr(farm.purse, "coins"), farm.pawn.abilities.effects) == (
        4,
        False,
        [],
    )
    assert caplog.messages == [
        '"farm" no longer has Purse.coins, so what was saved of that is dropped.'
    ]


def test_a_new_field_with_no_default_refuses_the_save_rather_than_lose_an_actor(farm):
    farm.open().world.spawn(farm.scope, farm.code.Hen)
    save(farm.game, "farm.save")
    farm.edit("farm/__init__.py", ("    eggs: int = 0", "    breed: str\n    eggs: int = 0"))
    farm.edit("farm/actors/hen.toml", ("speed", 'breed = "red"\nspeed'))
    with pytest.raises(GameFeaturesError, match="breed"):
        farm.load()


@pytest.mark.parametrize("parked", [False, True])
def test_renames_reach_classes_fields_members_and_timers(farm, parked):
    play(farm)
    farm.purse.held = [farm.code.Seed("pea", farm.code.Ripeness.RIPE), farm.purse]
    farm.game.world.after(farm.scope, 1, farm.purse.earn)
    save(farm.again(disable=["farm"]) if parked else farm.game, "farm.save")
    words = {"Purse": "Wallet", "coins": "gold", "Crop": "Plant", "Seed": "Pip", "RIPE": "READY"}
    farm.edit("farm/__init__.py", *words.items(), ("earn", "gain"), ("kind", "sort"))
    farm.edit("farm/feature.toml", ("Purse", "Wallet"), ("Crop", "Plant"))
    farm.edit("farm/actors/hen.toml", ("Purse", "Wallet"))
    farm.add_to(
        "farm/feature.toml",
        """
        [state.renames]
        Purse = "Pouch"
        Pouch = "Wallet"
        Wallet.coins = "Wallet.gold"
        "Purse.earn" = "gain"
        Crop = "Plant"
        Seed = "Pip"
        "Pip.kind" = "Pip.sort"
        "Ripeness.RIPE" = "Ripeness.READY"
        """,
    )
    farm.load().set_experience(enable=["farm"])
    farm.game.advance(seconds=1.5)
    wallet = farm.pawn[farm.code.Wallet]
    assert (wallet.gold, farm.named("bean")[farm.code.Plant].waterings) == (8, 2)
    assert (wallet.held[0], wallet.held[1] is wallet) == (
        farm.code.Pip("pea", farm.code.Ripeness.READY),
        True,
    )
    assert farm.named("well")[farm.code.Wallet].gold == 2


def test_an_old_name_can_be_put_to_a_new_use(farm):
    farm.add_to("farm/feature.toml", '[state]\nrenames = { "Purse.limit" = "Purse.coins" }')
    farm.open()
    farm.purse.coins, farm.purse.limit = 1, 2
    farm.again()
    assert (farm.purse.coins, farm.purse.limit) == (1, 2)


MIGRATE = """
    steps = []
    def migrate(state, version):
        steps.append(version)
        for purse in state["Purse"]:
            if version == 2 and "coins" in purse:
                purse["coins"] *= 100
            if version == 3 and "held" in purse:
                purse["held"].append({"limit": purse.pop("limit"), "is": Ripeness.RIPE})
        for seed in state["Seed"]:
            seed["kind"] += seed["ripeness"][0]
"""


def test_a_migration_runs_once_for_each_step(farm):
    farm.open()
    seed, purse = farm.code.Seed("pea"), farm.purse
    purse.coins, purse.limit, purse.held = 7, 9, [seed, {1: seed}, farm.named("gate")]
    save(farm.game, "farm.save")
    farm.add_to("farm/__init__.py", MIGRATE)
    farm.add_to("farm/feature.toml", '[state]\nversion = 3\nmigrate = "farm:migrate"')
    for steps in ([2, 3], []):
        farm.load() if steps else farm.again()
        seed, table, gate, new = farm.purse.held
        assert (farm.code.steps, farm.purse.coins, farm.purse.limit) == (steps, 700, 50)
        assert (seed, table[1] is seed, gate) == (farm.code.Seed("peaGG"), True, farm.named("gate"))
        assert new == {"limit": 9, "is": farm.code.Ripeness.RIPE}
    farm.edit("farm/feature.toml", ("version = 3", "version = 2"))
    with pytest.raises(FeatureError, match="state version 3, and the feature knows 2"):
        farm.load()
    farm.edit("farm/feature.toml", ("version = 2", "version = 4"))
    farm.edit("farm/__init__.py", ("steps.append(version)", "raise KeyError('oops')"))
    with pytest.raises(FeatureError, match=r"migrate its state to version 4.*oops"):
        farm.load()


def test_features_migrate_in_turn_and_each_finds_its_objects_where_the_last_left_them():
    def move(saved, version):
        first, second = saved["Bag"]
        second["item"] = first.pop("item")

    def polish(saved, version):
        (gem,) = saved["Jewel"]
        gem["shine"] += 1

    def bags(*fields):
        parts = ({"bags:Bag": ComponentRecord(each)} for each in fields)
        return [ActorRecord(f"#{at}", components=each) for at, each in enumerate(parts)]

    old = StateData(actors=bags({"item": ("record", "gems:Gem", (("shine", 1),))}, {}))
    before = repr(old)
    changes = [
        StateChange("bags", "bags", {}, range(2, 3), move),
        StateChange("gems", "gems", {"Gem": "Jewel"}, range(2, 3), polish),
    ]
    new = gamefeatures_update_state(old, changes)
    fields = [each.components["bags:Bag"].fields for each in new.actors]
    assert fields == [{}, {"item": ("record", "gems:Jewel", (("shine", 2),))}]
    assert repr(old) == before


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("version = 2", "needs `migrate"),
        ("version = 0", "from 1 to"),
        ('renames = { Purse = "farm:Wallet" }', 'Old = "New"'),
    ],
)
def test_a_bad_state_table_is_refused(farm, table, message):
    farm.add_to("farm/feature.toml", f"[state]\n{table}")
    with pytest.raises(GameFeaturesError, match=message):
        farm.open()


def test_an_edited_map_keeps_what_play_did_to_the_objects_that_remain(farm):
    point = '<object id="{}" name="{}" x="{}" y="8"><point/></object>'

    def write_map(*objects):
        Path("mods/land/maps/field.tmx").write_text(
            '<map orientation="orthogonal" width="9" height="9" tilewidth="8" tileheight="8">'
            f"<objectgroup>{''.join(point.format(*e) for e in objects)}</objectgroup></map>"
        )

    write_map((1, "a", 1), (2, "b", 2), (3, "c", 3), (4, "d", 4))
    farm.open("/land/field")
    farm.named("a").position, farm.named("d").position = (50, 50), (60, 60)
    farm.named("b").destroy()
    save(farm.game, "farm.save")
    write_map((5, "e", 5), (3, "c", 33), (2, "b", 2), (1, "z", 11))
    world = farm.load().world
    found = {each.name: each.position for each in world.actors() if each.level and each.name}
    assert found == {"z": (50, 50), "c": (33, 8), "e": (5, 8)}


def test_a_save_keeps_its_order_of_features(farm, packs):
    Path("gamefeatures.toml").write_text('order = ["packs", "farm"]')
    order = farm.open(enable=["farm", "packs"]).features
    save(farm.game, "farm.save")
    Path("gamefeatures.toml").write_text('order = ["farm", "packs"]')
    assert farm.load().features == order == ["land", "packs", "farm"]
    farm.game.set_experience(enable=["farm", "packs"])
    assert farm.game.features == ["land", "farm", "packs"]


@pytest.mark.parametrize("at_load", [False, True])
def test_an_object_that_a_patch_had_removed_is_back_as_it_was(farm, write, at_load):
    farm.folders["thief"] = write("thief", 'patches."/land/yard".well.remove = true')
    farm.open()
    farm.named("well").position = (9, 9)
    farm.again(enable=["thief"]) if at_load else farm.game.set_experience(enable=["thief"])
    farm.again()
    assert farm.named("well") is None
    farm.again(disable=["thief"])
    assert farm.named("well").position == (9, 9)


@pytest.mark.parametrize("last", [["farm"], ["zoo"], []])
def test_two_missing_features_that_refer_to_each_other_return_in_any_order(farm, write, last):
    farm.folders["zoo"] = write("zoo", "")
    world = farm.open(enable=["farm", "zoo"]).world
    hen, cage = world.spawn(farm.scope, farm.code.Hen), world.spawn(world.scope_of("zoo"), Actor)
    hen.name, hen.owner, cage.name, cage.owner, farm.purse.held = "hen", cage, "cage", hen, [cage]
    cage.add(farm.scope, farm.code.Purse(coins=4))
    farm.again(without=["farm", "zoo"])
    farm.again(without=last)
    farm.again()
    hen, cage = farm.named("hen"), farm.named("cage")
    assert (hen.owner, cage.owner, farm.purse.held) == (cage, hen, [cage])
    assert cage[farm.code.Purse].coins == 4
