"""Diagrams of the ideas. Each function returns the body of a graph, which Graphviz lays out."""

import ast
import itertools
import subprocess
import textwrap
import tomllib
from collections.abc import Callable
from html import escape
from pathlib import Path

from gamefeatures import Engine, FeatureState
from manual_art.window import new_computer

ENDING = ".svg"
ROOT = Path(__file__).resolve().parents[2]

BLUE = 'fillcolor="#e3eefc" color="#5b87c4"'
GREEN = 'fillcolor="#e2f5e6" color="#4f9a62"'
YELLOW = 'fillcolor="#fff4d6" color="#c29a2e"'
RED = 'fillcolor="#fde7e4" color="#c9594b"'
GREY = 'fillcolor="#f3f4f6" color="#9aa1ad"'
GOES_WRONG = 'color="#c9594b" fontcolor="#a8382b" style=dashed'
FONT = 'fontname="Arial,Helvetica,sans-serif"'
STYLE = f"""
    graph [bgcolor=white pad=0.25 {FONT} fontsize=13 style="filled,rounded" {GREY}]
    node [shape=box style="filled,rounded" margin="0.16,0.09" {FONT} fontsize=13 {BLUE}]
    edge [color="#5c6470" fontcolor="#3d434c" arrowsize=0.7 {FONT} fontsize=12]
"""


def save(make: Callable[[], str], path: Path) -> None:
    graph = f'digraph "{path.stem}" {{ {STYLE} {make()} }}'
    subprocess.run(["dot", "-Tsvg", "-o", path], input=graph, encoding="utf-8", check=True)


def label(heading: str, *lines: str) -> str:
    small = "".join(f'<tr><td><font point-size="12">{escape(e)}</font></td></tr>' for e in lines)
    rows = f"<tr><td><b>{escape(heading)}</b></td></tr>{small}"
    return f'label=<<table border="0" cellspacing="0" cellpadding="1">{rows}</table>>'


def parts() -> str:
    return f"""
        ranksep=0.3
        game [{label("Game", "one match of Skirmish")} {GREY}]
        map [{label("Map", "the warehouse")}]
        experience [{label("Experience", "the mode Elimination")}]
        node [{YELLOW}]
        dash [{label("Feature", "shooter_dash")}]
        grenades [{label("Feature", "shooter_grenades")}]
        subgraph cluster {{
            {label("World")} labelloc=b
            node [{GREEN}]
            actors [{label("Actors", "walls, pickups")}]
            one [{label("Ability", "dash")}]
            ability [{label("Ability", "throw a grenade")}]
            key [{label("Key", "G")}]
            widget [{label("Widget", "the grenade's icon")}]
        }}
        game -> {{map experience}} [label=" has "]
        experience -> {{dash grenades}} [label=" lists "]
        map -> actors [label=" places " minlen=2]
        dash -> one [label=" an action adds "]
        grenades -> {{ability widget}}
        grenades -> key [label=" its actions add "]
    """


def scopes() -> str:
    return f"""
        rankdir=LR ranksep=0.35 nodesep=0.15
        world [{label("The world's scope")}]
        subgraph cluster {{
            label="When jetpack leaves, its scope closes, and all of this goes" {RED}
            jetpack [{label("Scope", "the feature jetpack")}]
            ada [{label("Scope", "for Ada's pawn")}]
            bo [{label("Scope", "for Bo's pawn")}]
            node [{GREEN} height=0.3]
            jetpack -> {{ada bo "a key binding"}}
            ada -> {{"a fuel tank" "a timer"}}
            bo -> "another fuel tank"
        }}
        dash [{label("Scope", "the feature dash")}]
        node [{GREEN} height=0.3]
        world -> {{jetpack dash}}
        dash -> {{"an ability" "a widget"}}
    """


def feature_states() -> str:
    state = FeatureState
    notes = {
        state.INSTALLED: ("It has", "been found"),
        state.REGISTERED: ("Its manifest", "is read"),
        state.LOADED: ("Its code", "is imported"),
        state.ACTIVE: ("It is in", "a world"),
        state.FAILED: ("The next request", "tries again"),
    }
    nodes = {each: f"{each} [{label(each, *notes[each])} height=1]" for each in state}
    failed = nodes.pop(state.FAILED)
    steps = ("register", "unregister"), ("load", "unload"), ("activate", "its last\\nlease closes")
    edges = (
        f'{a} -> {b} [label="{forth}"]  {a} -> {b} [label="{back}" dir=back]'
        for (a, b), (forth, back) in zip(itertools.pairwise(nodes), steps, strict=True)
    )
    return f"""
        rankdir=LR ranksep=0.15 compound=true
        subgraph cluster {{ {" ".join([*nodes.values(), *edges])} }}
        {failed} {state.FAILED} [{RED}] {state.ACTIVE} [{GREEN}]
        {state.ACTIVE} -> {state.FAILED} [ltail=cluster label="  any step\\nfails" {GOES_WRONG}]
    """


