"""`gamefeatures import-tags`."""

import json
import os
import re
import tomllib
from pathlib import Path

import click

from gamefeatures import DataError, hookimpl, local_file, normal_name, read_text, write_atomically
from gamefeatures.commands import plain, print_json
from gamefeatures.files import check_replaceable
from gamefeatures_unreal_tags.ini import read_ini
from gamefeatures_unreal_tags.table import read_csv
from gamefeatures_unreal_tags.tag_list import TagList

_READERS = {".ini": read_ini, ".csv": read_csv}
# What JSON leaves as it is, but TOML forbids or a terminal would act on.
_UNSAFE = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# These too may hold nothing but tags, or nothing but comments.
_OTHER_KINDS = ("feature.toml", "gamefeatures.toml")


@click.command("import-tags")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=Path)
@click.option("-o", "--output", type=Path, help="Write this file, instead of printing.")
@click.option("--force", is_flag=True, help="Replace an older file of tags.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
@click.option("-v", "--verbose", is_flag=True, expose_value=False, help="Show the load log.")
def import_tags(files: tuple[Path, ...], output: Path | None, force: bool, as_json: bool) -> None:
    """Convert Unreal's .ini and .csv tag files to one file for a feature's tags/ folder."""
    found, files = TagList(), tuple(map(local_file, files))
    for file in files:
        if file.suffix.lower() not in _READERS:
            raise DataError(f"{file} is neither an .ini nor a .csv file.")
        _READERS[file.suffix.lower()](read_text(file), str(file), found)
    if not (found.tags or found.redirects):
        nothing = f"There are no tags or redirects in {' or '.join(map(str, files))}."
        raise DataError(" ".join([nothing, *found.left_out[:1]]))
    found.check_chains()
    tables = {"tags": found.tags, "redirects": found.redirects}
    notes = [f"Left out: {_one_line(each)}" for each in found.left_out]
    text = ("".join(f"# {note}\n" for note in notes) + _as_toml(tables)).encode()
    if output is not None:
        check_replaceable(output, "a file of tags", lambda _: _is_tag_file(output), files)
        if os.path.lexists(output) and not force:
            raise DataError(f"{output} exists, and was left as it is. Pass --force to replace it.")
        write_atomically(output, text)
    if as_json:
        print_json(tables | {"left_out": found.left_out})
    elif output is None:
        click.echo(text, nl=False)  # As bytes: TOML is UTF-8, whatever the terminal is.
    else:
        wrote = f"Wrote {len(found.tags)} tags and {len(found.redirects)} redirects"
        click.echo("\n".join([*notes, f"{wrote} to {plain(output)}."]))
    if notes:
        click.echo(f"Entries that were left out: {len(notes):,}.", err=True)


def _is_tag_file(path: Path) -> bool:
    """Judge by the whole file, for a manifest can begin just as one of tags does."""
    try:
        keys = set(map(normal_name, tomllib.loads(read_text(path))))
    except (DataError, ValueError, RecursionError):
        return False
    path = path.resolve()
    if path.name.lower() in _OTHER_KINDS and path.parent.name.lower() != "tags":
        return False
    return keys <= {"tags", "redirects"} if keys else path.suffix.lower() == ".toml"


def _one_line(text: str) -> str:
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def _as_toml(tables: dict[str, dict[str, str]]) -> str:
    def quoted(text: str) -> str:
        return _UNSAFE.sub(lambda m: f"\\u{ord(m[0]):04x}", json.dumps(text, ensure_ascii=False))

    sections = [
        f"[{name}]\n"
        + "".join(f"{quoted(key)} = {quoted(value)}\n" for key, value in table.items())
        for name, table in tables.items()
        if table
    ]
    return "\n".join(sections)


@hookimpl
def gamefeatures_commands() -> list[click.Command]:
    return [import_tags]
