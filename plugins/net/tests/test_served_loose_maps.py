"""A loose map is served to clients whose users say where their own copy is."""

from dataclasses import dataclass
from pathlib import Path

import msgspec
import pytest
from rogues import Rogue, say_as_server

from gamefeatures import Actor, DataError, replicated
from gamefeatures_net import messages as m


@dataclass
class Chest(Actor):
    gems: int = replicated(0)
    replicated = always_relevant = True


CHEST = f'[[actors]]\ntype = "{__name__}:Chest"\nname = "%s"\n'
FILES = {
    "room.toml": CHEST % "chest"
    + '[[actors]]\nname = "rug"\n[[levels]]\nmap = "under/cellar.toml"',
    "under/cellar.toml": CHEST % "cask" + '[[levels]]\nmap = "../../far.toml"\nload = "code"',
    "../far.toml": '[[levels]]\nmap = "maps/room.toml"\nload = "code"',
    "yard.toml": CHEST % "well",
    "all.world": '{"type": "world", "maps": [{"fileName": "a.tmx", "x": 0, "y": 0,'
    ' "width": 32, "height": 32}]}',
    "a.tmx": '<map orientation="orthogonal" width="1" height="1" tilewidth="32" tileheight="32">'
    '<objectgroup name="all"><object id="1" template="post.tx" x="9" y="0"/></objectgroup></map>',
    "post.tx": '<template><object type="Wall" width="8" height="32"/></template>',
}
OFFER = "?net.maps=mine/maps/room.toml,mine/maps/yard.toml,mine/maps/all.world"
ROOM = "secret/maps/room.toml"


@pytest.fixture(autouse=True)
def _copies():
    for folder, line_end in (("secret", "\n"), ("mine", "\r\n")):
        Path(folder, "maps/under").mkdir(parents=True)
        for name, text in FILES.items():
            Path(folder, "maps", name).write_text(text, newline=line_end)


def things(game):
    named = [each for each in game.world.actors() if each.level]
    return sorted((each.name, getattr(each, "gems", None)) for each in named)


def assert_follows(lan, client, names):
    for chest in lan.game.world.actors(Chest):
        chest.gems += chest.id
    lan.step(6)
    lan.until(lambda: client.state != "loading")
    lan.step(12)
    assert (things(client), client.ended) == (things(lan.game), False)
    assert [name for name, _ in things(client)] == names


def test_a_client_plays_on_its_own_copy_and_hears_of_no_folder(lan):
    lan.serve(str(Path(ROOM).absolute()))
    client, *_ = lan.join(options=OFFER)
    assert_follows(lan, client, ["cask", "chest", "rug"])
    assert (client.map, "room" in str(client.url).partition("?")[0]) == (
        "mine/maps/room.toml",
        False,
    )
    assert b"secret" not in m.encode(Rogue(lan).join().heard)


def test_the_project_file_can_offer_maps_and_the_one_that_is_alike_is_taken(lan):
    Path("room.toml").write_text("")
    Path("gamefeatures.toml").write_text('settings.net.maps = ["room.toml", "mine/maps/room.toml"]')
    lan.serve(ROOM)
    assert lan.join()[0].map == "mine/maps/room.toml"


@pytest.mark.parametrize(
    ("served", "edited", "named"),
    [
        ("room.toml", "room.toml", "room.toml is different"),
        ("room.toml", "under/cellar.toml", "under/cellar.toml is different"),
        ("room.toml", "../far.toml", ".../far.toml is different"),
        ("all.world", "post.tx", "post.tx is different"),
    ],
)
def test_a_difference_in_any_file_that_it_reads_is_named(lan, served, edited, named):
    lan.serve(f"secret/maps/{served}", ["topdown"])
    lan.join(options=OFFER)
    path = Path("mine/maps", edited)
    path.write_text(path.read_text() + "\n")
    with pytest.raises(DataError, match=f"those here: {named}.$"):
        lan.join("Bo", OFFER)
    path.unlink()
    with pytest.raises(DataError, match=named.replace("different", "missing")):
        lan.join("Bo", OFFER)


