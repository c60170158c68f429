"""The token by which a server knows a player who returns."""

import hmac
import ipaddress
import logging
import os
import secrets

from gamefeatures.files import data_folder
from gamefeatures_net.limits import TOKEN_BYTES

log = logging.getLogger("gamefeatures.net")

_FOR_THIS_PROCESS = secrets.token_bytes(TOKEN_BYTES)


def token_for(host: str, name: str) -> bytes:
    """Each host gets its own, so that no server can pass for its players on another."""
    return hmac.digest(_secret(), f"{name}\n{_spelling_of(host)}".encode(), "sha256")


def _spelling_of(host: str) -> str:
    host = host.strip("[]").lower().removesuffix(".")
    try:
        ip = ipaddress.ip_address(host)
    except ValueError:
        return host
    ip = getattr(ip, "ipv4_mapped", None) or ip
    return "localhost" if ip.is_loopback or ip.is_unspecified else str(ip)


def _secret() -> bytes:
    path = data_folder() / "player.secret"
    try:
        if not path.is_file() or path.stat().st_size < TOKEN_BYTES:
            path.parent.mkdir(parents=True, exist_ok=True)
            # Two processes that both append still read the same first bytes.
            with open(path, "ab", 0, opener=lambda at, flags: os.open(at, flags, 0o600)) as stream:
                stream.write(secrets.token_bytes(TOKEN_BYTES))
                os.fsync(stream.fileno())
        return path.read_bytes()[:TOKEN_BYTES]
    except OSError as error:
        log.warning(
            "%s cannot be kept: %s. Once you quit, servers will take you for a new player.",
            path,
            error.strerror,
        )
        return _FOR_THIS_PROCESS
