"""How far a batch of simulations has come."""

from markupsafe import Markup


def progress_bar(done: int, total: int, label: str) -> Markup:
    return Markup('<progress aria-label="{}" value="{}" max="{}"></progress>').format(label, done, total)
