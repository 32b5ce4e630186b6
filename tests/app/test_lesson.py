"""Reading someone's own tour."""

from pathlib import Path

import pytest

import sparsity_core as sc
from sparsity_lab.cli import main
from sparsity_lab.tabs import tour
from sparsity_lab.tabs.lesson import read_lesson, state_of
from tests.app.visitor import Visit

EXAMPLE = Path(__file__).parents[2] / "assets" / "lessons" / "noisy-labels.toml"
STEP = '[[step]]\ntitle = "One"\nstart = "norm=L1"\nquestion = "Why?"\nreveal = "alpha=2"\nlook = "So."\n'


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8"):
        (tmp_path / "lesson.toml").write_bytes(text.encode(encoding))
        return read_lesson(tmp_path / "lesson.toml")

    return read_text


def test_the_built_in_tour_is_a_valid_lesson():
    assert read_lesson(tour.FILE) == tour.STEPS


def test_the_examples_numbers_are_the_cores():
    _, *steps = read_lesson(EXAMPLE)

    def solved(number, revealed, **changes):
        state = state_of(steps[number - 1], revealed)
        return sc.solve(**{"alpha": state.alpha, "noise": state.noise, "norm": state.norm} | changes)

    assert f"{solved(1, False).generalization_error:.0%}" in steps[0].question
    assert f"{solved(1, True).generalization_error:.1%}" in steps[0].look
    assert f"{solved(2, False).n_eff:.0%}" in steps[1].question
    assert f"{solved(2, True).n_eff:.0%}" in steps[1].look
    assert solved(2, True).precision_recall(state_of(steps[1], True).threshold)[0] < 0.5, (
        "there must be some to cut off"
    )
    asked, shown = (state_of(steps[2], revealed) for revealed in (False, True))
    assert asked.alpha < sc.capacity(0.05, shown.noise) < shown.alpha
    for revealed, winner in ((False, "L0"), (True, "L1")):
        assert min(("L0", "L1"), key=lambda norm: solved(4, revealed, norm=norm).generalization_error) == winner


def test_a_packaged_lesson_is_taken_by_name_unless_a_file_has_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert read_lesson(Path("why-zeros"))[0].lesson == "Why L1 gives zeros, and when L0 beats it"
    with pytest.raises(ValueError, match=r"why-zero: cannot be read.*give a file, or why-zeros"):
        read_lesson(Path("why-zero"))
    (tmp_path / "why-zeros").write_text(STEP)
    assert read_lesson(Path("why-zeros"))[0].title == "One"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (STEP + 'cover = "all"', "cover must be"),
        (STEP + 'cover = "plot"', "cover needs a plot"),
        (STEP.replace('question = "Why?"', 'cover = "ahead"'), "cover needs a question"),
    ],
)
def test_a_cover_that_can_hide_nothing_is_refused(read, text, cause):
    with pytest.raises(ValueError, match=f"step 1: {cause}"):
        read(text)


def test_a_file_from_windows_and_a_pasted_link_read_like_a_clean_one(read):
    saved = STEP.replace("\n", "\r\n").replace("norm=L1", " http://localhost:5006/app?norm=L1 ")
    assert read(saved, "utf-8-sig") == read(STEP)


@pytest.mark.parametrize("quote", ['"', "'", '"""'])
@pytest.mark.parametrize(
    "words", [r"\tau matters", r"n \neq 0", r"\rho, \beta, \frac, \nu_1, \theta", r"\(\alpha\) \upsilon 5\%"]
)
def test_tex_is_shown_as_typed_in_any_quotes(read, words, quote):
    assert read(STEP.replace('"One"', f"{quote}{words}{quote}"))[0].title == words


def test_tomls_own_escapes_keep_their_meaning(read):
    typed = r'"a\nnew line,\ne.g. \\tau \"b\" \u00bd\n\tindented"'
    assert read(STEP.replace('"So."', typed))[0].look == 'a\nnew line,\ne.g. \\tau "b" ½\n\tindented'


def test_settings_may_be_spaced(read):
    assert read(STEP.replace("norm=L1", "norm = L1 &\xa0alpha = 1"))[0].settings(False) == {"norm": "L1", "alpha": "1"}


def test_a_lesson_has_a_title_and_a_step_with_no_question_shows_all_at_once(read):
    [step] = read('title = "Week 3"\n' + STEP.replace('question = "Why?"\n', ""))
    assert (step.lesson, step.title, step.settings(False)) == ("Week 3", "One", {"norm": "L1", "alpha": "2"})


