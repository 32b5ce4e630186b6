"""Writing a result to a file, whole or not at all."""

import argparse
import os
import secrets
import sys
from pathlib import Path


def read_destination(name: str, text: str) -> Path | None:
    """None for standard output. Refuses before the work is done what would fail after it."""
    if text == "-":
        return None
    path = Path(text)  # This forgets a final slash.
    if os.path.basename(text) in ("", os.curdir, os.pardir) or path.is_dir():
        raise ValueError(f"cannot write {text!r}: it names a folder, so add the name of {name}")
    if not path.parent.is_dir():
        raise ValueError(f"cannot write {text!r}: the folder {path.parent} does not exist")
    return path


def refuse_to_overwrite_inputs(arguments: argparse.Namespace) -> None:
    """Every `Path` among a command's arguments is an input, but for `output`. Links and other spellings count too."""
    given = dict(vars(arguments))
    if not ((output := given.pop("output", None)) and output.is_file()):
        return
    for value in given.values():
        for path in value if isinstance(value, list) else [value]:
            if isinstance(path, Path) and path.exists() and path.samefile(output):
                raise ValueError(f"cannot write {output}: that would replace the input {path}, so give -o another name")


def write_whole(path: Path | None, content: bytes) -> None:
    if path is None:
        sys.stdout.buffer.write(content)
        return
    if path.exists() and not path.is_file():  # A device or a pipe must be written to, not replaced.
        path.write_bytes(content)
        return
    target = path.resolve()
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        draft.write_bytes(content)
        os.replace(draft, target)
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)
