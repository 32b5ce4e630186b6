"""Run once for each visitor by `panel serve app`."""

from .visit import serve_visitor

serve_visitor()
