"""Times us and a peer on the same work, in turns: `python tests/benchmarks/peers.py [PART]`.

The parts are peers, start, hour and batch. Each figure is the best of several turns, but that of
start-up is the median of the turns' ratios: whole processes vary too much for their best to count.
"""

import gc
import operator
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import esper
import pluggy

from gamefeatures import Actor, Component, Engine

COUNT = 10_000
TURNS = 30
DT = 1 / 60


@dataclass
class Place(Component):
    x: float = 0.0
    y: float = 0.0


@dataclass
class Drift(Component):
    place: Place
    dx: float = 1.0
    dy: float = 2.0

    def tick(self, dt):
        place = self.place
        place.x += self.dx * dt
        place.y += self.dy * dt


@dataclass
class DriftAll(Component):
    place: Place
    dx: float = 1.0
    dy: float = 2.0

    @classmethod
    def tick_all(cls, components, dt):
        for drift in components:
            place = drift.place
            place.x += drift.dx * dt
            place.y += drift.dy * dt


@dataclass
class Badge(Component):
    rank: int = 0


@dataclass
class Hooked(Component):
    def begin_play(self, scope):
        pass

    def end_play(self, reason):
        pass


@dataclass
class TheirPlace:
    x: float = 0.0
    y: float = 0.0


@dataclass
class TheirDrift:
    dx: float = 1.0
    dy: float = 2.0


@dataclass
class TheirBadge:
    rank: int = 0


class TheirProcessor(esper.Processor):
    def process(self, dt):
        for _, (place, drift) in esper.get_components(TheirPlace, TheirDrift):
            place.x += drift.dx * dt
            place.y += drift.dy * dt


def best_times(*works, repeats=1, turns=TURNS, clock=time.process_time):
    times = [[] for _ in works]
    for _ in range(turns):
        for work, own in zip(works, times, strict=True):
            start = clock()
            for _ in range(repeats):
                work()
            own.append((clock() - start) / repeats)
    return [min(each) for each in times]


def report(name, goal, one, other):
    times = f"{one * 1e6:11.2f} us {other * 1e6:11.2f} us"
    print(f"{name:46}{one / other:6.2f}  goal {goal:<5}{times}")


def compare(name, goal, ours, theirs, repeats=1):
    one, other = best_times(ours, theirs, repeats=repeats)
    report(name, goal, one, other)


def write_feature(folder, name, component="Badge"):
    (folder / name).mkdir()
    action = f'{{ type = "AddComponents", to = "Actor", components = ["__main__:{component}"] }}'
    (folder / name / "feature.toml").write_text(f"actions = [{action}]")
    return folder / name


def crowd(engine, count=COUNT, drift=Drift):
    game = engine.open()
    for _ in range(count):
        game.world.spawn(game.world.scope, Actor, place := Place(), drift(place))
    return game


def peers(engine, folder):
    esper.add_processor(TheirProcessor())
    entities = [esper.create_entity(TheirPlace(), TheirDrift()) for _ in range(COUNT)]
    game, batched = crowd(engine), crowd(engine, drift=DriftAll)
    world, scope = game.world, game.world.scope

    def ours_in_and_out(third=Badge):
        world.spawn(scope, Actor, place := Place(), Drift(place), third()).destroy()

    def theirs_in_and_out():
        esper.delete_entity(
            esper.create_entity(TheirPlace(), TheirDrift(), TheirBadge()), immediate=True
        )

    def theirs_add_and_remove():
        for entity in entities:
            esper.add_component(entity, TheirBadge())
        for entity in entities:
            esper.remove_component(entity, TheirBadge)

    def tick():
        game.advance(ticks=1)

    def process():
        esper.process(DT)

    compare("Tick 10,000 actors", 1.5, tick, process, 10)
    compare("The same in one call", 1.15, lambda: batched.advance(ticks=1), process, 10)
    compare(
        "The first, with a spawn and a destroy",
        0.18,
        lambda: (ours_in_and_out(), tick()),
        lambda: (theirs_in_and_out(), process()),
        5,
    )
    compare("Spawn and destroy, three components", 3.5, ours_in_and_out, theirs_in_and_out, 2000)
    compare(
        "  one of which has begin_play and end_play",
        5,
        lambda: ours_in_and_out(Hooked),
        theirs_in_and_out,
        2000,
    )
    for name, goal, cls in (
        ("AddComponents on and off, 10,000 actors", 2, "Badge"),
        ("  with begin_play and end_play", "-", "Hooked"),
    ):
        feature = engine.features.register(write_feature(folder, cls.lower(), cls))
        compare(
            name,
            goal,
            lambda f=feature: engine.features.activate(f, world).close(),
            theirs_add_and_remove,
        )

    class Spec:
        @pluggy.HookspecMarker("peer")
        def heard(self, event): ...

    class Plugin:
        @pluggy.HookimplMarker("peer")
        def heard(self, event):
            pass

    manager, event = pluggy.PluginManager("peer"), TheirBadge()
    manager.add_hookspecs(Spec)
    for _ in range(10):
        manager.register(Plugin())
        world.on(scope, TheirBadge, Plugin().heard)
    hook = manager.hook.heard
    compare(
        "An event to 10 listeners", 0.15, lambda: world.emit(event), lambda: hook(event=event), 5000
    )