@pytest.mark.parametrize("name", ["lesson.toml", "folder/../lesson.toml", "link.html"])
def test_export_does_not_overwrite_its_lesson(name, tmp_path, capsys):
    (tmp_path / "lesson.toml").write_text(STEP)
    (tmp_path / "folder").mkdir()
    (tmp_path / "link.html").hardlink_to(tmp_path / "lesson.toml")
    assert main(["export", "--tour", str(tmp_path / "lesson.toml"), "-o", str(tmp_path / name)]) == 2
    assert "would replace the input" in capsys.readouterr().err
    assert (tmp_path / "lesson.toml").read_text() == STEP


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"Why?"', '"Why?', "step 2, question: not valid TOML"),
        ('"So."', '"""So.', "step 2, look: not valid TOML"),
        ('"One"', "“One”", "step 2, title: line 8 has a curly quote"),
        ('"One"', '"One”', "step 2, title: line 8 has a curly quote"),
        ('"One"', "‘One’", "step 2, title: line 8 has a curly quote"),
        ('"So."', '"""So.\nAnd so.”””', "step 2, look: line 13 has a curly quote"),
        ('"So."', '"“So”" she said', "step 2, look: not valid TOML"),
        ("title =", "title\xa0=", "step 2, title: line 8 has a no-break space"),
        ('"One"', '\u202f"One"', "step 2, title: line 8 has a narrow no-break space"),
        ('"One"', '"One"\u200b', "step 2, title: line 8 has a zero width space"),
        ("[[step]]", "\xa0\n[[step]]", "step 1, look: line 7 has a no-break space"),
        ("norm=L1", "enlarge=kept", "step 2, start: enlarge must be one of 'density', "),
        ('"So."', '"So."\nlesson = "Mine"', "step 2: there is no key called 'lesson'"),
        ("question", "Question", "step 2: there is no key called 'Question'"),
        ('look = "So."\n', "", "step 2: missing look"),
        ('"One"', "1", "step 2, title: must be text in quotes, got 1"),
        ('"norm=L1"', '{norm = "L1"}', "step 2, start: must be text"),
        ('"One"', '" "', "step 2, title: must not be empty"),
        ("Why?", "Why" * 500, "step 2, question: has 1,500 characters"),
        ("Why?", r"Why \tunknown?", "step 2, question: .* 'single quotes'"),
        ("norm=L1", "norm=L3", "step 2, start: norm must be one of"),
        ("norm=L1", "norm=L1&norm=L0", "step 2, start: sets norm more than once"),
        ("alpha=2", "alpha=2000", "step 2, reveal: alpha must be"),
        ("alpha=2", "alfa=2", "step 2, reveal: there is no setting called 'alfa'"),
        ("alpha=2", "tour=3", "step 2, reveal: leave out tour"),
        ('"So."', '"So."\nplot = "kept"', "step 2: plot must be one of 'density', "),
        ("[[step]]", "[[steps]]", "'steps' is outside any step"),
        ("[[step]]", STEP * 49 + "[[step]]", "step 51: a tour has at most 50 steps"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_names_the_step_and_the_key(read, old, new, message):
    with pytest.raises(ValueError, match=f"lesson.toml: {message}"):
        read(STEP + STEP.replace(old, new))


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        ("", "utf-8", "has no steps"),
        (STEP.replace("[[step]]", "[step]"), "utf-8", "in double brackets"),
        (STEP, "utf-16", "is not UTF-8"),
        ("#" * 500_001, "utf-8", "more than 500,000 characters"),
    ],
    ids=lambda text: text[:12],
)
def test_a_file_that_is_no_lesson_is_refused(read, text, encoding, message):
    with pytest.raises(ValueError, match=message):
        read(text, encoding)


def test_a_lesson_may_be_longer_than_the_built_in_tour(read):
    try:
        tour.serve(read(STEP * 50))
        visit = Visit("tour=50&answer=shown", settle=False)
        assert (visit.settings.tour, visit.settings.alpha, visit.notices) == (50, 2, [])
        visit.session.close()
    finally:
        tour.serve(tour.STEPS)


def test_serve_reports_a_mistake_before_it_starts(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("panel.io.server.get_server", lambda *_, **__: pytest.fail("the server was made"))
    (tmp_path / "lesson.toml").write_text(STEP.replace("alpha=2", "alpha=two"))
    assert main(["serve", "--tour", str(tmp_path / "lesson.toml")]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert line.endswith("step 1, reveal: alpha must be a number, got 'two'")
