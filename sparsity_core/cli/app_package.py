"""Finds the app for the commands that need it. Nothing else in the core may import it."""

import importlib
import importlib.util
import sys
from pathlib import Path
from typing import Any

_NAME = "sparsity_lab_app"


def app_folder() -> Path:
    """The checkout's app if this is a checkout, since an editable install bundles a copy that goes stale."""
    core = Path(__file__).resolve().parents[1]
    bundled = core / "_bundle" / "app"
    return bundled if bundled.is_dir() else core.parent / "app"


def app_module(name: str) -> Any:
    """A module of the app, imported under a name that cannot clash with a user's own `app`."""
    if _NAME not in sys.modules:
        spec = importlib.util.spec_from_file_location(_NAME, app_folder() / "__init__.py")
        assert spec is not None
        sys.modules[_NAME] = importlib.util.module_from_spec(spec)
    return importlib.import_module(f"{_NAME}.{name}")
