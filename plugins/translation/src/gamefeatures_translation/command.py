"""`gamefeatures translate`."""

from __future__ import annotations

from pathlib import Path

import click

from gamefeatures import DataError, Engine, Feature, normal_name, read_text, write_atomically
from gamefeatures.commands import plain
from gamefeatures_translation.entries import entries_in
from gamefeatures_translation.extraction import KEYS, texts_of
from gamefeatures_translation.files import FOLDER, LANGUAGE, po_files
from gamefeatures_translation.updating import file_of, template_of, updated


@click.command()
@click.argument("feature")
@click.argument("languages", metavar="[LANGUAGE]...", nargs=-1)
@click.option(
    "--into",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write into this other feature's folder, which is made if need be.",
)
@click.option(
    "--key",
    "keys",
    multiple=True,
    help=f"A key of data files that holds text, besides {', '.join(KEYS)}.",
)
@click.pass_obj
def translate(
    engine: Engine,
    feature: str,
    languages: tuple[str, ...],
    into: Path | None,
    keys: tuple[str, ...],
) -> None:
    """Extract a feature's text, and create or update its .po files.

    FEATURE is a name or a folder. Each LANGUAGE, such as de or pt_BR, gets a file, and those that
    are there already are updated. No translation is lost.
    """
    for code in (each for each in languages if not LANGUAGE.fullmatch(each)):
        raise DataError(f'"{code}" is not the code of a language, such as de or pt_BR.')
    subject = engine.features[engine.features.register(feature)]
    folder, name = into or _own_folder(subject), subject.name
    template = template_of(name, subject.version, texts_of(engine, subject, keys))
    paths = {normal_name(code): folder / FOLDER / code / f"{name}.po" for code in languages}
    for each in po_files(folder, folder.name):
        if each.language and each.subject == name:
            paths[each.language] = Path(str(each.file))
    files = {folder / FOLDER / f"{name}.pot": file_of(template)}
    for language, path in paths.items():
        text = read_text(path) if path.exists() else ""
        files[path] = file_of(updated(text, str(path), language, template))
    if not (folder / "feature.toml").exists():
        files[folder / "feature.toml"] = b'description = "A translation."\n'
    for path, data in files.items():
        _write(path, data)
    print(plain(f"{next(iter(files))}: {len(template)} text{'s' * (len(template) != 1)}"))
    for language, path in paths.items():
        done = entries_in(files[path].decode(), str(path), language)
        print(plain(f"{path}: {len(done.usable)} of {len(template)} translated"))
        for problem in done.problems:
            print(plain(f"  {problem}"))


def _own_folder(feature: Feature) -> Path:
    folder = feature.files
    if not isinstance(folder, Path) or {"site-packages", "dist-packages"} & set(folder.parts):
        raise DataError(
            f'"{feature.name}" is installed, and an upgrade would drop your work. '
            "Give a folder for a feature of your own, with --into."
        )
    return folder


def _write(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DataError(f"{path.parent} cannot be made: {error.strerror}.") from None
    write_atomically(path, data)
