"""Checks that nothing is quadratic: ten times the work may cost at most 13 times as much.

    python tests/benchmarks/growth.py               every case, in under four minutes of CPU time
    python tests/benchmarks/growth.py leases tags   the cases with either word in their names
    python tests/benchmarks/growth.py --memory      compare peak memory instead of time
    python tests/benchmarks/growth.py --no-gc       leave out what Python's collector costs

Each case runs with n things, and then with 10n. It prints one row, such as:

    timers (1,000 to 10,000): in 10.4x 52 ms; oldest out 9.8x 21 ms; newest out 14.1x 30 ms OVER

Each cell is one phase of the case: its name, its CPU time at 10n divided by that at n, and its CPU
time at 10n. So 10x is linear, and 100x is quadratic. "in" adds the things, and "oldest out" takes
them out, oldest first. A phase whose name starts with "flat" must not grow, and its limit is 1.3x.
OVER marks a phase that is past its limit, and makes the exit status 1.

Python's collector is on. If a phase is over, its case runs once more, and the better times count.
A busy machine disturbs the figures by a third or so: run a doubtful case again by itself.

To add a case, put its n and a generator `case(engine, n)` in CASES. The generator yields the name
of each phase at its end, or None after work that is not to be timed.
"""

import argparse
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

TURNS = 2
OVER = " OVER"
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
ENDS = (iter, "oldest"), (reversed, "newest")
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
        for order, end in ENDS:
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


def leases(files, on_top=False):
    """Take n leases one by one, and close them one by one.

    With `on_top`, each feature comes last in the order and leaves from there. Any other place costs
    one step for each patch above it, since each of those is given what the ones below have made.
    """

    def case(engine, n):
        folders, world = mods(n, files), engine.open(enable=["./base"]).world
        folders, ends = sorted(folders) if on_top else folders, ENDS[on_top:]
        yield
        held = [engine.features.activate(each, world) for each in folders]
        yield "first in"
        for order, end in ends:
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


def leaving_players(engine, n):
    """Any field of any actor may refer to a player who leaves, so each is read once."""
    game = engine.open()
    for i in range(n):
        game.world.spawn(game.world.scope, Actor, Link(), position=(i, 0))
    players = [game.add_player("Ada", identity=str(i)) for i in range(n // 50)]
    yield
    for player in players[:5]:
        player.destroy()
    yield "five leave"


def migrations(engine, n):
    def files(i, state="", field="old"):
        action = ACTION.replace("base:Badge", f"m{i}:Own")
        code = (
            "from dataclasses import dataclass\nfrom gamefeatures import Component\n"
            f"@dataclass\nclass Own(Component):\n    {field}: int = 0\n"
            "def migrate(saved, version):\n    for each in saved['Own']:\n        each['new'] += 1"
        )
        return {"feature.toml": f"actions = [{action}]\n{state}", "__init__.py": code}

    def newer(i):
        state = f'version = 2\nmigrate = "m{i}:migrate"\nrenames."Own.old" = "new"'
        return files(i, f"[state]\n{state}", "new")

    with Engine(project=None) as old:
        game = old.open(enable=mods(n, files))
        for name in ("Ada", "Bo", "Cy", "Di"):
            for component in game.add_player(name).pawn.components:
                component.old = 1
        save(game, "game.save")
    for each in mods(n, newer):
        engine.features.load(each)
    yield
    game = load(engine, "game.save")
    yield "load"
    assert game.players[0].pawn.get(sys.modules["m0"].Own).new == 2


def check_among_others(engine, n):
    """Each check has an engine of its own, in which it registers the project's other features."""
    first, *others = mods(n, lambda i: "")
    yield
    assert not check_feature(first, beside=others, seconds=0)
    yield "check one"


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
    "lasting effects": (200, effects()),
    "effects that multiply": (200, effects("multiply")),
    "effects that override": (200, effects("override")),
    "effects that follow": (200, effects(amount=lambda i: FromAttribute("strength", "target"))),
    "stacks of one effect": (200, effects(amount=lambda i: 1, stacking="target")),
    "stacks over a limit": (200, effects(amount=lambda i: 1, stacking="target", stack_limit=100)),
    "effects that stack apart": (200, effects(stacking="target", tags=lambda i: [f"E.T{i}"])),
    "effects with active_if": (200, effects(active_if=TagQuery(none=["Stun"]), grants=["Fast"])),
    "effects that keep each other": (200, effects(active_if=TagQuery(any=["A"]), grants=["A"])),
    "effects with immunities": (200, effects(immune_to=["A"], removes=["B"], tags=["C"])),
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
    "actors around a player": (1000, leaving_players),
    "remembered levels": (100, remembered_levels),
    "save slots": (100, save_slots),
    "seconds of a replay": (10, replays),
    "leases": (100, leases(lambda i: 'requires = ["base"]')),
    "leases with code": (30, leases(with_code)),
    "leases that patch on top": (30, leases(patching, on_top=True)),
    "mods that are off": (30, mods_that_are_off),
    "mods with code": (50, experience(with_code)),
    "mods that patch one file": (50, experience(patching)),
    "mods that patch one list": (
        50,
        experience(partial(patching, change='items.add = ["item"]')),
    ),
    "mods that patch one setting": (
        50,
        experience(partial(patching, target="settings", change="size.add = 1")),
    ),
    "mods that patch every file": (50, experience(partial(patching, target="loot/*"))),
    "mods with data": (
        50,
        experience(lambda i: {"feature.toml": 'requires = ["base"]', "loot/own.toml": ""}),
    ),
    "mods with settings": (50, experience(lambda i: f'settings.size = 1\ntags.T{i} = ""')),
    "mods that replace media": (50, experience(replacing)),
    "mods that translate": (50, translations),
    "mods that migrate": (20, migrations),
    "mods beside a check": (50, check_among_others),
    "chain of requires": (50, experience(lambda i: f'requires = ["m{i - 1}"]' if i else "")),
    "chain of optional": (50, experience(lambda i: f'optional = ["m{i - 1}"]')),
    "mods that conflict": (50, experience(lambda i: f'conflicts = ["other{i}"]')),
    "a player's mods": (50, players_mods),
    "locked mods": (30, partial(players_mods, locked=True)),
    "data files": (
        50,
        contents(
            lambda n: {f"loot/l{i}.toml": "" for i in range(n)},
            lambda game: game.world.data_of(sys.modules["base"].Loot),
        ),
    ),
    "tag files": (
        50,
        contents(lambda n: {f"tags/t{i}.toml": f'tags.T{i} = ""' for i in range(n)}),
    ),
    "settings": (300, contents(lambda n: {"feature.toml": each_of(n, "settings.s{} = 1")})),
    "map actors": (
        50,
        contents(
            lambda n: {"maps/room.toml": each_of(n, '[[actors]]\nname = "a{}"')}, url="/base/room"
        ),
    ),
}


def times_of(case, n, phases=()):
    """Return each phase with its time. Given `phases`, collect garbage before each timed one."""
    times, coming = [], iter(phases)
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        Engine(seed=1, project=None) as engine,
    ):
        start = time.process_time()
        for phase in itertools.chain([None], case(engine, n)):
            times.append((phase, time.process_time() - start))
            if next(coming, None):
                gc.collect()
            start = time.process_time()
    return times[1:]


