"""Which of a feature's files decide how a game goes, and their hashes."""

import hashlib
from collections.abc import Iterable, Mapping
from importlib.resources.abc import Traversable

from gamefeatures.kernel.base.files import encoding_of, read_bytes
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.base.paths import walk
from gamefeatures.kernel.discovery.media import COSMETIC_ENDINGS

DATA_ENDINGS = (".toml", ".json", ".csv", ".world", ".tmx", ".tmj", ".tsx", ".tsj", ".tx", ".tj")


class DataFiles:
    """A feature's data files as they are now. What an editor leaves beside them does not count."""

    def __init__(self, folder: Traversable, name: str) -> None:
        self._name = name
        self._present = {
            normal_name(path).encode(errors="backslashreplace").decode(): file
            for path, file in walk(folder)
        }
        self._hashes: dict[str, str] = {}
        self._others: dict[str, str] = {}
        # Replays store this hash, so the same files must give the same one in every release.
        whole = hashlib.sha256()
        for path in sorted(each for each in self._present if each.endswith(DATA_ENDINGS)):
            data = self._read(path)
            whole.update(path.encode() + b" %d " % len(data) + data)
            self._hashes[path] = short_hash(data)
        self.fingerprint = whole.hexdigest()[:16]

    def hashes(self, read_by_code: Iterable[str]) -> dict[str, str]:
        """Return each data file's hash, and that of each other file which code has read."""
        others = sorted((self._present.keys() & read_by_code) - self._hashes.keys())
        for path in others:
            if path not in self._others and not path.endswith(COSMETIC_ENDINGS):
                self._others[path] = short_hash(self._read(path))
        return self._hashes | {path: self._others[path] for path in others if path in self._others}

    def code(self) -> dict[str, str]:
        """Return the hash of each Python file."""
        paths = sorted(path for path in self._present if path.endswith(".py"))
        return {path: short_hash(self._read(path)) for path in paths}

    def differences(self, theirs: Mapping[str, str], code: Mapping[str, str]) -> dict[str, str]:
        """Compare with another machine's hashes, which may include those of its `code`."""
        ours = self.hashes(path for path in theirs if not path.endswith(".py"))
        return compare(ours | {path: code[path] for path in theirs if path in code}, theirs)

    def _read(self, path: str) -> bytes:
        return contents(self._present[path], f"{self._name}/{path}")


def compare(ours: Mapping[str, str], theirs: Mapping[str, str]) -> dict[str, str]:
    """Say of each file whose hash is not alike on two machines what is wrong with it here."""
    words = dict.fromkeys(theirs.keys() - ours, "is missing")
    words |= dict.fromkeys(ours.keys() - theirs, "is only here")
    return {
        path: words.get(path, "is different")
        for path in sorted(ours.keys() | theirs.keys())
        if ours.get(path) != theirs.get(path)
    }


def contents(file: Traversable, label: str = "") -> bytes:
    """Return a file without what an editor or a checkout changes: encoding and line ends."""
    data = read_bytes(file, label)
    if (encoding := encoding_of(data)) != "utf-8":
        data = data.decode(encoding, "backslashreplace").encode()
    return data.replace(b"\r\n", b"\n")


def short_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]
