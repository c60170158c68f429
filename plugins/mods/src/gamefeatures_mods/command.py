"""`gamefeatures mods`."""

import contextlib
import math
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from gamefeatures import Engine, normal_name
from gamefeatures.commands import plain, print_json, print_table
from gamefeatures.modding import mod_places
from gamefeatures_mods.dropins import install_dropped, remove_dropped
from gamefeatures_mods.facts import list_mods
from gamefeatures_mods.finding import all_candidates, names_in
from gamefeatures_mods.mods import Mods
from gamefeatures_mods.packs import is_pack
from gamefeatures_mods.plan import Plan, PlannedChange
from gamefeatures_mods.progress import ModsError, Progress, Watch
from gamefeatures_mods.store import disk_errors, turn

_RUNS_CODE = "A mod with code runs as any program does. Use only those that you trust."

_index = click.option(
    "--index",
    "indexes",
    metavar="PLACE",
    multiple=True,
    help="A simple index's URL, or a folder of wheels. It is tried first, and remembered.",
)
_yes = click.option("--yes", "-y", is_flag=True, help="Do not ask.")


@click.group()
def mods() -> None:
    """Install, update, remove and share the mods of the game in this folder."""


@mods.command()
@click.argument("items", metavar="REQUIREMENT|FILE...", nargs=-1, required=True)
@_index
@click.pass_obj
def add(engine: Engine, items: tuple[str, ...], indexes: tuple[str, ...]) -> None:
    """Install mods, with all that they need.

    Give a name, such as ropes or "ropes<2", or a wheel. A zip file, or a path such as ./lantern,
    is copied to the drop-in folder.
    """
    if pack := next((each for each in items if is_pack(Path(each))), None):
        raise ModsError(f"{pack} is a pack of mods. `gamefeatures mods import` takes a pack.")
    dropped = [each for each in items if _is_for_the_folder(each)]
    if others := [each for each in items if each not in dropped]:
        with _working(engine, indexes) as (project, watch):
            _carry_out(project.add(*others), watch)
    for item in dropped:
        names = install_dropped(engine, item)
        warning = _RUNS_CODE * any(each.code for each in list_mods(engine) if each.name in names)
        folder = mod_places(engine).folder
        print(plain(f"Copied {', '.join(names) or item} to {folder}. {warning}".strip()))
    _print_problems(engine)


@mods.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@click.pass_obj
def remove(engine: Engine, names: tuple[str, ...]) -> None:
    """Remove mods, and what only they needed."""
    # A mod that is both locked and dropped in goes from both, or the older would take its place.
    candidates = all_candidates(mod_places(engine))
    in_folder = {name for each in candidates if not each.is_locked for name in names_in(each)}
    only_there = in_folder - {name for e in candidates if e.is_locked for name in names_in(e)}
    if others := [each for each in names if normal_name(each) not in only_there]:
        with _working(engine) as (project, watch):
            _carry_out(project.remove(*others), watch)
    for name in sorted(in_folder.intersection(map(normal_name, names))):
        moved = ", ".join(remove_dropped(engine, name))
        print(plain(f"Moved {moved} to .removed in {mod_places(engine).folder}."))


@mods.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.pass_obj
def update(engine: Engine, names: tuple[str, ...]) -> None:
    """Update some mods, or all, each from the index that it came from."""
    with _working(engine) as (project, watch):
        _carry_out(project.update(*names), watch)
    _print_problems(engine)


@mods.command()
@click.pass_obj
def undo(engine: Engine) -> None:
    """Go back one change."""
    with _working(engine) as (project, watch):
        _carry_out(project.undo(), watch)


@mods.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
@click.pass_obj
def list_(engine: Engine, as_json: bool) -> None:
    """List the mods."""
    found = list_mods(engine)
    if as_json:
        print_json(found)
    elif found:
        rows = (
            (
                e.name,
                e.version,
                e.title,
                ", ".join(e.authors),
                "yes" if e.code else "no",
                e.problem or "",
            )
            for e in found
        )
        print_table("", ("Mod", "Version", "Title", "Authors", "Runs code", "Problem"), rows)
    else:
        print("There are no mods. `gamefeatures mods add` installs one.")


@mods.command()
@click.argument("file", type=Path)
@click.option("--with-files", is_flag=True, help="Put the mods inside, also the drop-in folder's.")
@click.pass_obj
def export(engine: Engine, file: Path, with_files: bool) -> None:
    """Write a pack: the mods, what is on, their order and settings."""
    with _working(engine) as (project, _):
        notes = project.export_pack(file, with_files=with_files)
    print(plain("\n".join([*notes, f"Wrote {file}."])))


