"""Random inputs with a known correlation."""

import math


def grouped(random, rows, inputs, correlation, group):
    shared = random.normal(size=(rows, inputs // group)).repeat(group, axis=1)
    return math.sqrt(correlation) * shared + math.sqrt(1 - correlation) * random.normal(size=(rows, inputs))
