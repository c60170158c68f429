from contextlib import ExitStack

import pytest
from lan import Lan


@pytest.fixture
def lan():
    with ExitStack() as stack:
        lan = Lan(stack)
        yield lan
        assert lan.faults() == []
