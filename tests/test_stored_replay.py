"""A replay of the first release, which every later one must play to the same end.

If this fails, mend the code. The replay and its feature are never edited or recorded again.
"""

from pathlib import Path

from gamefeatures_batch.replays import file

STORED = Path(__file__).parent / "stored" / "replay"


def test_the_first_releases_replay_plays_to_the_same_end(cli):
    done = cli("replay", STORED / "format-1.replay", "--enable", STORED / "runners", "--json")
    # A notice would mean that the same files now have another version or data hash.
    assert done.stderr == ""
    assert {key: done.json[key] for key in ("map", "ticks", "verified_to", "reports")} == {
        "map": "/runners/track",
        "ticks": 126,
        "verified_to": 126,
        "reports": {"runners": {"Ada": 4.125, "Bot": 8.70833333333333}},
    }


def test_it_holds_every_kind_of_record_and_of_change():
    began, rest = file.read(STORED / "format-1.replay")
    records = [began, *rest]
    kinds = {"Began", "Joined", "Left", "Input", "Changed", "Format1Hash", "Ended"}
    assert {type(each).__name__ for each in records} == kinds
    changes = [each.travel for each in records if isinstance(each, file.Changed)]
    assert changes == [None, "seamless", "hard"]
