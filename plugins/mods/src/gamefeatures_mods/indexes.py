"""The player's indexes, and what is on them. Locks and messages name one only by its `place`."""

import base64
import errno
import functools
import hashlib
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from html.parser import HTMLParser
from http import HTTPStatus
from pathlib import Path
from typing import IO
from urllib.parse import unquote, urldefrag, urljoin, urlsplit
from urllib.request import url2pathname

import msgspec
from packaging.tags import Tag, sys_tags
from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import Version

from gamefeatures import DataError, FeatureError, local_file, write_atomically
from gamefeatures.wheels import check_download_url, download
from gamefeatures_mods.formats import Versioned, read_own_file
from gamefeatures_mods.installed import WheelName, store_folder
from gamefeatures_mods.needs import allows_this_python
from gamefeatures_mods.progress import ModsError, Watch

LARGEST_PAGE = 64 * 2**20
_DISK_IS_FULL = (errno.ENOSPC, errno.EFBIG)

# Not `urlsplit`: people paste passwords that hold `/`, `#` or `@`.
_SECRETS_FORMAT = 1
_URL = re.compile(r"(\w[\w+.-]+://)(?:(.*[^/])@)?(.*)", re.DOTALL)
_PUBLIC_PATH = re.compile(r"/(simple/|hidden-[0-9a-f]{8}/)?")
"""Any other may hold a token, which cannot be told from a name."""


@dataclass(frozen=True)
class Wheel:
    """A wheel that could be installed."""

    name: str
    version: Version
    file: str
    where: Path | str
    sha256: str = ""
    index: str = ""
    yanked: bool = False
    url: str = ""
    """Once it has been downloaded, from where, if anyone may know that."""


@dataclass(frozen=True)
class Index:
    """A simple index, or a folder of wheels."""

    place: str
    """Its URL without secrets, or its path: from the project's folder, if it is in there."""
    folder: Path | None = None
    url: str = field(default="", repr=False)
    """Empty for a folder, and for a hidden path that only another machine knows."""
    login: str = field(default="", repr=False)

    @classmethod
    def at(cls, text: str, project: Path, base: Path | None = None) -> "Index":
        """Read a place. A path counts from `base`, or else from the project's folder."""
        text = text.strip()
        if text.lower().startswith("file:"):
            text = url2pathname(urlsplit(text).path)
        if not (found := _URL.fullmatch(text)):
            folder = local_file((base or project) / Path(text).expanduser()).resolve()
            short = folder.relative_to(project) if folder.is_relative_to(project) else folder
            return cls(short.as_posix(), folder)
        url = f"{found[1].lower()}{found[3].rstrip('/')}/"
        try:
            is_plain = urlsplit(url).port != 0 and not re.search(r"[?#\s]", url)
        except ValueError:
            is_plain = False
        if not is_plain:  # It is not quoted, since the odd part may be a secret.
            raise ModsError("An index's URL has the form https://[USER:PASSWORD@]HOST[:PORT]/PATH.")
        place = _place_of(url)
        check_download_url(place)
        known_url, known_login = _secrets().get(place, ("", ""))
        if urlsplit(url).path.startswith("/hidden-") and url == place:
            url = known_url
        return cls(place, None, url, unquote(found[2] or "") or known_login)

    @property
    def has_secrets(self) -> bool:
        """Whether it has a login or a hidden path. Then its links may hold secrets too."""
        return bool(self.login) or self.url not in ("", self.place)

    def names(self) -> list[str]:
        """Return the names of all that it holds."""
        if self.folder:
            return sorted(self.in_folder)
        paths = (urlsplit(url).path.removesuffix("index.html") for url, _ in self._links("") or ())
        return sorted({canonicalize_name(unquote(Path(each).name)) for each in paths} - {""})

    def wheels(self, name: str) -> list[Wheel] | None:
        """Return those of a name that suit this Python, the best last; or None if it is unknown."""
        if self.folder:
            return self.in_folder.get(name)
        if not (links := self._links(f"{name}/")):
            return None
        found = []
        for link, attributes in links:
            url, fragment = urldefrag(link)
            file = unquote(urlsplit(url).path.rpartition("/")[2])
            is_for_us = allows_this_python(attributes.get("data-requires-python"))
            if is_for_us and (named := name_and_version(file)) and named[0] == name:
                digest = fragment[7:].lower() if fragment.startswith("sha256=") else ""
                url = re.sub(r"(?<=://)[^/]*@", "", url, count=1)
                found.append(
                    Wheel(*named, file, url, digest, self.place, "data-yanked" in attributes)
                )
        return _suitable(found)

    @functools.cached_property
    def in_folder(self) -> dict[str, list[Wheel]]:
        """A folder's wheels, by name."""
        found: dict[str, list[Wheel]] = {}
        for path in (
            (*self.folder.glob("*.whl"), *self.folder.glob("*/*.whl")) if self.folder else ()
        ):
            if named := name_and_version(path.name):
                wheel = Wheel(*named, path.name, path, index=self.place)
                found.setdefault(wheel.name, []).append(wheel)
        return {name: _suitable(wheels) for name, wheels in found.items()}

    def fetch(self, wheel: Wheel, target: IO[bytes], watch: Watch) -> None:
        """Download one of its wheels."""
        url = str(wheel.where)
        check_download_url(without_secrets(url))
        try:
            progress = functools.partial(watch.tell, "downloading", wheel.name)
            download(url, target, self._headers(url), progress)
        except (FeatureError, DataError) as error:  # Its message has the whole URL.
            if isinstance(cause := error.__cause__, OSError) and cause.errno in _DISK_IS_FULL:
                raise cause from None
            why = without_secrets(str(cause or error))
            raise ModsError(f"{wheel.file} did not come from {self.place}: {why}") from None

    def _links(self, path: str) -> list[tuple[str, dict[str, str | None]]] | None:
        def limit(done: int, total: int) -> None:
            if max(done, total) > LARGEST_PAGE:
                raise ModsError(f"A page of {self.place} is over {LARGEST_PAGE // 2**20} MiB.")

        page, url = io.BytesIO(), self.url + path
        try:
            url = download(url, page, {"Accept": "text/html", **self._headers(url)}, limit)
        except (FeatureError, DataError) as error:
            status = getattr(error.__cause__, "code", None)
            if status == HTTPStatus.NOT_FOUND:
                return None
            if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
                raise ModsError(
                    f"The index {self.place} {'refused your' if self.login else 'needs a'} login. "
                    "Add it again, with USER:PASSWORD@ before the host."
                ) from None
            cause = without_secrets(
                str(getattr(error.__cause__, "reason", error.__cause__ or error))
            )
            raise ModsError(f"The index {self.place} cannot be reached: {cause}.") from None
        parser = _Anchors()
        parser.feed(page.getvalue().decode("utf-8", "replace"))
        try:
            return [(urljoin(url, each.get("href") or ""), each) for each in parser.found]
        except ValueError:
            raise ModsError(f"{self.place}{path} has a link that is no URL.") from None

    def _headers(self, url: str) -> dict[str, str]:
        if not self.login or urlsplit(url)[:2] != urlsplit(self.place)[:2]:
            return {}
        login = self.login if ":" in self.login else f"{self.login}:"
        return {"Authorization": f"Basic {base64.b64encode(login.encode()).decode()}"}


