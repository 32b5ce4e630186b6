"""The app as people deploy it. CI runs this on the lowest versions too."""

import os
import re
import shutil

import pytest

import sparsity_core as sc
from tests.browser.harness import ROOT, Server, Visitor, free_port

RELEASED_BLOCK = """location /sparsity/ {
    proxy_pass http://127.0.0.1:5006/;
    proxy_http_version 1.1;
    proxy_set_header Host $http_host;
    proxy_set_header Upgrade $http_upgrade;
    proxy_set_header Connection "upgrade";
}
"""
"""As the docs of commit 8220cde gave it."""


def nginx(folder, port, block):
    program = shutil.which("nginx") or (pytest.fail if os.environ.get("CI") else pytest.skip)("this needs nginx")
    paths = "".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "fastcgi", "proxy", "scgi", "uwsgi"))
    server = f"server {{ listen 127.0.0.1:{port}; {block} }}"
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off; {paths} {server} }}"
    )
    return Server([program, "-e", "stderr", "-c", folder / "nginx.conf"], port)


def assert_follows_alpha(page):
    expected = sc.solve(1.2, norm="L0").generalization_error
    assert page.type("alpha", 1.2).layer("error", "current")[1] == pytest.approx([expected])


def test_the_released_nginx_block_still_serves_it(browser, tmp_path):
    assert re.search("```nginx\n(.*?)```", (ROOT / "docs/cli.md").read_text("utf-8"), re.DOTALL)[1] == RELEASED_BLOCK
    port = free_port()
    with (
        Server(options=["--allow-websocket-origin", f"lab.localhost:{port}"]) as server,
        nginx(tmp_path, port, RELEASED_BLOCK.replace("5006", str(server.port))),
    ):
        page = Visitor(browser, f"http://lab.localhost:{port}/sparsity/app").open("norm=L0")
        assert_follows_alpha(page)
        page.press("Theory", "tab").find("[data-tex] svg").first.wait_for()
        assert (page.problems, "Traceback" in server.log) == ([], False), server.log
