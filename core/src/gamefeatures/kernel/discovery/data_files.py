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
        # Replays store this hash, so the same files must give the same one in every release.
        whole = hashlib.sha256()
        for path in sorted(each for each in self._present if each.endswith(DATA_ENDINGS)):
            data = self._read(path)
            whole.update(path.encode() + b" %d " % len(data) + data)
            self._hashes[path] = _short_hash(data)
        self.fingerprint = whole.hexdigest()[:16]

    def hashes(self, read_by_code: Iterable[str]) -> dict[str, str]:
        """Return each data file's hash, and that of each other file which code has read."""
        others = sorted((self._present.keys() & read_by_code) - self._hashes.keys())
        return self._hashes | {
            path: _short_hash(self._read(path))
            for path in others
            if not path.endswith(COSMETIC_ENDINGS)
        }

    def differences(self, theirs: Mapping[str, str]) -> list[str]:
        """Describe each file that is not as another machine's `hashes` say."""
        ours = self.hashes(theirs.keys())
        words = dict.fromkeys(theirs.keys() - ours, "is missing")
        words |= dict.fromkeys(ours.keys() - theirs, "is only here")
        return [
            f"{path} {words.get(path, 'is different')}"
            for path in sorted(ours.keys() | theirs.keys())
            if ours.get(path) != theirs.get(path)
        ]

    def _read(self, path: str) -> bytes:
        """Return a file without what an editor or a checkout changes: encoding and line ends."""
        data = read_bytes(self._present[path], f"{self._name}/{path}")
        if (encoding := encoding_of(data)) != "utf-8":
            data = data.decode(encoding, "backslashreplace").encode()
        return data.replace(b"\r\n", b"\n")


def _short_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]
