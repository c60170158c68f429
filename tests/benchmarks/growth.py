"""What ten times as much costs: `python tests/benchmarks/growth.py [PART OF A CASE'S NAME]…`.

Each figure is the CPU time of one phase at 10n, to that at n, with Python's collector on. Each time
is the best of several turns. The goal is 13, and 1.3 for a phase that must not grow at all. With
`--memory`, each figure is instead the most memory that the whole case took.

A case is a generator. It yields the name of each phase at its end, or None after untimed work.
"""

import contextlib
import gc
import io
import itertools
import logging
import math
import os
import sys
import tempfile
import time
import tracemalloc
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from mods_off import write_wheel

from gamefeatures import (
    Ability,
    Actor,
    Component,
    Effect,
    Engine,
    FromAttribute,
    LevelData,
    Modifier,
    TagQuery,
    Widget,
)
from gamefeatures.cli.main import gamefeatures as command_line
from gamefeatures.testing import check_feature
from gamefeatures_input import ButtonBinding, Keys, MappingContext
from gamefeatures_saves import Slots, load, save

TURNS = 3
UNMET = {
    "each rules": "a class's rules are a tuple, which is made anew",
    "overrides": "one field's overrides are sorted anew",
    "leases that patch one file": "the patches above one that comes or goes are laid again",
}
"""The cases in which each step looks at all the others, with the reason."""
FLAT = "flat: "
"""Starts the name of a phase that must not grow."""
BASE = {
    "feature.toml": 'data.loot = "base:Loot"\nsettings.size = 1.0',
    "__init__.py": "from dataclasses import dataclass\nfrom gamefeatures import Component\n"
    "@dataclass(frozen=True)\nclass Loot:\n    items: tuple[str, ...] = ()\n    weight: float = 1\n"
    "@dataclass\nclass Badge(Component):\n    rank: int = 0",
    "loot/chest.toml": "",
    "maps/room.toml": "actors = [{}]",
}
ACTION = '{ type = "AddComponents", to = "Pawn", components = ["base:Badge"] }'
_serials = itertools.count()


def feature(name, files):
    """No text is ever the same twice, or the small size would be served from a cache."""
    for path, text in ({"feature.toml": files} if isinstance(files, str) else files).items():
        Path(name, path).parent.mkdir(parents=True, exist_ok=True)
        Path(name, path).write_text(f"{text}\n# {next(_serials)}\n")
    return Path(name)


def mods(n, files):
    feature("base", BASE)
    # Not in the order of their names, which would be the easy case.
    return [feature(f"mods/m{i}", files(i)) for i in sorted(range(n), key=lambda i: i * 37 % 101)]


@dataclass(eq=False)
class Link(Component):
    to: Actor | None = None


class Sleeper(Ability):
    policy = "on_spawn"

    async def run(self, scope):
        await self.wait(60)


class Label(Widget):
    def view(self):
        return "text"


def nothing(*arguments):
    pass


def things(add, **choices):
    """Add n things, each under its own scope, and take them out from either end."""

    def case(engine, n):
        game = engine.open(**choices)
        pawn = game.add_player("Ada").pawn
        pawn.abilities.add_attributes(game.scope, speed=1, strength=3)
        for order, end in ((iter, "oldest"), (reversed, "newest")):
            scopes = [game.world.scope.child() for _ in range(n)]
            yield
            for i, scope in enumerate(scopes):
                add(pawn, scope, i)
            game.advance(ticks=1)
            yield "in"
            for scope in order(scopes):
                scope.close()
            yield f"{end} out"

    return case


def effects(op="add", amount=lambda i: 1 + i / 7000, **keys):
    def add(pawn, scope, i):
        given = {key: each(i) if callable(each) else each for key, each in keys.items()}
        modifiers = [Modifier("speed", op, amount(i))]
        pawn.abilities.apply(scope, Effect(modifiers=modifiers, duration=math.inf, **given))

    return things(add)


def override(pawn, scope, i):
    pawn.world.override(scope, pawn.get(Link) or pawn.add(pawn.scope, Link()), to=None)


def attach(pawn, scope, i):
    pawn.world.spawn(scope, Actor, position=(0, 0)).attach(scope, pawn)


