"""The weights of inputs that are correlated within groups, without sampling.

With D = 1 − ρ + δ, the B members of a group feel each other only through one shift u:

    η = soft(g + u; τ₁)/D        g = (1 − ρ)sJ⁰ + √(1 − ρ)z        G(u) = u + ρ Σ(η − sJ⁰) − √ρ z₀ = 0

An average is an integral over u of δ(G)·dG/du. With δ(G) as a Fourier integral over k, the members factorise.
"""

from .law import Grouped

__all__ = ["Grouped"]
