"""Where a server may send a client."""

from dataclasses import replace

from gamefeatures import GameUrl
from gamefeatures_net.text import one_line
from gamefeatures_net.transports.base import NetError

_FOR_A_SERVER = ("name", "password")


def harmless(text: str) -> str:
    """Return a server's URL without what only the local user may ask for."""
    url = GameUrl.parse(text)
    if url.file or "." in url.map or "\\" in url.map:
        named = one_line(url.file or url.map)
        raise NetError(f"The server named the file {named}, which only you may.")
    if url.host:
        # Without a scheme, a host such as "a.tmx" reads as a file wherever that is a map's ending.
        options = {key: value for key, value in url.options.items() if key in _FOR_A_SERVER}
        return str(GameUrl(url.scheme or "ws", url.host, url.port, options=options))
    options = {
        key: value
        for key, value in url.options.items()
        if key != "listen" and not key.startswith("net.")
    }
    return str(replace(url, options=options))
