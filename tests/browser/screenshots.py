"""Renews the screenshots in the README and the docs. Run with `python -m tests.browser.screenshots`."""

from tests.browser.harness import ROOT, Server, Visitor, chromium

VIEWS = {
    "explore": "theme=light",
    "plan": "tab=plan&theme=light",
    "maps": "tab=theory&topic=maps&noise=0.02&theme=dark",
}


def main():
    with Server() as server, chromium() as browser:
        for name, query in VIEWS.items():
            visitor = Visitor(browser, server.url, device_scale_factor=1.5).open(query)
            visitor.settle().page.screenshot(path=ROOT / "assets" / "screenshots" / f"{name}.png")
            visitor.context.close()


if __name__ == "__main__":
    main()
