"""`gamefeatures import-tags`."""

import json
from pathlib import Path

import click

from gamefeatures import DataError, hookimpl, read_text, write_atomically
from gamefeatures_unreal_tags.ini import read_ini
from gamefeatures_unreal_tags.table import read_csv
from gamefeatures_unreal_tags.tag_list import TagList

_READERS = {".ini": read_ini, ".csv": read_csv}


@click.command("import-tags")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=Path)
@click.option("-o", "--output", type=Path, help="Write this file, instead of printing.")
@click.option("--force", is_flag=True, help="Replace the output file if it exists.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
@click.option("-v", "--verbose", is_flag=True, expose_value=False, help="Show the load log.")
def import_tags(files: tuple[Path, ...], output: Path | None, force: bool, as_json: bool) -> None:
    """Convert Unreal's .ini and .csv tag files to one file for a feature's tags/ folder."""
    found = TagList()
    for file in files:
        if file.suffix.lower() not in _READERS:
            raise DataError(f"{file} is neither an .ini nor a .csv file.")
        _READERS[file.suffix.lower()](read_text(file), str(file), found)
    if not (found.tags or found.redirects):
        raise DataError(f"There are no tags or redirects in {' or '.join(map(str, files))}.")
    tables = {"tags": found.tags, "redirects": found.redirects}
    text = _as_toml(tables).encode()
    if output is not None:
        if output.exists() and not force:
            raise DataError(f"{output} exists, and was left as it is. Pass --force to replace it.")
        write_atomically(output, text)
    if as_json:
        click.echo(json.dumps(tables, indent=2))
    elif output is None:
        click.echo(text, nl=False)  # As bytes: TOML is UTF-8, whatever the terminal is.
    else:
        click.echo(
            f"Wrote {len(found.tags)} tags and {len(found.redirects)} redirects to {output}."
        )


def _as_toml(tables: dict[str, dict[str, str]]) -> str:
    # A JSON string is also a TOML 1.0 string, once DEL is escaped.
    def quoted(text: str) -> str:
        return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")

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
