"""The one place where data files are read, and where a user's file is written."""

import codecs
import contextlib
import os
import re
import shutil
import stat
import sys
import time
import tomllib
import unicodedata
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from gamefeatures.kernel.base.errors import DataError
from gamefeatures.kernel.base.remembering import once_for_each_text

MAX_NESTING = 100
MAX_FILE_BYTES = 64 * 2**20
_CHUNK = 2**16
_WAITS_FOR_READERS = (0.005, 0.02, 0.05, 0.1, 0.3, 0.5, 1) if sys.platform == "win32" else ()

# tomllib's time and memory grow with the square of a dotted key's length.
_KEY_PART = r"""[ \t]*+(?:[\w-]++|'[^'\n]*+'|"(?:[^"\\\n]|\\.)*+")[ \t]*+\."""
_LONG_DOTTED_KEY = re.compile(rf"(?:^|[\n\[{{,])(?:{_KEY_PART}){{{MAX_NESTING + 1}}}")
# It also needs 120 bytes for each digit of a number.
_MOST_DIGITS = 100_000
_LONG_NUMBER = re.compile(
    rf"[=\[,\n][ \t]*+[+-]?(?:0x[\dA-Fa-f_]|0[ob][\d_]|\d[\d_.eE+-])[\w.+-]{{{_MOST_DIGITS}}}"
)
_OUTSIDE_STRINGS = re.compile(
    r""" "{3}(?s:.*?)"{3} | '{3}(?s:.*?)'{3}
      | "(?:[^"\\\n]|\\.)*+" | '[^'\n]*+' | \#.* | ([^\0-\x7f])""",
    re.VERBOSE,
)

_collecting: ContextVar[tuple[set[Path], ...]] = ContextVar("files_read", default=())


@contextlib.contextmanager
def files_read() -> Iterator[set[Path]]:
    """Collect the absolute path of each file that is read, or tried, inside a `with` block.

    That is every manifest, data file and map, and all that plugins read through `read_bytes`,
    `read_text` or `feature.read`. Loading that the block starts on another thread counts too.
    """
    paths: set[Path] = set()
    token = _collecting.set((*_collecting.get(), paths))
    try:
        yield paths
    finally:
        _collecting.reset(token)


def read_text(file: Traversable, label: str = "") -> str:
    """Return a file's text, or raise a DataError that calls the file `label`.

    It reads UTF-8, with or without a byte-order mark, and UTF-16 with one.
    """
    label = label or str(file)
    data = read_bytes(file, label)
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        if error.encoding != "utf-8":
            raise DataError(f"{label} is damaged UTF-16. Save the file as UTF-8.") from None
        line = error.object.count(b"\n", 0, error.start) + 1
        raise DataError(f"{label}: line {line} is not UTF-8. Save the file as UTF-8.") from None
    if "\0" in text:
        raise DataError(f"{label} is not UTF-8 or UTF-16 text. Save the file as UTF-8.")
    return text


