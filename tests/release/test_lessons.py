import pytest

from tests.release.lessons import reading
from tests.release.recorded import SECOND, recorded
from tests.release.second import LESSONS


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_is_read_as_it_was_in_the_release(name, tmp_path):
    assert reading(LESSONS[name], tmp_path) == recorded(SECOND, "lessons")[name]
