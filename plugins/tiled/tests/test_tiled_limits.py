"""Small files that ask for a great deal, and files that are damaged at random."""

import base64
import contextlib
import json
import math
import re
import shutil
import struct
import zlib
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gamefeatures import DataError, GameFeaturesError
from gamefeatures_tiled.cells import zstd
from gamefeatures_tiled.hooks import gamefeatures_read_map

MAPS = Path(__file__).parent / "maps"


@pytest.fixture(autouse=True)
def _maps(tmp_path):
    shutil.copytree(MAPS, tmp_path, dirs_exist_ok=True)


def write(body):
    Path("m.tmx").write_text(
        '<map width="9" height="9" tilewidth="16" tileheight="16">'
        f'<tileset firstgid="1" source="parts/ground.tsx"/>{body}</map>'
    )
    return "m.tmx"


def layer(width, height, packed, compression="zlib"):
    data = base64.b64encode(packed).decode()
    return (
        f'<layer width="{width}" height="{height}">'
        f'<data encoding="base64" compression="{compression}">{data}</data></layer>'
    )


def cells(gids, times=1):
    return zlib.compress(struct.pack(f"<{len(gids)}I", *gids) * times, 1)


def zstd_bomb():
    """Return one frame of 4 GiB: a header, and blocks that each repeat a byte 128 Ki times."""
    blocks = ((2**17 << 3) | 2).to_bytes(3, "little") + b"\0"
    frame = b"\x28\xb5\x2f\xfd\0\x58" + blocks * 2**15
    assert zstd.ZstdDecompressor().decompress(frame, 8) == bytes(8)
    return write(layer(2, 2, frame, "zstd"))


def zlib_bomb():
    stream = zlib.compressobj()
    head, block = (stream.compress(bytes(2**20)) + stream.flush(zlib.Z_FULL_FLUSH) for _ in "ab")
    return write(layer(2, 2, head + block * 2**11))


def many_chunks():
    chunks = '<chunk width="4096" height="4096">1</chunk>' * 1000
    return write(f'<layer><data encoding="csv">{chunks}</data></layer>')


def wordy_template():
    properties = f'<properties><property name="a" value="{"x" * 2**20}"/></properties>'
    Path("t.tx").write_text(f"<template><object>{properties}</object></template>")
    return write("<objectgroup>" + '<object template="t.tx"/>' * 5000 + "</objectgroup>")


def slow_pattern():
    Path("a" * 60 + "!.tmx").touch()
    Path("a.world").write_text(json.dumps({"patterns": [{"regexp": r"^(a|aa)+(\.tmx)"}]}))
    return "a.world"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (zstd_bomb, "its data holds more"),
        (zlib_bomb, "its data holds more"),
        (many_chunks, "more than 16,777,216 cells"),
        (wordy_template, "more than 67,108,864 characters of templates"),
        (lambda: write(layer(2000, 500, cells([3], 10**6))), "100,000 layers, objects and walls"),
        (slow_pattern, "the limit of 5 seconds"),
    ],
)
def test_a_small_file_that_asks_too_much_is_refused_quickly(cli, make, message):
    assert message in cli("run", make(), "--seconds", 0, status=2, capped=True).stderr


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (lambda: "<a/>" * 10**6, "more than 1,000,000 elements"),
        (lambda: "<a" + ' a=""' * 3_000_001 + "/>", "more than 3,000,000 attributes"),
        (lambda: f'<polygon points="{"0,0 " * 500_001}"/>', "more than 500,000 corners"),
        (lambda: layer(1000, 300, cells(range(300_000))), "more than 250,000 different tiles"),
    ],
)
def test_a_map_past_a_limit_is_refused(body, message):
    with pytest.raises(DataError, match=message):
        gamefeatures_read_map(Path(write(body())), None)


def test_huge_walls_do_not_fill_the_index(cli):
    wall = '<object type="Wall" x="{}" width="4000" height="4000"/>'
    walls = "".join(wall.format(5000 * n) for n in range(1500))
    write(f'<objectgroup>{walls}<object type="Wall" width="1e12" height="1e12"/></objectgroup>')
    assert cli("run", "m.tmx", "--seconds", 0, "--json", capped=True).json["faults"] == []


WORLD = {
    "maps": [{"fileName": "yard.tmj", "x": 5, "distance": 9, "bounds": [0, 0, 9, 9]}],
    "patterns": [{"regexp": r"t_(\d+)_(\d+)", "multiplierX": 99, "picture": "parts/post.png"}],
}
ODD = ["", "0", "-1", "1e12", "1e999", "2147483647", "null", "[]", "{}", "true", "..", "\u00e9"]
EDITS = st.lists(st.tuples(st.integers(0, 10**4), st.sampled_from(ODD)), min_size=1, max_size=3)


@pytest.mark.parametrize("name", ["yard.tmx", "yard.tmj", "parts/ground.tsx", "a.world"])
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(edits=EDITS)
def test_a_damaged_map_plays_or_is_refused_in_our_own_words(engine, name, edits):
    shutil.copy(MAPS / "yard.tmx", "t_1_0.tmx")
    text = json.dumps(WORLD) if name == "a.world" else (MAPS / name).read_text()
    for index, value in edits:
        values = list(re.finditer(r'(?<==")[^"]*|(?<=:) ?(?:"[^"]*"|[-\w.]+)', text))
        start, end = values[index % len(values)].span()
        text = text[:start] + value + text[end:]
    Path(name).write_text(text, "utf-8")
    opened = "yard.tmx" if "/" in name else name
    # Read first, since the engine would report any other error as one of its own.
    with contextlib.suppress(GameFeaturesError):
        gamefeatures_read_map(Path(opened), None)
        with contextlib.closing(engine.open(opened)) as game:
            pawn = game.add_player("Ada").pawn
            game.advance(ticks=2)
            assert all(map(math.isfinite, pawn.position))
