"""The settings of the perceptron model, which the tabs share."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import param

from sparsity_core.geometry import LESSON_CENTER, LESSON_RADIUS
from sparsity_core.model import ALPHA, SHAPES, SPARSITY, Teacher, shown
from sparsity_core.theory import FIELD

from . import migrations
from .kinds import Choice, Dial, Setting, decades, settings_of, stops
from .methods import METHODS
from .numbers import read_teacher, write_teacher
from .students import Students, ThermalStudents


class TeacherChoice(Choice[Any]):
    """A teacher's name, or a tuple of sizes."""

    __slots__ = ()

    def _validate(self, value: Any) -> None:
        if isinstance(value, tuple):
            Teacher.checked(1, 0, value)
        else:
            super()._validate(value)  # type: ignore[no-untyped-call]

    def _read(self, name: str, text: str) -> str | tuple[float, ...]:
        return read_teacher(name, text)

    def write(self, value: str | tuple[float, ...]) -> str:
        return write_teacher(value)


@dataclass(frozen=True)
class Pin(ThermalStudents):
    """The settings whose curves stay on the plots as ghosts."""

    alpha: float

    @property
    def cold(self) -> Students:
        """As Explore shows it."""
        return Students.of(vars(self))


_PINNED = ("alpha", "sparsity", "noise", "teacher", "norm", "p", "field", "beta", "logistic_penalty", "rsb")


class Pinned(Setting, param.ClassSelector[Any]):
    __slots__ = ()

    def _read(self, name: str, text: str) -> Pin | None:
        if not text:
            return None
        parts, known = migrations.of_pin(text.split("_")), settings_of(ModelSettings)
        if len(parts) != len(_PINNED):
            raise ValueError(f"{name} must be {'_'.join(_PINNED)}, got {shown(text)}")
        texts = dict(zip(_PINNED, parts, strict=True))
        return Pin.of({key: known[key].read(part, f"the pin's {key}") for key, part in texts.items()})

    def write(self, value: Pin | None) -> str:
        if value is None:
            return ""
        return "_".join(settings_of(ModelSettings)[key].write(getattr(value, key)) for key in _PINNED)


def has_effect(name: str, texts: Mapping[str, str]) -> bool:
    """Whether a setting matters, given the others as text. One that does not is left out of files and links."""
    owner = next((key for key, method in METHODS.items() if method.own_setting == name), None)
    return texts.get("norm", owner) == owner if owner else (name, texts[name]) not in {("rsb", "0"), ("compare", "0")}


class ModelSettings(param.Parameterized):
    alpha = Dial(
        0.8,
        "Examples per input",
        "α",
        stops(
            ALPHA.low,
            (0.03, 0.001),
            (0.05, 0.005),
            (1.5, 0.01),
            (3, 0.05),
            (10, 0.25),
            (20, 1),
            (ALPHA.high, 10),
        ),
        "How much data the model (the student) learns from: the number of examples M over the number of inputs N.",
    )
    sparsity = Dial(
        0.05,
        "Share that matters",
        "n⁰_eff",
        stops(SPARSITY.low, (0.01, 0.0005), (0.1, 0.002), (0.3, 0.01), (SPARSITY.high, 0.025)),
        "The share of the inputs that are relevant: those whose true weight is not zero.",
        share=True,
    )
    noise = Dial(
        0,
        "Label noise",
        "γ",
        stops(0, (0.01, 0.001), (0.1, 0.005), (0.3, 0.01), (1, 0.05), (3, 0.25), (10, 1), (math.inf, 0)),
        "Noise added to the true rule's score before it becomes a yes or a no, so it reverses borderline labels. It is "
        "not a percentage. At ∞ the labels are coin flips.",
    )
    norm = Choice(
        "L0",
        "Penalty",
        {key: method.label for key, method in METHODS.items()},
        "Of all the weights that fit every label, the model takes the cheapest. The paper calls this dilution. L1 "
        "holds the weights' length fixed, which is a hard problem, and Convex L1 the sum of the margins, which is not. "
        "Logistic L1 is logistic regression: it pays for a wrong label instead of forbidding it.",
    )
    teacher = TeacherChoice(
        "ternary",
        "True weights",
        {name: "±1" if name == "ternary" else name.capitalize() for name in SHAPES},
        "The relevant inputs' weights in the true rule (the teacher): ±1 as in the paper (ternary), on a bell curve, "
        "with heavy tails, or from your own list of equally likely sizes, of which only the ratios matter.",
    )
    logistic_penalty = Dial(
        None,
        "Strength",
        "λ",
        decades(-3, 2),
        "The weight of the L1 penalty against the logistic loss. The best one gives the lowest error at this α.",
        automatic="best",
    )
    rsb = Choice(
        0,
        "Approximation",
        {0: "Paper's theory", 1: "Corrected"},
        "The paper's theory of L1 and L0 assumes replica symmetry, which is unstable. The corrected one breaks it by "
        "one step. Both are approximations, and the second is this project's own calculation, not peer reviewed.",
    )
    compare = Choice(
        0,
        "More comparisons",
        {0: "Off", 1: "On"},
        "Adds the other theory of L1 or L0 to the error plot. On Explore it also adds two limits, and a method that "
        "bears any noise.",
    )
    threshold = Dial(
        2,
        "Threshold",
        "J_th",
        stops(0, (6, 0.05), (10, 0.25), (40, 1), (100, 5), (500, 50)),
        "An input is picked if the size of its weight exceeds this.",
    )
    p = Dial(
        0.5,
        "Exponent",
        "p",
        stops(0, (1, 0.01)),
        "The penalty is the sum of |J| to the power p: L0 at 0, and L1 at 1.",
        selects="Lp",
    )
    field = Dial(
        math.inf,
        "L1's field",
        "h",
        stops(0, (2, 0.1), (10, 0.5), (50, 2), (200, 10), (FIELD.high, 100), (math.inf, 0)),
        "The weight of the L1 penalty. Only an infinite field makes exact zeros.",
        selects="L1",
        finite_up_to=FIELD.high,
    )
    beta = Dial(
        math.inf,
        "Inverse temperature",
        "β",
        stops(0.1, (3, 0.1), (10, 0.25), (30, 1), (math.inf, 0)),
        "The price of a training error. At ∞ none is allowed. It acts with no penalty, and on L1 at a finite field.",
        finite_up_to=1000,
    )
    pin = Pinned(
        class_=Pin,
        label="Pin",
        doc="Keep the chosen method's curves as ghosts, to compare with what comes next.",
    )
    w1 = Dial(
        LESSON_CENTER[0],
        "Best fit",
        "w₁",
        stops(-1, (1, 0.01)),
        "Where the loss is least, with no constraint.",
    )
    w2 = Dial(
        LESSON_CENTER[1],
        "Best fit",
        "w₂",
        stops(-1, (1, 0.01)),
        "Where the loss is least, with no constraint.",
    )
    radius = Dial(LESSON_RADIUS, "Radius", "t", stops(0, (1, 0.01)), "The size of the constraint set.")
