"""How a client proves that it knows a password, without sending it."""

import hashlib
import hmac
import os
import unicodedata

VARIABLE = "GAMEFEATURES_PASSWORD"


def from_environment() -> str:
    # A file of variables that was saved on Windows leaves a carriage return.
    return os.environ.get(VARIABLE, "").rstrip("\r\n")


def key_of(password: str, salt: bytes) -> bytes:
    """Return the key for proofs. It is slow to make, so an overheard proof is slow to guess at."""
    # Keyboards differ in whether an accent is a character of its own.
    text = unicodedata.normalize("NFC", password).encode(errors="surrogatepass")
    return hashlib.scrypt(text, salt=salt, n=2**14, r=8, p=1, dklen=32)


def proof_of(key: bytes, nonce: bytes) -> bytes:
    return hmac.digest(key, nonce, "sha256")
