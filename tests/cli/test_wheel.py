"""The project as its users get it: built, installed, and run from another folder."""

import subprocess
import sys
import zipfile
from urllib.request import urlopen

import pytest

from tests.browser.harness import ROOT, Server, free_port

pytestmark = pytest.mark.slow

MARK = "<!-- the installed copy -->"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    [built] = folder.glob("*.whl")
    return built


@pytest.fixture
def command(wheel, tmp_path, monkeypatch):
    """The installed command, whose pages are marked so that the checkout cannot stand in for it."""
    site = tmp_path / "site"
    install = ["install", "--quiet", "--no-index", "--no-deps", "--target", site, wheel]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    template = site / "sparsity_lab" / "page" / "templates" / "base.html"
    template.write_bytes(template.read_bytes().replace(b"</body>", f"{MARK}</body>".encode()))
    monkeypatch.setenv("PYTHONPATH", str(site))
    [script] = site.glob("*/sparsity-lab*")
    return script


def test_the_wheel_holds_every_file_of_the_two_packages_and_no_other(wheel):
    expected = {
        path.relative_to(package.parent).as_posix()
        for package in (ROOT / "sparsity_core", ROOT / "app" / "sparsity_lab")
        for path in package.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


def test_the_installed_command_serves_and_exports_from_any_folder(command, tmp_path):
    port = free_port()
    with Server([command, "serve", "--port", str(port)], port, cwd=tmp_path) as server, urlopen(server.url) as page:
        assert MARK in page.read().decode()
    small = ["?tab=lasso&part=geometry", "--plot", "lasso-constraint", "--vary", "radius"]
    subprocess.run([command, "export", "-o", "lecture.html", *small], cwd=tmp_path, check=True)
    assert MARK in (tmp_path / "lecture.html").read_text(encoding="utf-8")
