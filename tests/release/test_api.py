import pytest

from tests.release import calls, second
from tests.release.recorded import FIRST, cases, close_to, recorded, tolerance


@pytest.mark.parametrize(("release", "call"), cases(calls.CALLS, second.CALLS))
def test_a_call_gives_what_it_gave_in_the_release(release, call):
    found = calls.outcome(call, calls.ATTRIBUTES if release == FIRST else second.ATTRIBUTES)
    assert found == close_to(recorded(release, "calls")[call], tolerance(call))