def read_bytes(file: Traversable, label: str = "") -> bytes:
    """Return the bytes of a file of up to 64 MiB, or raise a DataError that calls it `label`."""
    label = label or str(file)
    for paths in _collecting.get() if isinstance(file, Path) else ():
        paths.add(Path(str(file)).absolute())
    try:
        with file.open("rb") as stream:
            # Asking for the whole limit at once would allocate it for every small file.
            chunks = [stream.read(_CHUNK)]
            while len(chunks[-1]) == _CHUNK and len(chunks) <= MAX_FILE_BYTES // _CHUNK:
                chunks.append(stream.read(_CHUNK))
            data = b"".join(chunks)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise DataError(f"{label} cannot be read: {cause}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise DataError(f"{label} is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB.")
    return data


def encoding_of(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"


def read_toml(file: Traversable, label: str) -> dict[str, Any]:
    return parse_toml(read_text(file, label), label)


@once_for_each_text
def parse_toml(text: str, label: str) -> dict[str, Any]:
    """Return the table that TOML text holds, or raise a DataError that calls its file `label`.

    Text that is nested too deep, or has too large a number, is refused quickly.
    """
    if _LONG_DOTTED_KEY.search(text):
        raise _too_deep(label)
    if _LONG_NUMBER.search(text):
        raise DataError(f"{label} holds a number of more than {_MOST_DIGITS:,} digits.")
    try:
        table = tomllib.loads(text)
    except RecursionError:
        raise _too_deep(label) from None
    except ValueError as error:
        raise DataError(f"{label} is not valid TOML: {error}.{_odd_character(text)}") from None
    check_contents(table, label)
    return table


def check_replaceable(
    path: Path, kind: str, is_kind: Callable[[bytes], object], inputs: Iterable[Path] = ()
) -> None:
    """Raise a DataError if `path` is read-only, one of `inputs`, or a file of another kind.

    `kind` reads like "a replay", and `is_kind` is given the file's first 4 KiB. Call this before
    the work starts, and again before `write_atomically`.
    """
    try:
        _check_writable(path)
        if not path.exists():
            return
        if any(each.exists() and path.samefile(each) for each in inputs):
            raise DataError(f"{path} is being read, and was left as it is. Write to another file.")
        with path.open("rb") as stream:
            start = stream.read(4096)
    except OSError as error:
        raise DataError(f"{path} cannot be written: {error.strerror or error}.") from None
    # An empty file is what mktemp leaves, but it is also a whole map, manifest or module.
    is_blank = not start and path.resolve().suffix.lower() not in (".toml", ".py")
    if not (is_blank or is_kind(start)):
        raise DataError(f"{path} is not {kind}, and was left as it is. Write to another file.")


def write_atomically(path: Path, data: bytes) -> None:
    """Write a file so that it is never seen half written, even after a crash.

    If that fails, the old file is unchanged, and a DataError says why.
    """
    target = Path(os.path.realpath(path))
    draft = target.parent / f".gamefeatures-{uuid.uuid4().hex}.tmp"
    try:
        _check_writable(target)
        with draft.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        move(draft, target)
    except OSError as error:
        cause = error.strerror or error
        raise DataError(f"{target} cannot be written: {cause}. It is unchanged.") from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def move(source: Path, target: Path) -> Path:
    """Do as `source.replace(target)`, waiting up to two seconds for programs that have either open.

    Windows refuses meanwhile, and its virus scanner and search index open every new file.
    """
    for seconds in _WAITS_FOR_READERS:
        with contextlib.suppress(PermissionError):
            return source.replace(target)
        time.sleep(seconds)
    return source.replace(target)


@contextlib.contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """Yield a new, hidden folder in `folder`, to `move` finished work out of. Then delete it.

    On Windows, `tempfile` tries for ever where it may not write, and keeps other accounts out.
    """
    (draft := folder / f".draft-{uuid.uuid4().hex[:8]}").mkdir()
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _check_writable(path: Path) -> None:
    """Renaming would go over a device, or over a file that its owner has locked."""
    if path.exists() and not path.is_file():
        raise OSError("it is not a plain file")
    if path.exists() and not path.stat().st_mode & stat.S_IWUSR:
        raise OSError("it is read-only")


def check_contents(table: dict[str, Any], label: str) -> None:
    """Refuse a table that no data file may hold."""

    def holders_in(holder: Any) -> list[Any]:
        if isinstance(holder, dict) and not {*map(type, holder)} <= {str}:
            raise DataError(f"{label} has a key that is not text.")
        found = []
        for item in holder.values() if isinstance(holder, dict) else holder:
            if isinstance(item, (dict, list)):
                found.append(item)
            elif type(item) is int and item.bit_length() > 63:
                raise DataError(f"{label} holds a whole number that is too large for 64 bits.")
        return found

    check_nesting(table, holders_in, label)


def check_nesting(root: Any, children: Callable[[Any], Iterable[Any]], label: str) -> None:
    """Raise a DataError, which calls the file `label`, if a tree is more than 100 levels deep.

    `children` returns the nodes under a node. Call this before you walk a file's tree by recursion.
    """
    level = [root]
    for _ in range(MAX_NESTING):
        if not (level := [child for each in level for child in children(each)]):
            return
    raise _too_deep(label)


def _odd_character(text: str) -> str:
    """Name a no-break space, curly quote or line end that looks just like the plain one."""
    if "\r" in text and "\n" not in text:
        return " Its lines end in CR alone. Save the file with LF or CRLF line ends."
    for found in _OUTSIDE_STRINGS.finditer(text):
        if odd := found[1]:
            line = text.count("\n", 0, found.start()) + 1
            return f" Line {line} has the character {unicodedata.name(odd, ascii(odd))}."
    return ""


def _too_deep(label: str) -> DataError:
    return DataError(f"{label} is nested more than {MAX_NESTING} deep.")
