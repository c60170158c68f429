"""Data files: how they are read, what is refused, and patches."""

import codecs
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from gamefeatures import (
    Actor,
    Component,
    DataChanged,
    DataError,
    FeatureError,
    GameFeaturesError,
    SettingChanged,
    Tag,
    TagQuery,
)


@dataclass(frozen=True)
class Edge:
    length: float = 1.0
    sharp: bool = True


@dataclass(frozen=True)
class Sword:
    damage: int
    edge: Edge = Edge()
    tags: tuple[Tag, ...] = ()
    wielder: TagQuery | None = None


@dataclass
class Sheath(Component):
    size: int = 1
    edge: Edge = field(default_factory=Edge)


class Undecorated(Component):
    size: int = 1


@pytest.fixture
def smith(add):
    files = {
        "swords/sabre.toml": "damage = 10\nedge = { length = 2, sharp = false }",
        "pawns/knight.toml": 'components = ["@:Sheath"]',
    }
    return add("smith", 'data.swords = "@:Sword"\nsettings.heat = 1.0', files=files)


def sheath(values):
    component = f'{{ type = "@:Sheath", {values} }}'
    return f'actions = [{{ type = "AddComponents", to = "Pawn", components = [{component}] }}]'


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ("name = ", r"feature.toml is not valid TOML.*line 1|end of document"),
        ('requirs = ["a"]', '`requirs`: unknown key. Did you mean "requires"'),
        ('requires = "a"', "`requires`: expected a list, got 'a'"),
        ('requires = ["a => 1"]', r"`requires\[0\]`.*not a requirement"),
        ('version = "one"', "`version`.*not a version"),
        ('side = "clinet"', 'Did you mean "client"'),
        ("provides.comands = []", 'provides.comands.*Did you mean "commands"'),
        ('tags."A..B" = ""', "empty segment"),
        ("settings.when = 2020-01-01", "settings.when.*a setting is a number"),
        ("settings.rate = nan", "settings.rate"),
        ("actions = [{}]", "`type` is missing"),
        ('actions = [{ type = "AddComponent" }]', 'Did you mean "AddComponents"'),
        ('actions = [{ type = "nowhere:Thing" }]', "No module named 'nowhere'"),
        ('actions = [{ type = "Pawn" }]', "not a subclass of Action"),
        ('actions = [{ type = "AddComponents", to = "Pawn" }]', "needs `components`"),
        (sheath("sise = 1"), r'`actions\[0\].components\[0\].sise`.*Did you mean "size"'),
        (sheath("edge.lenght = 1"), r'edge.lenght`.*Did you mean "length"'),
        (sheath('size = "big"'), "expected `int`, got 'big'"),
        (sheath("edge.length = nan"), "nan is not a usable number"),
        (sheath("size = 1").replace("Sheath", "Undecorated"), "must be a @dataclass"),
        (
            'actions = [{ type = "SpawnActors", actors = [], at = "HUD.Slot.Tpo" }]',
            'declares the tag "HUD.Slot.Tpo". Did you mean "HUD.Slot.Top"',
        ),
        ('patches."ghost/thing".x = 1', 'There is no data "ghost/thing"'),
        ("x = " + "[" * 101 + "]" * 101, "nested more than 100 deep"),
        ("x = " + "[" * 5000 + "]" * 5000, "nested more than 100 deep"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_manifest_is_refused_naming_file_and_cause(engine, write, world, manifest, message):
    before = world.ledger()
    with pytest.raises(GameFeaturesError, match=message) as raised:
        engine.features.activate(write("bad", manifest), world)
    assert "bad/feature.toml" in str(raised.value)
    assert world.ledger() == before


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: codecs.BOM_UTF16_LE + text.encode("utf-16-le"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        lambda text: text.replace("\n", "\r\n").encode(),
    ],
)
def test_a_file_may_be_saved_in_several_ways(engine, write, encode):
    folder = write("saved")
    Path(folder, "feature.toml").write_bytes(encode('description = "Épée"\n'))
    assert engine.features[engine.features.register(folder)].description == "Épée"


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16-le"])
def test_another_encoding_is_refused_with_the_fix(engine, write, encoding):
    folder = write("saved")
    Path(folder, "feature.toml").write_bytes('description = "Épée"'.encode(encoding))
    with pytest.raises(DataError, match="Save the file as UTF-8"):
        engine.features.register(folder)


def test_any_feature_may_hold_files_of_a_kind_that_another_declares(add, smith, world):
    dirk = 'damage = 3\ntags = ["blade.short"]\nwielder = { all = ["Blade", { none = ["Blade"] }] }'
    files = {"swords/dirk.toml": dirk, "tags/blades.toml": 'tags."Blade.Short" = ""'}
    add("shop", 'requires = ["smith"]', files=files)
    query = TagQuery(all=("Blade", TagQuery(none=("Blade",))))
    assert world.data("shop/dirk", Sword) == Sword(3, tags=("Blade.Short",), wielder=query)
    with pytest.raises(DataError, match='Did you mean "smith/sabre"'):
        world.data("smith/saber")


def test_an_id_that_two_kinds_share_needs_its_kind(add, smith, world):
    add("shop", files={"swords/gift.toml": "damage = 1", "pawns/gift.toml": ""})
    with pytest.raises(DataError, match='"shop/pawns/gift" or "shop/swords/gift"'):
        world.data("shop/gift")
    assert world.data("shop/swords/gift") == world.data("shop/gift", Sword) == Sword(1)