def add_context(pawn, scope, i):
    context = MappingContext(buttons=(ButtonBinding(f"Input.T{i}", ("a",)),), priority=i)
    pawn.owner[Keys].add_context(scope, context)


def crowds(engine, n):
    game = engine.open()
    yield
    for _ in range(n):
        game.world.spawn(game.world.scope, Actor, Link())
    yield "in"
    game.advance(ticks=10)
    game.close()
    yield "out"


def worlds(engine, n):
    games = [engine.open() for _ in range(n)]
    yield "in"
    for game in games:
        game.close()
    yield "out"


def leases(files):
    def case(engine, n):
        folders, world = mods(n, files), engine.open(enable=["./base"]).world
        yield
        held = [engine.features.activate(each, world) for each in folders]
        yield "first in"
        for order, end in ((iter, "oldest"), (reversed, "newest")):
            for lease in order(held):
                lease.close()
            yield f"{end} out"
            held = [engine.features.activate(each.name, world) for each in folders]
            yield "in"

    return case


def experience(files):
    """Put n features in with one change, take one out, and then the rest."""

    def case(engine, n):
        folders, game = mods(n, files), engine.open(enable=["./base"])
        assert game.world.settings["base"]["size"] == game.world.data("base/chest").weight
        yield
        names = ["base", *(engine.features.register(each) for each in folders)]
        yield "register"
        game.set_experience(enable=names)
        yield "in"
        engine.explain(enable=names)
        yield "explain"
        save(game, "game.save")
        load(engine, "game.save").close()
        load(engine, "game.save", disable=names[1:]).close()
        yield "save and load"
        engine.features.reload("base")
        yield "reload"
        game.set_experience(enable=[each for each in names if each != f"m{n - 1}"])
        yield "one out"
        game.set_experience(enable=["base"])
        yield "out"
        engine.close()
        yield "close"

    return case


def mods_that_are_off(engine, n):
    for each in mods(n, with_code):
        engine.features.register(each)
    game = engine.open()
    yield
    for _ in range(5000):
        game.advance(ticks=1)
    yield FLAT + "advance"


def run(*arguments):
    with contextlib.redirect_stdout(io.StringIO()):
        command_line.main([*map(str, arguments)], standalone_mode=False)


def players_mods(engine, n, locked=False):
    mods(0 if locked else n, lambda i: f"{patching(i)}\nactions = [{ACTION}]")
    Path("gamefeatures.toml").write_text('features = ["./base"]\nmods = "./mods"')
    if locked:
        run("mods", "add", *(write_wheel(Path("wheels"), i, patching(i)) for i in range(n)))
        yield "add"
    yield
    with Engine() as own:
        game = own.open("/base/room")
        assert len(game.features) == n + 1
        yield "start"
        own.explain("/base/room", disable=game.features[-1:])
        game.set_experience(disable=game.features[-1:])
        yield "switch"
    yield
    for command in (["list"], ["mods", "list"]):
        run(*command)
        yield " ".join(command)


def contents(files, use=nothing, url=""):
    """One feature that holds n of something."""

    def case(engine, n):
        folder = feature("base", BASE | files(n))
        yield
        engine.features.register(folder)
        game = engine.open(url, enable=["base"])
        use(game)
        yield "open"
        game.advance(ticks=1)
        save(game, "game.save")
        load(engine, "game.save")
        yield "save and load"
        engine.features.reload("base")
        yield "reload"
        engine.close()
        yield
        assert not check_feature(folder, seconds=0.1)
        yield "check"

    return case


def references(engine, n):
    game, last = engine.open(), None
    for _ in range(n):
        last = game.world.spawn(game.world.scope, Actor, Link(last))
    yield
    save(game, "game.save")
    yield "save"
    load(engine, "game.save", classes=[Link])
    yield "load"


def absent_players(engine, n):
    game = engine.open()
    for phase in ("come and go", "again"):
        for i in range(n):
            game.add_player("Ada", identity=str(i)).destroy()
        yield phase


def remembered_levels(engine, n):
    levels = ", ".join(f'{{ map = "/base/room", name = "l{i}", load = "code" }}' for i in range(n))
    files = {"maps/all.toml": f"levels = [{levels}]", "experiences/kept.toml": "remember = true"}
    engine.features.register(feature("base", BASE | files))
    game = engine.open("/base/all?experience=kept")
    yield
    for phase in ("visit", "again"):
        for i in range(n):
            with game.world.scope.child() as scope:
                game.world.levels.load(scope, f"l{i}", now=True)
            game.advance(ticks=2)
        yield phase


