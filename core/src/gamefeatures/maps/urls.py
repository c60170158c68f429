"""Game URLs: `[scheme://][host[:port]][/feature/map][?key[=value]]…[#start]`."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, get_args
from urllib.parse import quote, unquote

from gamefeatures.kernel.base.errors import DataError
from gamefeatures.kernel.data.decode import PASSWORD

TravelKind = Literal["absolute", "partial", "relative"]

AFTER_PASSWORD = "In a password, write ?, &, # and % as %3F, %26, %23 and %25."
"""What follows a password in a URL may be the rest of it, so errors say this and quote nothing."""

_SECRET = re.compile(rf"(?<={PASSWORD}[=: ]).+|(?<=:)[^/?]+(?=@)", re.IGNORECASE | re.DOTALL)
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+)://")
_ADDRESS = re.compile(r"(?:\[(?P<ipv6>[^\]]*)\]|(?P<name>[\w.-]+))(?::(?P<port>.*))?", re.ASCII)
_LOCAL_PATH = re.compile(r"\.\.?[/\\]|[A-Za-z]:[/\\]")


@dataclass(frozen=True)
class GameUrl:
    """Where to play, and with what options. `str(url)` gives text that `parse` reads back.

    The form is `[scheme://][host[:port]][/feature/map][?key=value][#start]`.
    """

    scheme: str = ""
    """The transport by which to reach a server, such as "ws". Empty for the default."""
    host: str = ""
    """The name or address of the server to join. Empty for a game on this machine."""
    port: int | None = None
    """The server's port, or None for the default."""
    map: str = ""
    """The map's id, such as "/shooter_maps/warehouse", or a short name such as "/warehouse"."""
    file: str = ""
    """The path of a loose map, in place of `map`."""
    options: Mapping[str, str] = field(default_factory=dict)
    """Keys are in lower case. An option without a value holds the empty string."""
    removed: frozenset[str] = frozenset()
    """The keys written as `?-key`, which travel does not inherit from the current URL."""
    start: str = ""
    """The name of the player start at which pawns appear: the part after `#`."""

    @classmethod
    def parse(cls, text: str, map_extensions: Collection[str] = (".toml",)) -> GameUrl:
        """Read a URL. A path that ends in one of `map_extensions` is a loose map."""
        try:
            return _parse(text.strip(), map_extensions)
        except ValueError as error:
            if (shown := _SECRET.sub("***", text)) != text:
                cls.parse(shown, map_extensions)  # It raises if the fault is in the other parts.
                raise DataError(f"{shown!r} is not a game URL. {AFTER_PASSWORD}") from None
            raise DataError(
                f"{text!r} is not a game URL: {error}. "
                "The form is [host[:port]][/feature/map][?key=value][#start]."
            ) from None

    def seen_from(self, current: GameUrl, kind: TravelKind) -> GameUrl:
        """Return where this URL leads from `current`.

        An "absolute" one inherits nothing. A "partial" one inherits the options, and the map if it
        names none. A "relative" one also inherits the server, and on the same map the start.
        """
        if kind not in get_args(TravelKind):
            raise DataError(f"A kind of travel is one of {get_args(TravelKind)}, not {kind!r}.")
        url = replace(self, removed=frozenset())
        if kind == "absolute":
            return url
        if not (self.host or self.map or self.file):
            start = self.start or (current.start if kind == "relative" else "")
            url = replace(url, map=current.map, file=current.file, start=start)
        if kind == "relative" and not self.host:
            url = replace(url, scheme=current.scheme, host=current.host, port=current.port)
        same_map = (url.map.casefold(), url.file) == (current.map.casefold(), current.file)
        dropped = self.removed if same_map else self.removed | {"experience"}
        inherited = {key: value for key, value in current.options.items() if key not in dropped}
        return replace(url, options=inherited | dict(self.options))

    @property
    def address(self) -> str:
        """The server alone, without the options, which may hold a password."""
        return str(GameUrl(self.scheme, self.host, self.port))

    def __str__(self) -> str:
        """Return text that reads back as this same URL, so that a map never turns into a file."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        parts = [
            f"{self.scheme}://" if self.scheme else "",
            host if self.port is None else f"{host}:{self.port}",
            _escaped(self.map, r"[%?#.\s]"),
            # A client's copy of its server's map is no part of the server's URL.
            "" if self.host else _escaped(self.file, r"[%?#]|^\s|\s\Z|(?<!^[A-Za-z]):|:(?![/\\])"),
            *(
                f"?{_escaped(quote(key), '^-')}{value and '='}{quote(value)}"
                for key, value in self.options.items()
            ),
            *(f"?-{quote(key)}" for key in sorted(self.removed)),
            f"#{_escaped(quote(self.start), '[.]')}" if self.start else "",
        ]
        return "".join(parts)


def is_password(option: str) -> bool:
    return option.rpartition(".")[2] == PASSWORD


def _escaped(text: str, pattern: str) -> str:
    return re.sub(pattern, lambda found: "".join(f"%{b:02X}" for b in found[0].encode()), text)


def _parse(text: str, map_extensions: Collection[str]) -> GameUrl:
    if re.search("[\ud800-\udfff]", text):
        raise ValueError("it holds bytes that are not text")
    # A loose map's path runs to its ending, whatever `#` it holds.
    endings = "|".join(map(re.escape, map_extensions))
    path = endings and re.match(rf"[^?]*?(?:{endings})(?=[?#]|$)", text, re.IGNORECASE)
    if path and not _SCHEME.match(text):
        text = path[0].replace("#", "%23") + text[path.end() :]
    text, _, start = text.partition("#")
    if "?" in start:
        raise ValueError("options go before the `#`")
    location, _, query = text.partition("?")
    if re.search(rf"[&\s]{PASSWORD}=", f"{location} {start}", re.IGNORECASE):
        raise ValueError(f"a password is written ?{PASSWORD}=")
    options, removed = _options(query)
    scheme = host = file = map_name = ""
    port = None
    if found := _SCHEME.match(location):
        scheme, location = found[1].lower(), location[found.end() :]
    first, slash, rest = location.partition("/")
    is_file = location.lower().endswith(tuple(map_extensions)) or _LOCAL_PATH.match(location)
    if is_file and not scheme and (":" not in first or _LOCAL_PATH.match(location)):
        try:
            file = _decoded(location)
        except ValueError:  # Its `%` is no escape, as in "50%effort.toml".
            file = location.replace("%23", "#")
    elif scheme or first.lower() == "localhost" or re.search(r"[.:\[]", first):
        if not scheme and first.lower().endswith(tuple(map_extensions)):
            raise ValueError(f"{first!r} is a map's file, so no `/` can follow it")
        host, port = _address(first)
        map_name = _map_name(slash + rest)
    else:
        map_name = _map_name(location)
    return GameUrl(scheme, host, port, map_name, file, options, removed, _decoded(start))


def _options(query: str) -> tuple[dict[str, str], frozenset[str]]:
    options: dict[str, str] = {}
    removed: set[str] = set()
    for option in filter(None, re.split("[?&]", query)):
        written, equals, value = option.partition("=")
        key = _decoded(written.removeprefix("-")).casefold()
        if not key:
            raise ValueError(f"the option {option!r} has no name")
        if re.match(f"{PASSWORD}[: ]", key):
            raise ValueError(f"a password is written ?{PASSWORD}=")
        if not written.startswith("-"):
            options[key] = _decoded(value)
            removed.discard(key)
        elif equals:
            raise ValueError(f"{written!r} removes an option, so it takes no value")
        else:
            options.pop(key, None)
            removed.add(key)
    return options, frozenset(removed)


def _address(text: str) -> tuple[str, int | None]:
    found = _ADDRESS.fullmatch(text)
    if not found:
        raise ValueError(f"{text!r} is not a host")
    host = found["name"] or str(ipaddress.IPv6Address(found["ipv6"]))
    port = found["port"]
    if port is not None and not (re.fullmatch("[0-9]{1,5}", port) and 0 < int(port) < 2**16):
        raise ValueError(f"the port {port!r} is not a number from 1 to 65535")
    return host.lower(), None if port is None else int(port)


def _map_name(path: str) -> str:
    name = _decoded(path).removeprefix("/").removesuffix("/")
    if not name:
        return ""
    if {"", ".", ".."} & set(name.split("/")):
        raise ValueError(f"{path!r} is not a map's name")
    return f"/{name}"


def _decoded(text: str) -> str:
    try:
        return unquote(text, errors="strict")
    except UnicodeDecodeError:
        raise ValueError(f"{text!r} does not decode as UTF-8") from None
