"""Downloading and unpacking wheels, into a cache that never shows half of one."""

import hashlib
import http.client
import ipaddress
import lzma
import re
import shutil
import tempfile
import urllib.request
import zipfile
import zlib
from pathlib import Path, PureWindowsPath
from typing import IO, Any
from urllib.parse import urlsplit

from gamefeatures.basics.errors import DataError, FeatureError
from gamefeatures.basics.files import MAX_NESTING

MAX_DOWNLOAD_BYTES = 2**30
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_MEMBERS = 100_000
TIMEOUT_SECONDS = 30


def remote_wheel(url: str, cache: Path) -> Path:
    """Return the unpacked folder of the wheel at a URL, downloading it unless it is cached."""
    digest = expected_digest(url)
    if digest is None:
        raise DataError(f"{url} needs its checksum. End the URL with #sha256=<64 hex digits>.")
    _check_transport(url)
    if (cache / digest).is_dir():
        return cache / digest
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=cache) as download:
            _download(url, download)
            return _unpack(download, url.partition("#")[0], cache, digest)
    except (OSError, http.client.HTTPException) as error:
        if isinstance(error, urllib.request.HTTPError):
            error.close()
        raise FeatureError(f"{url} could not be downloaded: {error}") from None


def local_wheel(path: Path, cache: Path, digest: str | None) -> Path:
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with path.open("rb") as stream:
            return _unpack(stream, str(path), cache, digest)
    except OSError as error:
        raise FeatureError(f"{path} could not be unpacked into {cache}: {error}") from None


def expected_digest(url: str) -> str | None:
    found = re.fullmatch(r"sha256=([0-9a-fA-F]{64})", urlsplit(url).fragment)
    return found[1].lower() if found else None


class _CheckedRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *arguments: Any) -> urllib.request.Request | None:
        _, response, *_, target = arguments
        try:
            _check_transport(target)
        except DataError:
            response.close()
            raise
        return super().redirect_request(*arguments)


def _check_transport(url: str) -> None:
    scheme = urlsplit(url).scheme
    if scheme != "https" and not (scheme == "http" and _is_loopback(url)):
        raise DataError(f"{url} is refused: use https. Plain http is only for this machine.")


def _is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _download(url: str, target: IO[bytes]) -> None:
    proxies = urllib.request.ProxyHandler({} if _is_loopback(url) else None)
    opener = urllib.request.build_opener(proxies, _CheckedRedirects)
    with opener.open(url, timeout=TIMEOUT_SECONDS) as response:
        size = response.length or 0
        while size <= MAX_DOWNLOAD_BYTES and (chunk := response.read(2**16)):
            target.write(chunk)
            size = target.tell()
    if size > MAX_DOWNLOAD_BYTES:
        raise DataError(f"{url} is larger than the limit of {MAX_DOWNLOAD_BYTES // 2**30} GiB.")


def _unpack(stream: IO[bytes], label: str, cache: Path, expected: str | None) -> Path:
    stream.seek(0)
    hasher = hashlib.sha256()
    while chunk := stream.read(2**20):
        hasher.update(chunk)
    digest = hasher.hexdigest()
    if expected not in (None, digest):
        raise DataError(f"{label} has the SHA-256 {digest}, not {expected}. It was not used.")
    folder = cache / digest
    if folder.is_dir():
        return folder
    draft = Path(tempfile.mkdtemp(prefix=".unpacking-", dir=cache))
    try:
        with zipfile.ZipFile(stream) as archive:
            _check_members(archive, label)
            archive.extractall(draft)
        draft.rename(folder)
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError) as error:
        raise DataError(f"{label} is not a readable wheel: {error}.") from None
    except OSError:
        if not folder.is_dir():  # Otherwise another process has just unpacked the same wheel.
            raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return folder


def _check_members(archive: zipfile.ZipFile, label: str) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        limit = MAX_UNPACKED_BYTES // 2**30
        raise DataError(f"{label} unpacks to more than the limit of {limit} GiB.")
    if len(archive.infolist()) > MAX_MEMBERS:
        raise DataError(f"{label} holds more than the limit of {MAX_MEMBERS:,} files.")
    for name in archive.namelist():
        path = PureWindowsPath(name)  # It knows both kinds of slash.
        if path.anchor or ".." in path.parts:
            raise DataError(f"{label} is refused: its file {name!r} lies outside the wheel.")
        if len(path.parts) > MAX_NESTING:
            raise DataError(f"{label} has folders that are nested more than {MAX_NESTING} deep.")
