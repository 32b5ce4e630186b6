"""Paper: does it match the publication?"""

import tomllib
from functools import partial
from pathlib import Path

from sparsity_lab.tabs.shared.snippets import HEADER, printed
from sparsity_lab.tabs.shared.tab import Tab, Texts, View

from .claims import CLAIMS
from .figures import FIGURES

PAPER = tomllib.loads(Path(__file__).with_name("paper.toml").read_text(encoding="utf-8"))
_FINDINGS = {claim["key"]: claim["finding"] for claim in PAPER["claim"]} | {
    f"corrected_{claim['key']}": claim["corrected"]["finding"] for claim in PAPER["claim"] if "corrected" in claim
}


def finding(key: str) -> str:
    return str(_FINDINGS[key].format(**CLAIMS[key]()))


def _texts(key: str) -> dict[str, str]:
    return {key: finding(key)}


def snippet(rsb: int) -> str:
    """The paper's example, which is the default of every function."""
    theory = ', rsb=int(norm != "none")' if rsb else ""
    return (
        HEADER
        + 'for norm in ("none", "L1", "L0"):\n'
        + f"    curve = sc.learning_curve([0.4, 0.6, 0.8, 1.0], norm=norm{theory})\n"
        + "    print(norm, curve.generalization_error, curve.n_eff)\n"
        + printed(transition="sc.transition(rsb=1)" if rsb else "sc.transition()")
    )


class Paper(Tab):
    name = "paper"
    views = {
        "": View(
            tuple(plot for panels in FIGURES.values() for plot in panels),
            tuple(Texts(partial(_texts, key), headline=key, slow=True) for key in _FINDINGS),
            snippet,
        )
    }
    context = {"panels": FIGURES, **PAPER}