def test_a_patch_holds_in_its_own_world_and_tells_of_each_change(engine, add, smith, world, log):
    other = engine.open("").world
    add("whetstone", '[patches."smith/sabre"]\nedge.sharp = true')
    world.on(world.scope, DataChanged, lambda event: log.append(world.data(event.id).edge))
    with engine.features.activate("whetstone", world):
        assert other.data("smith/sabre").edge == Edge(2, False)
    assert log == ["+whetstone", Edge(2, True), "-whetstone", Edge(2, False)]


@pytest.mark.parametrize("history", ["ab", "ba"])
def test_patches_apply_in_feature_order_whatever_the_history(engine, add, smith, world, history):
    for name, damage in [("a", 1), ("b", 2)]:
        add(name, f'patches."smith/sabre".damage = {damage}')
    leases = {name: engine.features.activate(name, world) for name in history}
    damages = [world.data("smith/sabre").damage]
    for name in "ba":
        leases[name].close()
        damages.append(world.data("smith/sabre").damage)
    assert damages == [2, 1, 10]


def test_a_patch_that_does_not_fit_fails_its_feature(engine, add, smith, world):
    with pytest.raises(FeatureError, match=r'rust/feature.toml.*damge.*Did you mean "damage"'):
        engine.features.activate(add("rust", 'patches."smith/sabre".damge = 1'), world)
    assert (world.data("smith/sabre").damage, world.game.features) == (10, [])


def test_a_patch_for_an_absent_optional_feature_is_left_out(engine, add):
    add("polite", 'optional = ["ghost"]\npatches."ghost/thing".x = 1')
    assert engine.open(enable=["polite"]).features == ["polite"]


def test_a_patch_reaches_settings_but_yields_to_the_user(engine, add, smith, world, log):
    add("bellows", 'patches."smith/settings".heat = 5')
    settings = world.settings["smith"]
    world.on(world.scope, SettingChanged, lambda event: log.append(event.value))
    with engine.features.activate("bellows", world):
        assert settings["heat"] == 5
    assert log == ["+bellows", 5, "-bellows", 1]
    assert engine.open("?heat=3", enable=["smith", "bellows"]).world.settings["smith"]["heat"] == 3
    with pytest.raises(TypeError):
        settings["heat"] = 2


@pytest.mark.parametrize("item", ["0", '"@:Sheath"'])
def test_patched_pawn_data_rebuilds_the_pawn_where_it_stands(engine, add, smith, item):
    Path("gamefeatures.toml").write_text('pawn = "smith/knight"')
    game = engine.open("")
    player = game.add_player("Ada")
    player.pawn.position = (5, 5)
    before = game.world.ledger()
    add("tailor", f'patches."smith/knight".components.{item}.size = 3')
    with engine.features.activate("tailor", game.world):
        assert (player.pawn[Sheath].size, player.pawn.position) == (3, (5, 5))
    assert (player.pawn[Sheath].size, game.world.ledger()) == (1, before)


def test_a_patch_for_an_optional_feature_holds_whichever_comes_first(engine, add, world):
    engine.features.activate(add("polite", 'optional = ["a"]\npatches."a/settings".x = 2'), world)
    with engine.features.activate(add("a", "settings.x = 1"), world):
        assert world.settings["a"]["x"] == 2
    engine.features.unregister("a")
    assert (world.game.features, world.faults) == (["polite"], [])


def test_a_feature_that_is_registered_anew_has_its_new_settings(engine, add):
    game = engine.open("?old=5", enable=[add("dials", "settings.old = 1")])
    assert game.world.settings["dials"]["old"] == 5
    game.set_experience()
    engine.features.unregister("dials")
    game.set_experience()
    game.set_experience(enable=[add("dials", "settings.old = 1\nsettings.new = 2")])
    assert dict(game.world.settings["dials"]) == {"old": 5, "new": 2}


def tagged(tag):
    return {"actors/crate.toml": f'tags = ["{tag}"]'}


@pytest.mark.parametrize(("old", "new"), [("oldest", "New.Name"), ("Old.Child", "New.Name.Child")])
def test_a_redirect_maps_an_old_tag_to_a_new_one(add, world, old, new):
    names = 'tags."New.Name.Child" = ""\nredirects = { Oldest = "Old", Old = "New.Name" }'
    add("names", files={"tags/all.toml": names})
    add("user", files=tagged(old))
    assert world.data("user/crate").tags == (new,)


@pytest.mark.parametrize(
    ("redirects", "message"),
    [
        (['{ A = "B", B = "A" }'], "never end"),
        (['{ A = "A.B" }'], "never end"),
        (['{ A = "Gone" }'], 'tag "Gone", to which "A" redirects'),
        (['{ A = "B" }', '{ A = "C" }'], 'by names0 to "B" and names1 to "C"'),
    ],
)
def test_a_broken_redirect_is_named(engine, add, redirects, message):
    for number, table in enumerate(redirects):
        add(f"names{number}", f"redirects = {table}")
    with pytest.raises(FeatureError, match=message):
        engine.features.load(add("user", files=tagged("A")))


def test_an_id_without_its_feature_is_answered_with_the_whole_id(engine, write):
    manifest = 'actions = [{ type = "AddAbilities", to = "Pawn", effects = ["hot"] }]'
    with pytest.raises(FeatureError, match='Did you mean "blacksmith/hot"'):
        engine.features.load(write("blacksmith", manifest, {"effects/hot.toml": ""}))


def test_an_actor_is_spawned_from_the_id_of_its_file(engine, world, scope, add):
    engine.features.activate(add("farm", files={"actors/hen.toml": 'name = "Henny"'}), world)
    assert world.spawn(scope, Actor, template="farm/hen").name == "Henny"
    with pytest.raises(DataError, match='Did you mean "farm/hen"'):
        world.spawn(scope, Actor, template="farm/hem")
