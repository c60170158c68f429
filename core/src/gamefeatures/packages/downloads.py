"""Downloads a file over https, or over plain http from this machine."""

import http.client
import ipaddress
import time
import urllib.request
from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import IO, Any
from urllib.parse import quote, urlsplit

from gamefeatures.kernel.base.errors import DataError, FeatureError

Progress = Callable[[int, int], None]

MAX_DOWNLOAD_BYTES = 2**30
TIMEOUT_SECONDS = 30
_PAUSES = (0.25, 0.5, 1.0, None)
"""The seconds to wait after each try that failed."""
_PASSING_STATUSES = (
    HTTPStatus.TOO_MANY_REQUESTS,
    HTTPStatus.INTERNAL_SERVER_ERROR,
    HTTPStatus.BAD_GATEWAY,
    HTTPStatus.SERVICE_UNAVAILABLE,
    HTTPStatus.GATEWAY_TIMEOUT,
)


def download(
    url: str,
    target: IO[bytes],
    headers: Mapping[str, str] | None = None,
    progress: Progress = lambda done, total: None,
) -> str:
    """Download a URL into `target`, and return the URL that redirects led to.

    A busy server or a cut connection is tried again, and a lasting failure is a FeatureError.
    `headers` never go on to another host. `progress` is called with the bytes so far and in all,
    which is 0 if unknown. It may raise to stop the download. Redirects are checked with
    `check_download_url`, but check `url` itself first.
    """
    for pause in _PAUSES:
        try:
            return _download_once(url, target, headers or {}, progress)
        except (OSError, http.client.HTTPException) as error:
            may_pass = isinstance(error, ConnectionError)
            if isinstance(error, urllib.request.HTTPError):
                may_pass = error.code in _PASSING_STATUSES
                error.close()
            if pause is None or not may_pass:
                raise FeatureError(f"{url} could not be downloaded: {error}") from error
            time.sleep(pause)
    raise AssertionError("The last pause is None.")


def check_download_url(url: str) -> None:
    """Raise a DataError unless a URL is https, or plain http to this machine."""
    scheme = urlsplit(url).scheme
    if scheme != "https" and not (scheme == "http" and _is_loopback(url)):
        raise DataError(f"{url} is refused: use https. Plain http is only for this machine.")


def _download_once(
    url: str, target: IO[bytes], headers: Mapping[str, str], progress: Progress
) -> str:
    parts, reserved = urlsplit(url), "%/:?@!$&'()*+,;="
    parts = parts._replace(path=quote(parts.path, reserved), query=quote(parts.query, reserved))
    proxies = urllib.request.ProxyHandler({} if _is_loopback(url) else None)
    opener = urllib.request.build_opener(proxies, _CheckedRedirects)
    target.seek(0)
    target.truncate()
    request = urllib.request.Request(parts.geturl(), headers=dict(headers))
    with opener.open(request, timeout=TIMEOUT_SECONDS) as response:
        size = promised = response.length or 0
        try:
            while size <= MAX_DOWNLOAD_BYTES and (chunk := response.read(2**16)):
                target.write(chunk)
                progress(size := target.tell(), promised)
        except http.client.IncompleteRead:
            promised = target.tell() + 1
    if size > MAX_DOWNLOAD_BYTES:
        raise DataError(f"{url} is larger than the limit of {MAX_DOWNLOAD_BYTES // 2**30} GiB.")
    if target.tell() < promised:
        raise ConnectionError(f"the connection was cut after {target.tell():,} bytes.")
    return str(response.url)


class _CheckedRedirects(urllib.request.HTTPRedirectHandler):
    """A handler that refuses a redirect to a URL which `check_download_url` would refuse."""

    def redirect_request(self, *arguments: Any) -> urllib.request.Request | None:
        request, response, *_, target = arguments
        try:
            check_download_url(target)
        except DataError:
            response.close()
            raise
        if urlsplit(target)[:2] != urlsplit(request.full_url)[:2]:
            request.headers.clear()
        return super().redirect_request(*arguments)


def _is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
