import contextlib
import math
from itertools import pairwise
from pathlib import Path, PureWindowsPath

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gamefeatures import ActorTemplate, DataError, Engine, GameUrl, LevelData
from gamefeatures_topdown import Body, Collider, Move, Portal, Space, Wall, step, unit
from gamefeatures_topdown.portal import _destination


def walks(space, start, path, radius):
    """Follow a path with the real movement function, and return whether that arrives."""
    body = Body(start, radius)
    for point in path:
        for _ in range(2000):
            offset = point[0] - body.position[0], point[1] - body.position[1]
            if (distance := math.hypot(*offset)) < 1.5:
                break
            body = step(body, Move(unit(offset), min(distance, 3), 1), space.walls)
    return math.dist(body.position, path[-1]) < 1.5


@pytest.fixture
def game(engine):
    return engine.open(enable=["topdown"])


def test_a_path_goes_round_a_wall_by_nearly_the_shortest_way(world, scope):
    space = world[Space]
    assert space.path((0, 0), (200, 0), 10) == [(200, 0)]
    world.spawn(
        scope,
        Wall,
        position=(100, 0),
        template=ActorTemplate(type=Wall, values={"size": (20, 200)}),
    )
    path = space.path((0, 0), (200, 0), 10)
    assert 290 < sum(math.dist(a, b) for a, b in pairwise([(0, 0), *path])) < 330
    assert walks(space, (0, 0), path, 10)


@pytest.mark.parametrize(("radius", "fits"), [(14, True), (17, False)])
def test_a_door_one_tile_wide_lets_through_what_fits(world, scope, radius, fits):
    ring = [(x, y) for x in range(5) for y in range(5) if {x, y} & {0, 4} and (x, y) != (2, 0)]
    for x, y in ring:
        world.spawn(scope, Wall, position=(32 * x + 16, 32 * y + 16))
    for ends in [((80, 80), (80, 400)), ((80, 400), (80, 80))]:
        assert (world[Space].path(*ends, radius) is not None) is fits
    assert world[Space].path((80, 80), (16, 16), radius) is None


def test_paths_and_collision_follow_the_levels_that_are_visible(world, scope):
    Path("gate.toml").write_text(
        'actors = [{ type = "gamefeatures_topdown:Wall", position = [0, 0], size = [20, 200] }]'
    )
    space = world[Space]
    for offset in (100, 150):
        with scope.child() as visible:
            world.levels.add(visible, LevelData(map="gate.toml", offset=(offset, 0)))
            assert space.raycast((0, 0), (1, 0), 500).distance == offset - 10
            assert walks(space, (0, 0), space.path((0, 0), (200, 0), 10), 10)
        assert space.path((0, 0), (200, 0), 10) == [(200, 0)]


cells = st.tuples(st.integers(0, 7), st.integers(0, 7))


@settings(max_examples=30)
@given(st.sets(cells, min_size=10, max_size=35), cells, cells)
def test_a_path_exists_where_tiles_connect_and_can_be_walked(solid, start, goal):
    solid -= {start, goal}
    reached, edge = {start}, [start]
    for x, y in edge:
        for cell in [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]:
            if cell not in reached | solid and min(cell) >= -1 and max(cell) <= 8:
                reached.add(cell)
                edge.append(cell)

    def middle(cell):
        return 32 * cell[0] + 16, 32 * cell[1] + 16

    with Engine(project=None) as engine:
        world = engine.open(enable=["topdown"]).world
        for cell in solid:
            world.spawn(world.scope, Wall, position=middle(cell))
        path = world[Space].path(middle(start), middle(goal), 14)
        assert (path is not None) == (goal in reached)
        assert path is None or walks(world[Space], middle(start), path, 14)


def room(to, more=""):
    portal = f'{{ type = "gamefeatures_topdown:Portal", to = "{to}", position = [100, 0]{more} }}'
    starts = '{ type = "PlayerStart" }, { type = "PlayerStart", name = "in", position = [100, 0] }'
    return f'experience = "maze/walk"\nactors = [{portal}, {starts}]'


@pytest.mark.parametrize("seamless", [False, True])
def test_a_portal_travels_when_a_pawn_enters_but_not_when_one_arrives_in_it(engine, add, seamless):
    files = {
        "maps/a.toml": room("/maze/b#in", f", seamless = {str(seamless).lower()}"),
        "maps/b.toml": room("/maze/a"),
        "experiences/walk.toml": 'pawn = "maze/ball"',
        "pawns/ball.toml": 'components = [{ type = "gamefeatures_topdown:Collider", radius = 5 }]',
    }
    add("maze", 'requires = ["topdown"]', files=files)
    game = engine.open("/maze/a")
    player = game.add_player("Ada")
    player.pawn.position = (100, 0)
    game.advance(seconds=1)
    assert (game.map, game.players[0] is player, game.world.faults) == ("/maze/b", seamless, [])


@pytest.mark.parametrize(
    ("to", "message"),
    [
        ("./code.toml", "Put that map in a feature"),
        ("./a#b/code.TOML?x#y", "Put that map in a feature"),
        ("./code.toml/", "does not end as"),
        ("./code%2Etoml", "does not end as"),
        ("127.0.0.1:7777/a/b", "may not name or start a server"),
        ("localhost", "may not name or start a server"),
        ("ws://localhost/a.tmx", "may not name or start a server"),
        ("//localhost/share/a.tmx", "may not name or start a server"),
        ("/a/b?Listen", "may not name or start a server"),
    ],
)
def test_a_portal_cannot_lead_to_code_or_a_server(to, message):
    with pytest.raises(DataError, match=message):
        Portal(to=to)


PIECES = [*"/\\#?%.:a", "./", "..", "%2E", "%23", "%2F", ".toml", ".tmx", "localhost"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join))
@example("/a#b/code.toml")
@example("./a.other#code.toml")
@example("a.tmx")
def test_the_core_reads_a_portals_url_as_it_was_checked(to):
    with contextlib.suppress(DataError):
        written = _destination(to, "here.tmx")
        for endings in ([".toml"], [".toml", ".tmx"]):
            url = GameUrl.parse(written, endings)
            assert not url.host
            assert PureWindowsPath(url.file).suffix.lower() != ".toml"


@pytest.mark.parametrize("name", ["b #2.tmx", "50%effort.tmx", "a%20b.tmx"])
def test_a_portals_path_counts_from_a_loose_maps_folder(engine, name):
    folder = Path("100% #1")
    folder.mkdir()
    Path(folder, "a.toml").write_text(f"""
        [[actors]]
        type = "gamefeatures_topdown:Portal"
        to = './{name.upper()}?name=Bo'
        position = [100, 0]""")
    Path(folder, name).write_text('<map width="1" height="1" tilewidth="8" tileheight="8"/>')
    game = engine.open(str(folder / "a.toml"), enable=["topdown"])
    pawn = game.add_player("Ada").pawn
    pawn.add(pawn.scope, Collider(radius=5))
    game.advance(ticks=1)
    pawn.position = (100, 0)
    game.advance(seconds=1)
    assert (Path(game.map).name.lower(), game.url.options) == (name, {"name": "Bo"})


def test_a_features_portal_cannot_lead_to_a_path():
    with pytest.raises(DataError, match='Write "/feature/map"'):
        _destination("../../b.tmx", "/maze/a")
