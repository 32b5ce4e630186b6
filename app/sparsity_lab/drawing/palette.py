"""Colours by role, as (light, dark). The methods' hues follow Okabe and Ito's set for colour-blind readers."""

PALETTE = {
    "page": ("#f2f4f8", "#0e1219"),
    "surface": ("#ffffff", "#181d27"),
    "ink": ("#1b2230", "#e9edf5"),
    "soft": ("#566073", "#a6b0c2"),
    "rule": ("#c5ccd8", "#3d475a"),
    "grid": ("#ebeef3", "#242b38"),
    "accent": ("#3346c2", "#9aa8ff"),
    "none": ("#b0509a", "#e592cc"),
    "L1": ("#0072b2", "#56b4e9"),
    "L0": ("#d55e00", "#ff8c42"),
    "convex": ("#008a64", "#35d1a2"),
    "logistic": ("#c2185b", "#ff7aa8"),
    "lasso": ("#8a5a2b", "#d9b08c"),
    "mcp": ("#4f8a00", "#a6d854"),
    "Lp": ("#86700a", "#e8d94a"),
    "amp": ("#5b3fb5", "#b7a2ff"),
    "relevant": ("#f0b000", "#f5c531"),
    "wrong": ("#d11f1f", "#ff6b6b"),
    "irrelevant": ("#8793a8", "#8e9ab0"),
    # An ordered series, for curves that differ only in a number.
    "first": ("#d99a00", "#f2d04b"),
    "second": ("#2a9d6f", "#5ed19a"),
    "third": ("#2c6fb0", "#62aef0"),
    "fourth": ("#4b1d7a", "#c49af0"),
}
SERIES = ("first", "second", "third", "fourth")


def shade(role: str, theme: str = "light") -> str:
    """Away from a browser, the theme "auto" is light."""
    return PALETTE[role][theme == "dark"]
