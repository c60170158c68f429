"""Unreal's `.ini` tag lists. configparser will not do: their keys repeat."""

import re

from gamefeatures import DataError
from gamefeatures_unreal_tags.tag_list import TagList
from gamefeatures_unreal_tags.text import key_of, lines_of

_LINE = re.compile(r"([-+.!]?)\s*+([\w-]++)\s*+(=?)(.*)")
_FIELD = re.compile(r'\s*+([\w-]++)\s*+=\s*+(?:"((?:[^"\\]++|\\.)*+)"\s*+|([^,"()]*+))(?:,|$)')
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "'": "'", "\\": "\\"}
_TAG_KEYS = ("gameplaytaglist", "restrictedgameplaytaglist")
_REDIRECT_KEY = "gameplaytagredirects"
_OTHER_FILES = {
    "gameplaytagtablelist": "Export that table as .csv, and convert it too",
    "restrictedconfigfiles": "Convert that file too",
}


def read_ini(text: str, label: str, found: TagList) -> None:
    for number, line in enumerate(lines_of(text, label), 1):
        if entry := _LINE.fullmatch(line.strip()):
            with found.entry(label, number):
                key = key_of(entry[2])
                if key in (*_TAG_KEYS, _REDIRECT_KEY) and not entry[3] and entry[1] != "!":
                    raise DataError(f"`=` is missing after {entry[2]}.")
                _apply(entry[1], key, entry[4].strip(), found)


def _apply(sign: str, key: str, value: str, found: TagList) -> None:
    """Apply one line. `-` takes an entry off its list, and `!` empties the list."""
    if key in _TAG_KEYS:
        if sign == "!":
            found.tags.clear()
        elif sign == "-":
            found.remove_tag(_fields(value, "Tag")["tag"])
        else:
            fields = _fields(value, "Tag")
            found.add_tag(fields["tag"], fields.get("devcomment", ""))
    elif key == _REDIRECT_KEY:
        if sign == "!":
            found.redirects.clear()
        elif sign == "-":
            found.remove_redirect(_fields(value, "OldTagName")["oldtagname"])
        else:
            fields = _fields(value, "OldTagName", "NewTagName")
            found.add_redirect(fields["oldtagname"], fields["newtagname"])
    elif key in _OTHER_FILES and value and sign not in ("!", "-"):
        raise DataError(f"the tags of {value[:200]} are not in this file. {_OTHER_FILES[key]}.")


def _fields(value: str, *required: str) -> dict[str, str]:
    value = value.rstrip("; \t")
    if not (value.startswith("(") and value.endswith(")")):
        raise DataError(f'expected ({required[0]}="…") and nothing after it, got {value[:60]!r}.')
    inner, position, fields = value[1:-1].strip(), 0, {}
    while position < len(inner):
        field = _FIELD.match(inner, position)
        if field is None:
            raise DataError(f"cannot read {inner[position:][:60]!r}. Is a quote or comma missing?")
        text = field[3].strip() if field[2] is None else field[2]
        if (key := key_of(field[1])) in fields:
            raise DataError(f"`{field[1]}` is given twice.")
        fields[key] = re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[0]), text)
        position = field.end()
    for name in required:
        if name.casefold() not in fields:
            raise DataError(f"`{name}` is missing.")
    return fields
