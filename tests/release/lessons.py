"""What a lesson file is read as."""

from sparsity_lab.tabs.lesson import read_lesson


def reading(text, folder):
    """The number of steps, and the words and settings of the last."""
    path = folder / "lesson.toml"
    path.write_bytes(text.encode())
    *others, step = read_lesson(path)
    words = {key: getattr(step, key) for key in ("title", "question", "look", "hands_on", "plot")}
    return {"steps": len(others) + 1, **words, "start": step.settings(False), "revealed": step.settings(True)}