def faults(engine, n):
    game = engine.open()
    for _ in range(n):
        game.world.after(game.world.scope, 0, lambda: 1 / 0)
    game.advance(ticks=1)
    yield "raise"


def save_slots(engine, n):
    save(engine.open(), first := Slots("saves").quick())
    for i in range(n):
        first.with_stem(str(i)).write_bytes(first.read_bytes())
    yield
    assert len(Slots("saves").all()) == n + 1
    yield "list"


def replays(engine, n):
    play = ["run", "/shooter_maps/warehouse?bots=2?score_limit=0", "--seconds", str(n)]
    for command in ([*play, "--record", "game.replay"], ["replay", "game.replay"]):
        run(*command)
        yield command[0]


def patching(i, target="chest", change="weight.multiply = 1.001"):
    return f'requires = ["base"]\npatches."base/{target}".{change}'


def with_code(i):
    return {"feature.toml": f'requires = ["base"]\nactions = [{ACTION}]', "__init__.py": ""}


def each_of(n, text):
    return "\n".join(text.format(i) for i in range(n))


def replacing(i):
    return {"feature.toml": f'replaces."base/{i}.png" = "new.png"', "new.png": ""}


def translations(engine, n):
    text = 'msgid "Text {0}"\nmsgstr "Wort {0}"'
    folders = mods(n, lambda i: {"feature.toml": "", "locale/de/base.po": text.format(i)})
    game = engine.open("?translation.language=de", enable=["translation", "./base", *folders])
    yield
    assert all(game.tr(f"Text {i}") == f"Wort {i}" for i in range(n))
    yield "read and look up"


CASES = {
    "lasting effects": (300, effects()),
    "effects that multiply": (300, effects("multiply")),
    "effects that override": (300, effects("override")),
    "effects that follow": (300, effects(amount=lambda i: FromAttribute("strength", "target"))),
    "stacks of one effect": (300, effects(amount=lambda i: 1, stacking="target")),
    "stacks over a limit": (300, effects(amount=lambda i: 1, stacking="target", stack_limit=100)),
    "effects that stack apart": (300, effects(stacking="target", tags=lambda i: [f"E.T{i}"])),
    "effects with active_if": (300, effects(active_if=TagQuery(none=["Stun"]), grants=["Fast"])),
    "effects that keep each other": (300, effects(active_if=TagQuery(any=["A"]), grants=["A"])),
    "effects with immunities": (300, effects(immune_to=["A"], removes=["B"], tags=["C"])),
    "attributes": (30, things(lambda pawn, s, i: pawn.abilities.add_attributes(s, **{f"a{i}": 1}))),
    "abilities": (300, things(lambda pawn, s, i: pawn.abilities.grant(s, Ability()))),
    "abilities that wait": (300, things(lambda pawn, s, i: pawn.abilities.grant(s, Sleeper()))),
    "tags": (1000, things(lambda pawn, s, i: pawn.tags.add(s, f"A.T{i % 500}"))),
    "timers": (1000, things(lambda pawn, s, i: pawn.world.after(s, 1 + i % 7, nothing))),
    "listeners": (1000, things(lambda pawn, s, i: pawn.world.on(s, Link, nothing))),
    "each rules": (300, things(lambda pawn, s, i: pawn.world.each(s, Actor, nothing))),
    "components": (100, things(lambda pawn, s, i: pawn.add(s, type("C", (Component,), {})()))),
    "overrides": (100, things(override)),
    "child scopes": (3000, things(lambda pawn, s, i: s.child(until=pawn.scope))),
    "widgets": (300, things(lambda pawn, s, i: pawn.owner.hud.add(s, Label(), "HUD.Slot.Top"))),
    "players": (100, things(lambda pawn, s, i: pawn.world.game.add_player(f"P{i}", scope=s))),
    "input contexts": (30, things(add_context, enable=["input"])),
    "attached actors": (1000, things(attach)),
    "levels": (
        300,
        things(
            lambda pawn, s, i: pawn.world.levels.add(s, LevelData(map=f"l{i}.toml", load="code"))
        ),
    ),
    "actors": (10_000, crowds),
    "references": (1000, references),
    "worlds": (30, worlds),
    "faults": (300, faults),
    "absent players": (100, absent_players),
    "remembered levels": (100, remembered_levels),
    "save slots": (100, save_slots),
    "seconds of a replay": (10, replays),
    "leases": (50, leases(lambda i: 'requires = ["base"]')),
    "leases with code": (30, leases(with_code)),
    "leases that patch one file": (30, leases(patching)),
    "mods that are off": (30, mods_that_are_off),
    "mods with code": (50, experience(with_code)),
    "mods that patch one file": (100, experience(patching)),
    "mods that patch one list": (
        100,
        experience(partial(patching, change='items.add = ["item"]')),
    ),
    "mods that patch one setting": (
        100,
        experience(partial(patching, target="settings", change="size.add = 1")),
    ),
    "mods that patch every file": (100, experience(partial(patching, target="loot/*"))),
    "mods with data": (
        50,
        experience(lambda i: {"feature.toml": 'requires = ["base"]', "loot/own.toml": ""}),
    ),
    "mods with settings": (100, experience(lambda i: f'settings.size = 1\ntags.T{i} = ""')),
    "mods that replace media": (100, experience(replacing)),
    "mods that translate": (100, translations),
    "chain of requires": (100, experience(lambda i: f'requires = ["m{i - 1}"]' if i else "")),
    "chain of optional": (100, experience(lambda i: f'optional = ["m{i - 1}"]')),
    "mods that conflict": (100, experience(lambda i: f'conflicts = ["other{i}"]')),
    "a player's mods": (50, players_mods),
    "locked mods": (30, partial(players_mods, locked=True)),
    "data files": (
        100,
        contents(
            lambda n: {f"loot/l{i}.toml": "" for i in range(n)},
            lambda game: game.world.data_of(sys.modules["base"].Loot),
        ),
    ),
    "tag files": (
        100,
        contents(lambda n: {f"tags/t{i}.toml": f'tags.T{i} = ""' for i in range(n)}),
    ),
    "settings": (300, contents(lambda n: {"feature.toml": each_of(n, "settings.s{} = 1")})),
    "map actors": (
        100,
        contents(
            lambda n: {"maps/room.toml": each_of(n, '[[actors]]\nname = "a{}"')}, url="/base/room"
        ),
    ),
}


