"""Which files are pictures, sounds and fonts, and which of them may replace which."""

from collections.abc import Iterable, Mapping

from gamefeatures.kernel.base.errors import DataError
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.base.paths import parts_of
from gamefeatures.kernel.data.decode import Place
from gamefeatures.kernel.data.patch_stack import Clash

KINDS = {
    "picture": (
        *(".png", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".tga", ".tif", ".tiff", ".qoi"),
        *(".svg", ".ppm", ".pcx", ".ico", ".xpm"),
    ),
    "sound": (".wav", ".ogg", ".opus", ".mp3", ".flac", ".aiff", ".aif"),
    "font": (".ttf", ".otf", ".ttc"),
}
MEDIA_ENDINGS = tuple(ending for endings in KINDS.values() for ending in endings)
COSMETIC_ENDINGS = (*MEDIA_ENDINGS, ".po")
"""Those of the files that may differ between the machines of one game."""


def media_id(name: str) -> str:
    """Return the one spelling of a `feature/path`, or raise if the path leaves the feature."""
    feature, _, path = name.replace("\\", "/").partition("/")
    return normal_name("/".join([feature, *parts_of(path, feature)]))


def replacement_clashes(tables: Iterable[tuple[str, Mapping[str, str]]]) -> list[Clash]:
    """Return the files that several replace, given each feature's name and table, in order."""
    authors: dict[str, list[str]] = {}
    for name, table in tables:
        for target in table:
            authors.setdefault(target, []).insert(0, name)
    return [Clash(id, "", last, tuple(rest)) for id, (last, *rest) in authors.items() if rest]


def checked_replacements(table: Mapping[str, str], feature: str, place: Place) -> dict[str, str]:
    """Return a manifest's `[replaces]` by `media_id`. It looks at no file."""
    found: dict[str, str] = {}
    for target, source in table.items():
        try:
            key, path = media_id(target), "/".join(parts_of(source, feature))
        except DataError as error:
            raise (place / target).error(str(error)) from None
        kind = next((kind for kind, endings in KINDS.items() if key.endswith(endings)), None)
        if kind is None or key.find("/") < 1 or key.startswith("."):
            raise (place / target).error(
                'only a picture, sound or font can be replaced, named as "feature/path". '
                "Change data with [patches]."
            )
        if not path.lower().endswith(KINDS[kind]):
            endings = ", ".join(KINDS[kind])
            raise (place / target).error(f'"{source}" is not a {kind}, which ends in {endings}.')
        if key in found:
            raise (place / target).error("this file is replaced twice. Keep one.")
        found[key] = path
    return found
