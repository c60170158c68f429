import time
from contextlib import ExitStack

import pytest
from lan import Lan


@pytest.fixture
def lan():
    with ExitStack() as stack:
        lan = Lan(stack)
        yield lan
        assert lan.faults() == []


@pytest.fixture(params=["ws", "udp"])
def scheme(request):
    if request.param == "udp":
        pytest.importorskip("enet")
    return request.param


@pytest.fixture
def later(monkeypatch):
    """Make it this many seconds later, as if the process had been stopped."""

    def later(seconds):
        clock = time.monotonic
        monkeypatch.setattr(time, "monotonic", lambda: clock() + seconds)

    return later
