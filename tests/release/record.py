"""Records what a release stores. Run it with that release's packages first on the path:

git worktree add ../release COMMIT
PYTHONPATH=../release:../release/app python tests/release/record.py ../release tests/release/data/COMMIT

The recorded files are a promise to that release's users: add to them, and never edit them.
"""

import json
import re
import sys
from pathlib import Path

import sparsity_core as sc
from sparsity_lab.cli import main
from sparsity_lab.server.session import Session
from sparsity_lab.settings import link
from sparsity_lab.tabs import tour
from sparsity_lab.tabs.lesson import read_lesson

LINKS = [
    "",
    "compare=1&enlarge=error&norm=logistic&logistic_penalty=0.3&pin=0.6_0.05_0_1,1,4_L1_0.5_inf_inf_best_1",
    "tab=plan",
    "tab=plan&plan_auc=0.85&plan_cases=20&plan_correlation=0.5&plan_group=10&plan_power=80&plan_flips=0.5%25",
    "tab=plan&plan_outcome=continuous&plan_r2=0.3&plan_inputs=2k&plan_power=typical",
    "tab=lasso&part=many",
    *(f"tab=lasso&part=many&many_mix={mix}" for mix in (0, 0.3)),
    "tab=lasso&part=many&many_samples=300&many_features=2000&many_relevant=20&many_r2=0.9&many_correlation=0.5"
    "&many_mix=0.5&many_penalty=0.2&many_fit=1&many_seed=3",
    "tab=experiment&methods=lasso,logistic&inspect_method=lasso&size=60&noise=0.1",
    *(f"tour={step}&answer={answer}" for step in tour.served() for answer in ("hidden", "shown")),
]
SIMULATIONS = {
    "convex": "--method convex --teacher 1,1,4",
    "logistic": "--method logistic --penalty 0.5 --flips 5%",
    "lasso": "--method lasso --noise 0.1 --penalty 0.3 --l1-ratio 0.5 --correlation 0.6 --group 10",
}


def write(path, cases):
    """One case a line, so that a diff shows which changed."""
    lines = (json.dumps({name: case}, ensure_ascii=False)[1:-1] for name, case in cases.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def links():
    """As they were typed, and as the page wrote them. The empty one has every setting, and the others what differs."""
    defaults, cases = link.texts_of(Session({}, print).settings), {}
    for query in LINKS:
        session = Session(link.parse(query), print)
        changed = dict(link.texts_of(session.settings).items() - defaults.items())
        cases[query] = cases[session.opening()["link"]] = dict(sorted(changed.items()))
        session.close()
    return cases | {"": defaults}


def lesson(path):
    *others, step = read_lesson(path)
    words = {key: getattr(step, key) for key in ("title", "question", "look", "hands_on", "plot", "lesson")}
    read = {"steps": len(others) + 1, **words, "start": step.settings(False), "revealed": step.settings(True)}
    return {"text": path.read_text(encoding="utf-8"), "read": read}


def examples(path):
    """The Python programs and the commands on one page of the docs."""
    blocks = re.findall(r"```(python|sh)\n(.*?)```", path.read_text(encoding="utf-8"), re.DOTALL)
    lines = [line for kind, text in blocks if kind == "sh" for line in text.splitlines()]
    commands = [line for line in lines if line.startswith("sparsity-lab ")]
    return {"programs": [text for kind, text in blocks if kind == "python"], "commands": commands}


if __name__ == "__main__":
    checkout, folder = map(Path, sys.argv[1:])
    folder.mkdir(exist_ok=True)
    write(folder / "links.json", links())
    write(
        folder / "lessons.json", {path.name: lesson(path) for path in (tour.FILE, *checkout.glob("**/lessons/*.toml"))}
    )
    pages = {path.name: examples(path) for path in (checkout / "README.md", *sorted(checkout.glob("docs/*.md")))}
    write(folder / "examples.json", {name: page for name, page in pages.items() if any(page.values())})
    for name, options in SIMULATIONS.items():
        main(f"simulate --alphas 0.5,1 --size 40 --instances 2 {options} -o {folder / name}.csv".split())
    runs = sc.experiments.run("logistic", [0.5, 1], size=40, instances=2, teacher=[1, 4], cases=0.3)
    runs.to_frame().to_csv(folder / "frame.csv")
