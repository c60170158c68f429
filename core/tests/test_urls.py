import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gamefeatures import DataError, GameUrl


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("", {}),
        ("/m/a", {"map": "/m/a"}),
        ("m/a/", {"map": "/m/a"}),
        ("track", {"map": "/track"}),
        ("localhost", {"host": "localhost"}),
        ("localhost:7777", {"host": "localhost", "port": 7777}),
        ("10.0.0.1", {"host": "10.0.0.1"}),
        ("[::1]:9000", {"host": "::1", "port": 9000}),
        ("udp://box/m/a", {"scheme": "udp", "host": "box", "map": "/m/a"}),
        ("arena.toml", {"file": "arena.toml"}),
        ("./maps/my%20arena.toml#west", {"file": "./maps/my arena.toml", "start": "west"}),
        ("C:\\maps\\a.toml", {"file": "C:\\maps\\a.toml"}),
        ("?a=1&B=2?A=3?flag", {"options": {"a": "3", "b": "2", "flag": ""}}),
        ("?name=Bo%3F%26%C3%A9", {"options": {"name": "Bo?&é"}}),
        ("?team=1?-Team", {"removed": frozenset({"team"})}),
        (
            "10.0.0.1:7778/m/a?name=Bo#west",
            {
                "host": "10.0.0.1",
                "port": 7778,
                "map": "/m/a",
                "options": {"name": "Bo"},
                "start": "west",
            },
        ),
    ],
)
def test_the_grammar(text, parts):
    url = GameUrl.parse(text)
    assert url == GameUrl(**parts)
    assert GameUrl.parse(str(url)) == url


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("localhost:99999", "port"),
        ("localhost:", "port"),
        ("[nope]", "nope"),
        ("udp://", "not a host"),
        ("/m//a", "map's name"),
        ("/m/../a", "map's name"),
        ("arena.toml/", "a map's file"),
        ("?=1", "no name"),
        ("?-a=1", "takes no value"),
        ("?a=%ff", "UTF-8"),
        ("/m/a#west?x=1", "before the `#`"),
    ],
)
def test_a_bad_url_names_its_cause(text, cause):
    with pytest.raises(DataError, match=cause):
        GameUrl.parse(text)


PIECES = [*"aB7/?&#=-%:.[]\\ é\n", ".toml", "udp://", "C:", "::1", "localhost"]
ESCAPES = [f"%{ord(each):02X}" for each in "./?#-%: \\"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES + ESCAPES), max_size=8).map("".join))
@example("/maps/code%2Etoml")
@example("/m/a?#start.toml")
@example("?%2Dkey=1")
def test_any_text_is_a_clear_error_or_a_url_that_reads_back_the_same(text):
    try:
        url = GameUrl.parse(text)
    except DataError as error:
        refusal = str(error)
    else:
        refusal = None
        assert GameUrl.parse(str(url)) == url
    assert refusal is None or "is not a game URL" in refusal