def times_of(case, n):
    times = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        Engine(seed=1, project=None) as engine,
    ):
        gc.collect()
        start = time.process_time()
        for phase in case(engine, n):
            times[phase] = min(time.process_time() - start, times.get(phase, math.inf))
            gc.collect()
            start = time.process_time()
    return {phase: seconds for phase, seconds in times.items() if phase}


def measure_memory(name):
    (n, case), peaks = CASES[name], []
    for size in (3, n, 10 * n):  # The first does the imports.
        tracemalloc.start()
        times_of(case, size)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    print(f"{name}, from {n:,}: memory {peaks[2] / peaks[1]:.1f}", flush=True)
    return peaks[2] <= 13 * peaks[1]


def measure(name):
    """Print a case's row, and return whether it meets the goal."""
    n, case = CASES[name]
    turns = [(times_of(case, n), times_of(case, 10 * n)) for _ in range(TURNS)]
    cells, is_met = [], True
    for phase in turns[0][0]:
        small, large = (min(turn[size][phase] for turn in turns) for size in (0, 1))
        fits = large / small <= (1.3 if phase.startswith(FLAT) else 13)
        cells.append(f"{phase} {large / small:.1f}{'' if fits else '!'} ({large * 1e3:.0f} ms)")
        is_met &= fits
    known = f". Known: {UNMET[name]}" if name in UNMET else ""
    print(f"{name}, from {n:,}: {', '.join(cells)}{known}", flush=True)
    return is_met or name in UNMET


if __name__ == "__main__":
    logging.disable()
    with tempfile.TemporaryDirectory() as data:
        os.environ |= {"GAMEFEATURES_DATA": data, "GAMEFEATURES_CACHE": data}
        parts = [each for each in sys.argv[1:] if each != "--memory"] or [""]
        chosen = [name for name in CASES if any(each in name for each in parts)]
        sys.exit(not all([*map(measure_memory if "--memory" in sys.argv else measure, chosen)]))