PLUGIN = "import pluggy\n@pluggy.HookimplMarker('peer')\ndef heard(): pass"
MANIFEST = 'description = "Unused."\n[tags]\n"Of.{0}" = "A tag."\n[[actions]]\ntype = "{0}:Do"'
ENTRIES = "[gamefeatures.features]\n{0} = {0}\n[peer]\n{0} = {0}"
START = """
import sys, time
sys.path.insert(0, sys.argv[1])
import gamefeatures, pluggy, importlib.metadata
start = time.process_time()
if sys.argv[2] == "ours":
    gamefeatures.Engine(project=None).open().advance(ticks=1)
else:
    pluggy.PluginManager("peer").load_setuptools_entrypoints("peer")
print(time.process_time() - start)
"""


def start(engine, folder):
    """Each plugin is one empty hook for pluggy, and a manifest with a tag and an action for us."""
    for number in range(500):
        name = f"unused{number}"
        texts = {
            f"{name}/__init__.py": PLUGIN,
            f"{name}/feature.toml": MANIFEST.format(name),
            f"{name}-1.0.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0",
            f"{name}-1.0.dist-info/entry_points.txt": ENTRIES.format(name),
        }
        for path, text in texts.items():
            (folder / "site" / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / "site" / path).write_text(text)
    times = {(site, who): [] for site in ("site", "none") for who in ("ours", "theirs")}
    for _ in range(TURNS):
        for (site, who), own in times.items():
            own.append(
                float(subprocess.check_output([sys.executable, "-c", START, folder / site, who]))
            )
    added = (map(operator.sub, times["site", e], times["none", e]) for e in ("ours", "theirs"))
    ratio = statistics.median(map(operator.truediv, *added))
    print(f"{'What 500 unused features add to start-up':46}{ratio:6.2f}  goal 1")


def hour(engine, folder):
    game = engine.open("/shooter_maps/warehouse?bots=16?score_limit=0?time_limit=inf")
    blocks = []
    for second in range(3600):
        game.set_experience(disable=["shooter_grenades"][: second % 2])
        game.advance(seconds=1)
        if second % 600 == 599:
            gc.collect()
            blocks.append(sys.getallocatedblocks())
    assert not game.world.faults
    print("Memory blocks over an hour of toggling, every ten minutes, to the first:")
    print("  " + " ".join(f"{each / blocks[0]:.3f}" for each in blocks))


def batch(engine, folder):
    command = [
        sys.executable,
        "-m",
        "gamefeatures",
        "batch",
        "/shooter_maps/warehouse",
        "--matches",
        "16",
        "--players",
        "0",
        "--workers",
    ]
    one, two = best_times(
        *(lambda n=n: subprocess.run([*command, n], check=True, capture_output=True) for n in "12"),
        turns=2,
        clock=time.perf_counter,
    )
    print(f"Two workers finish a batch {one / two:.2f} times as fast as one  goal 1.7")


if __name__ == "__main__":
    for part in (peers, start, hour, batch):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            with Engine(seed=1, project=None) as engine, tempfile.TemporaryDirectory() as folder:
                part(engine, Path(folder))