@mods.command("import")
@click.argument("file", type=Path)
@_index
@_yes
@click.pass_obj
def import_(engine: Engine, file: Path, indexes: tuple[str, ...], yes: bool) -> None:
    """Take a pack's mods and choices, in the place of the last pack's."""
    with _working(engine, indexes, alone=yes) as (project, watch):
        _carry_out(project.import_pack(file), watch, ask=not yes)
    _print_problems(engine)


@mods.command()
@click.argument("source", metavar="[SAVE|REPLAY|HOST:PORT]", required=False)
@_index
@_yes
@click.pass_obj
def sync(engine: Engine, source: str | None, indexes: tuple[str, ...], yes: bool) -> None:
    """Get the mods of a save, a replay or a server, from your own indexes.

    With no argument, fetch again any locked files that are missing.
    """
    needs = engine.needs(source) if source else []
    with _working(engine, indexes, alone=yes) as (project, watch):
        _carry_out(project.sync(needs), watch, ask=not yes)


@mods.group()
def index() -> None:
    """Choose where mods come from."""


@index.command("add")
@click.argument("place")
@click.pass_obj
def add_index(engine: Engine, place: str) -> None:
    """Add a simple index's URL, or a folder of wheels."""
    with _working(engine, (place,)) as (project, watch):
        project.add_indexes().apply(watch)
    _print_indexes(engine)


@index.command("remove")
@click.argument("place")
@click.pass_obj
def remove_index(engine: Engine, place: str) -> None:
    """Forget an index. Its mods stay."""
    with _working(engine) as (project, watch):
        project.remove_index(place).apply(watch)
    _print_indexes(engine)


@index.command("list")
@click.pass_obj
def list_indexes(engine: Engine) -> None:
    """List the indexes, in the order in which they are tried."""
    _print_indexes(engine)


def _print_problems(engine: Engine) -> None:
    for each in list_mods(engine):
        if each.problem:
            print(plain(f"{each.name} cannot start: {each.problem}"))


def _print_indexes(engine: Engine) -> None:
    print(plain("\n".join(Mods(engine).indexes()) or "There are no indexes."))


def _is_for_the_folder(item: str) -> bool:
    if item.lower().endswith(".whl") or "://" in item:
        return False
    return item.lower().endswith(".zip") or "/" in item or "\\" in item


@contextlib.contextmanager
def _working(
    engine: Engine, indexes: tuple[str, ...] = (), alone: bool = True
) -> Iterator[tuple[Mods, Watch]]:
    """Other commands wait for one that works `alone`, which one that asks may not."""
    watch = Watch(_Meter().show)
    with disk_errors(), turn(watch) if alone else contextlib.nullcontext():
        engine.features.refresh()  # Another command may have had its turn meanwhile.
        yield Mods(engine, indexes=indexes, watch=watch), watch


def _carry_out(plan: Plan, watch: Watch, ask: bool = False) -> None:
    lines = [*map(_line, plan.changes)]
    for key, value in plan.choices.items():
        lines.append(f"  {key} is unset" if value is None else f"  {key} = {value!r}")
    is_change = bool(lines)
    text = plain("\n".join([*lines, *[_RUNS_CODE] * plan.code, *plan.notes]))
    if ask and is_change:
        print(text)
        click.confirm("Go ahead?", abort=True)
    plan.apply(watch)
    if text and not (ask and is_change):
        print(text)
    print("Done." if is_change else "No mod has changed.")


def _line(change: PlannedChange) -> str:
    is_plain = change.features in ((), (normal_name(change.name),))
    holds = "" if is_plain else f", with {', '.join(change.features)}"
    if change.new is None:
        return f"- {change.name} {change.old}{holds}"
    was = f"{change.old} -> " if change.old not in (None, change.new) else ""
    facts = ["a library"] * (not change.features) + ["has code" if change.code else "no code"]
    facts += [f"from {change.index}"] * bool(change.index)
    return (
        f"{'~' if change.old else '+'} {change.name} {was}{change.new} ({', '.join(facts)}){holds}"
    )


class _Meter:
    """Shows progress on standard error: at a terminal as it goes, and else a line for each file."""

    def __init__(self) -> None:
        self._last = "", False

    def show(self, progress: Progress) -> None:
        if progress.step == "waiting":
            line, is_over = "Waiting for another command that changes mods.", True
        elif progress.step == "downloading":
            total = f" of {math.ceil(progress.total / 1e3):,}" if progress.total else ""
            line = f"Downloading {progress.name}: {math.ceil(progress.done / 1e3):,}{total} kB"
            is_over = progress.done == progress.total
        else:
            return
        if (line, is_over) != self._last and (is_over or sys.stderr.isatty()):
            click.echo(line, err=True, nl=is_over)
            click.echo("" if is_over else "\r", err=True, nl=False)
        self._last = line, is_over
