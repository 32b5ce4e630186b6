"""Bokeh's hooks, which `panel serve app` finds here by their names."""

from sparsity_lab.server.application import on_server_loaded, process_request

__all__ = ["on_server_loaded", "process_request"]