def test_only_a_map_that_the_user_has_offered_is_read(lan):
    Path("room.toml").write_text(FILES["yard.toml"])
    lan.serve("room.toml?net.maps=room.toml")
    with pytest.raises(DataError, match=r"loose file room\.toml\. Say where .* \?net\.maps=PATH"):
        lan.join(options="?net.maps=mine/maps/yard.toml")


@pytest.mark.parametrize("name", ["../maps/yard.toml", "mine/maps/yard.toml", "yard.toml"])
def test_a_server_cannot_name_a_path(lan, name):
    lan.serve("secret/maps/yard.toml")
    (epoch,) = (each for each in Rogue(lan).join().heard if isinstance(each, m.NewEpoch))
    lan.game.travel(ROOM)
    client, _, there = lan.join(options="?net.maps=mine/maps/room.toml")
    setup = msgspec.structs.replace(epoch.setup, map=name)
    say_as_server(lan, there, m.NewEpoch(9, setup, "hard", 60, epoch.map_files))
    lan.until(lambda: client.ended)
    assert (client.map, "Say where your copy is" in client.reason) == ("mine/maps/room.toml", True)


@pytest.mark.parametrize("seamless", [False, True])
def test_clients_follow_to_from_and_between_loose_maps(lan, seamless):
    game = lan.serve("")
    client, without = lan.join(options=OFFER)[0], lan.join("Bo")[0]
    for url, names in [
        (ROOM, ["cask", "chest", "rug"]),
        ("secret/maps/yard.toml", ["well"]),
        ("", []),
    ]:
        game.travel(url, seamless=seamless)
        assert_follows(lan, client, names)
        assert client.map == url.replace("secret", "mine")
    assert ("loose file room.toml" in without.reason, len(game.players)) == (True, 1)


def test_a_client_can_travel_to_a_server_with_a_loose_map_and_away_again(lan):
    lan.serve(ROOM)
    lan.clients.append(client := lan.engine().open("mine/maps/yard.toml"))
    refused = client.travel(lan.server.address, wait=False)
    lan.until(lambda: refused.done)
    assert ("?net.maps=" in str(refused.error), things(client)) == (True, [("well", 0)])
    client.travel(lan.server.address + OFFER, wait=False)
    assert_follows(lan, client, ["cask", "chest", "rug"])
    client.travel("")
    assert (client.online, things(client)) == (False, [])


def test_an_edit_reaches_the_clients_that_have_made_it_too(lan):
    game = lan.serve(ROOM)
    client, other = lan.join(options=OFFER)[0], lan.join("Bo", f"?net.maps={ROOM}")[0]
    assert_follows(lan, other, ["cask", "chest", "rug"])
    Path("secret/maps/under/cellar.toml").write_text(CHEST % "keg" + '[[actors]]\nname = "rat"')
    game.set_experience(options={"net.rate": "30"}, enable=["net"])  # The edit is not in yet.
    assert_follows(lan, client, ["cask", "chest", "rug"])
    game.reload_map()
    assert_follows(lan, other, ["chest", "keg", "rat", "rug"])
    assert "under/cellar.toml is different" in client.reason


def test_a_level_that_is_broken_on_both_sides_stops_nobody(lan):
    for folder in ("secret", "mine"):
        Path(folder, "far.toml").write_text("not TOML")
    lan.serve("")
    client, *_ = lan.join(options=OFFER)
    lan.game.travel(ROOM)
    assert_follows(lan, client, ["cask", "chest", "rug"])


def test_files_past_the_first_thousand_are_compared_together(lan):
    names = [f"{number:04}.toml" for number in range(1005)]
    for folder in ("secret", "mine"):
        levels = "".join(f'[[levels]]\nmap = "{name}"\nload = "code"\n' for name in names)
        Path(folder, "maps/yard.toml").write_text(levels)
        for name in names:
            Path(folder, "maps", name).write_text(f"# {folder}" * (name == names[-1]))
    lan.serve("secret/maps/yard.toml")
    with pytest.raises(DataError, match=r"here: a later file is different\.$"):
        lan.join(options=OFFER)