def memory_row(case, n):
    peaks = []
    for size in (3, n, 10 * n):  # The first does the imports.
        gc.collect()
        tracemalloc.start()
        times_of(case, size)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    return cell("memory", peaks[2] / peaks[1], f"{peaks[2] / 1e6:.1f} MB")


def time_row(case, n):
    phases = [phase for phase, _ in times_of(case, n)]  # This run also does the imports.
    small, large = [], []
    for _ in range(TURNS):
        small += times_of(case, n, phases)
        large += times_of(case, 10 * n, phases)
        cells = []
        for phase in filter(None, dict.fromkeys(phases)):
            less, more = (min(t for name, t in runs if name == phase) for runs in (small, large))
            cells.append(cell(phase, more / less, f"{more * 1e3:.0f} ms"))
        if OVER not in (row := "; ".join(cells)):
            break
    return row


def cell(phase, ratio, amount):
    return f"{phase} {ratio:.1f}x {amount}" + OVER * (ratio > (1.3 if FLAT in phase else 13))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("words", nargs="*", default=[""], help="parts of the names of cases")
    parser.add_argument("--memory", action="store_true", help="compare peak memory")
    parser.add_argument("--no-gc", action="store_true", help="switch Python's collector off")
    given = parser.parse_args()
    if given.no_gc:
        gc.disable()
    if not (chosen := [name for name in CASES if any(each in name for each in given.words)]):
        parser.error(f"no such case. There are: {', '.join(CASES)}.")
    print("Case (n to 10n): each phase, how many times its cost grew, and its cost at 10n.")
    print(f"10x is linear. The limit is 13x, or 1.3x if flat. Past that it says{OVER}.\n")
    over = []
    for name in chosen:
        n, case = CASES[name]
        row = (memory_row if given.memory else time_row)(case, n)
        print(f"{name} ({n:,} to {10 * n:,}): {row}", flush=True)
        over += [name] * (OVER in row)
    print(f"\nOver the limit: {', '.join(over) or 'none'}. CPU time: {time.process_time():.0f} s.")
    return bool(over)


if __name__ == "__main__":
    logging.disable()
    with tempfile.TemporaryDirectory() as data:
        os.environ |= {"GAMEFEATURES_DATA": data, "GAMEFEATURES_CACHE": data}
        sys.exit(main())
