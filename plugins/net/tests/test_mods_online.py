"""Mods that add up, and their order, in a network game."""

from pathlib import Path
from random import Random

from lan import QUIET

from gamefeatures import Replacements
from shooter_core import Equipment, Weapon

EXAMPLES = Path(__file__).parents[3] / "docs" / "examples"
MODS = ("blunderbuss", "heavy_hitters", "beetles")


def test_the_example_mods_come_and_go_in_any_order_during_a_match(lan):
    def engine(**arguments):
        made = lan.engine(**arguments)
        for name in MODS:
            made.features.register(EXAMPLES / name)
        return made

    def seen(game, player):
        equipment = player.pawn and player.pawn.get(Equipment)
        damage = {name: each.damage for name, each in game.world.data_of(Weapon).items()}
        hero = Replacements(game).get("shooter_core/images/hero_rifle.png")
        return equipment and (equipment.carried, equipment.held), damage, hero

    game = lan.serve(QUIET.replace("bots=0", "bots=1"), engine=engine(dedicated=True))
    client, own, theirs = lan.join(engine=engine())
    on, random, visited = set(), Random(2), set()
    own.press("Input.Weapon.Fire")
    while len(visited) < 2 ** len(MODS):
        on ^= {random.choice(MODS)}
        visited.add(frozenset(on))
        game.set_experience(enable=sorted(on))
        if theirs.pawn is None:
            game.respawn(theirs)
        theirs.pawn[Equipment].select(len(theirs.pawn[Equipment].carried))
        lan.step(9)
        lan.until(
            lambda: client.state == "loaded" and seen(client, own)[:2] == seen(game, theirs)[:2]
        )
        lan.until(lambda wanted="beetles" in on: bool(seen(client, own)[2]) == wanted)
        damage, factor = seen(client, own)[1], 1.5 if "heavy_hitters" in on else 1
        assert damage["shooter_core/rifle"] == 12 * factor
        assert damage.get("blunderbuss/blunderbuss") == (
            8 * factor if "blunderbuss" in on else None
        )


def test_a_client_follows_the_servers_order_and_its_wide_and_map_patches(lan, write):
    actors = 'actors = [{ name = "lamp" }, { name = "rug" }]'
    base = write(
        "base", "settings.prize = ''", {"maps/hall.toml": actors, "effects/a.toml": "duration = 2"}
    )
    mods = [
        write(name, f'requires = ["base"]\npatches."base/settings".prize = "{name}"')
        for name in "ab"
    ]
    Path("server.toml").write_text(
        'order = ["b", "a"]\n'
        'patches."*/effects/*".duration.multiply = 3\n'
        'patches."/base/hall".lamp.remove = true'
    )
    Path("gamefeatures.toml").write_text('order = ["a", "b"]\npatches."*/effects/*".duration = 1')
    game = lan.serve("/base/hall", [base, *mods], lan.engine(dedicated=True, project="server.toml"))
    client, *_ = lan.join(enable=[base, *mods])
    for world in (game.world, client.world):
        placed = [each.name for each in world.actors() if each.level]
        assert (world.settings["base"]["prize"], world.data("base/a").duration, placed) == (
            "a",
            6,
            ["rug"],
        )


def test_a_server_features_patches_keep_their_place_on_a_client(lan, write):
    def mod(name, head, change):
        return write(name, f'{head}\npatches."base/a".duration.{change}')

    shared = [
        write("base", files={"effects/a.toml": "duration = 2"}),
        mod("double", 'requires = ["base"]\noptional = ["secret"]', "multiply = 2"),
        mod("extra", 'requires = ["base"]', "add = 1"),
    ]
    secret = mod("secret", 'side = "server"\noptional = ["base"]', "add = 10")
    game = lan.serve("", [*shared, secret])
    client, *_ = lan.join(enable=shared)
    assert [each.world.data("base/a").duration for each in (game, client)] == [26, 26]
    game.set_experience(enable=shared)
    lan.until(lambda: client.world.data("base/a").duration == 5)
