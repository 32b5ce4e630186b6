"""Run once for each visitor by `panel serve app`."""

from sparsity_lab.server.application import template

template().servable()