def without_secrets(text: str) -> str:
    """Return text with only the scheme and the host of each URL in it."""
    return re.sub(r"://(?:[^/\s]*@)?([^/?#\s]*)\S*", r"://\1/", text)


def keep_secrets(indexes: Iterable[Index]) -> None:
    """Remember the URLs and logins of indexes, in a folder that only this user can read."""
    new = {each.place: (each.url, each.login) for each in indexes if each.has_secrets}
    if new and not new.items() <= (before := _secrets()).items():
        _secrets_file().parent.mkdir(0o700, parents=True, exist_ok=True)
        secrets = _Secrets(_SECRETS_FORMAT, before | new)
        write_atomically(_secrets_file(), msgspec.json.encode(secrets))


def name_and_version(file: str) -> tuple[str, Version] | None:
    """Return what a wheel's file name says, or None if it is no such name."""
    try:
        return parse_wheel_filename(msgspec.convert(file, WheelName))[:2]
    except (ValueError, msgspec.ValidationError):
        return None


def fit(file: str) -> int:
    """Return how well a wheel suits this Python and system. 0 is not at all."""
    tags = parse_wheel_filename(file)[3] if name_and_version(file) else ()
    return max((_ranks().get(tag, 0) for tag in tags), default=0)


class _Anchors(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[dict[str, str | None]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a":
            self.found.append(dict(attrs))


def _suitable(wheels: Iterable[Wheel]) -> list[Wheel]:
    usable = (each for each in wheels if fit(each.file))
    return sorted(usable, key=lambda each: (each.version, fit(each.file), each.file))


@functools.cache
def _ranks() -> dict[Tag, int]:
    return {tag: rank for rank, tag in enumerate(reversed([*sys_tags()]), 1)}


def _place_of(url: str) -> str:
    if _PUBLIC_PATH.fullmatch(urlsplit(url).path):
        return url
    return f"{without_secrets(url)}hidden-{hashlib.sha256(ascii(url).encode()).hexdigest()[:8]}/"


def _secrets_file() -> Path:
    return store_folder() / "private" / "indexes.json"


class _Secrets(Versioned, frozen=True):
    indexes: dict[str, tuple[str, str]]
    """The whole URL and the login of each, by its place."""


def _secrets() -> dict[str, tuple[str, str]]:
    """If the file is damaged there are none, and an index that needs one asks for it."""
    kept = read_own_file(_secrets_file(), _Secrets, _SECRETS_FORMAT)
    return kept.indexes if kept else {}