def change() -> str:
    return f"""
        ranksep=0.3 nodesep=0.5
        node [width=3.4 group=main]
        before [{label("A change is requested", "It waits for the end of the tick")} {GREY}]
        capture [{label("Capture the world's state")}]
        room [{label("Take out what clashes")}]
        add [{label("Put the new features in")}]
        start [{label("Start their actors")}]
        retire [{label("Take out what is no longer wanted")}]
        done [{label("All of the change is made")} {GREEN}]
        node [width=2.7 group=back]
        undo [{label("Undo the steps")} {RED}]
        restore [{label("Restore the captured state")} {RED}]
        same [{label("The world is as it was")} {GREEN}]
        before -> capture -> room -> add -> start -> retire -> done
        {{rank=same done same}}
        {{rank=same start undo}}
        edge [{GOES_WRONG}]
        add -> undo [label="  an exception"]
        start -> undo
        undo -> restore -> same
    """


def patches() -> str:
    steps = {"heavy": "damage.multiply = 1.5", "sharp": "damage.add = 2"}
    with new_computer(), Engine() as engine:
        world = engine.open("", enable=["shooter_core"]).world
        damage = world.data("shooter_core/rifle").damage
        nodes = [f"file [{label('Data file', 'weapons/rifle.toml')} {GREY}]"]
        values = [damage]
        for name, patch in steps.items():
            Path(name).mkdir()
            manifest = f'requires = ["shooter_core"]\npatches."shooter_core/rifle".{patch}'
            Path(name, "feature.toml").write_text(manifest)
            engine.features.activate(f"./{name}", world)
            values.append(world.data("shooter_core/rifle").damage)
            nodes.append(f"{name} [{label(f'Mod: {name}', patch)} {YELLOW}]")
    nodes.append(f"game [{label('Game', f'damage is {values[-1]:g}')} {GREEN}]")
    pairs = zip(itertools.pairwise(["file", *steps, "game"]), values, strict=True)
    edges = [f'{a} -> {b} [label="{value:g}" fontsize=15]' for (a, b), value in pairs]
    return "\n".join(["rankdir=LR ranksep=0.3", *nodes, *edges])


def network() -> str:
    lines = "Shows its copy of the world", "Predicts its own pawn"
    return f"""
        rankdir=LR ranksep=0.3
        ada [{label("Ada's client", *lines)} height=1.1]
        server [{label("Server", "Runs the rules", "Has the true world")} height=1.1 {YELLOW}]
        bo [{label("Bo's client", *lines)} height=1.1]
        edge [label="input,\\ncommands"]
        ada -> server
        server -> bo [dir=back]
        edge [label="state,\\nevents" color="#a07c14" fontcolor="#80620c"]
        ada -> server [dir=back]
        server -> bo
    """


def layers() -> str:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    found = {
        container: [[name.strip() for name in e.replace(":", "|").split("|")] for e in c["layers"]]
        for c in project["tool"]["importlinter"]["contracts"]
        for container in c.get("containers", ())
    }
    core, rows = ROOT / "core/src/gamefeatures", []
    for folder, contract, colour in (
        ("", "gamefeatures", "#e3eefc"),
        ("kernel/", "gamefeatures.kernel", "#fff4d6"),
    ):
        for names in found[contract]:
            packages = [f"{folder}{name}" for name in names if name != "kernel"]
            if packages := [each for each in packages if (core / each).is_dir()]:
                rows.append("".join(_package(core, e, len(packages), colour) for e in packages))
    table = "".join(f"<tr>{row}</tr>" for row in rows)
    return f"""
        label="No package imports from a row above it"
        core [shape=plain style="" label=<<table border="0" cellspacing="5">{table}</table>>]
    """


def _package(core: Path, name: str, in_row: int, colour: str) -> str:
    about = ast.get_docstring(ast.parse((core / name / "__init__.py").read_bytes())) or ""
    lines = "<br/>".join(map(escape, textwrap.wrap(about.replace("`", ""), 108 // in_row)))
    return (
        f'<td colspan="{6 // in_row}" width="{660 // in_row}" cellpadding="6" bgcolor="{colour}">'
        f'<b>{name}/</b><br/><font point-size="12">{lines}</font></td>'
    )


ALL = [parts, scopes, feature_states, change, patches, network, layers]
