"""The cases for what commit 8220cde's README and docs added to those of 424d62d."""

from tests.release import calls
from tests.release.recorded import DATA, SECOND

_ADDED = "flips rsb penalty"
ATTRIBUTES = calls.ATTRIBUTES | {
    "Curve": f"{calls.ATTRIBUTES['Curve']} {_ADDED}",
    "Solution": f"{calls.ATTRIBUTES['Solution']} {_ADDED}",
    "Runs": f"{calls.ATTRIBUTES['Runs']} precision recall held_out_error penalty",
    "Plan": "inputs relevant precision recall flips borderline teacher samples alpha penalty generalization_error"
    " C picks",
}
_MEASURES = "'alpha', 'generalization_error', 'n_eff', 'training_error'"
_CURVE_COLUMNS = f"{_MEASURES}, 'sparsity', 'noise', 'norm', 'teacher', 'field', 'beta', 'penalty', 'flips', 'rsb'"
_RUNS_COLUMNS = f"{_MEASURES}, 'method', 'instance', 'status', 'precision', 'recall'"
_OWN_INPUTS = "np.random.RandomState(1).normal(size=(60, 20))"

CALLS = [
    "sc.solve(0.8)",
    "sc.solve(4, noise=0.3, norm='Logistic')",
    "sc.solve(0.6, 0.1, 0.02, 'logistic', 'gaussian', penalty=0.3)",
    "sc.solve(2, norm='logistic', teacher='laplace', penalty='best', flips=0.1)",
    "sc.solve(1, norm='logistic', teacher=[1, 1, 4], penalty=0.001, flips=0.45)",
    "sc.solve(100, 0.001, norm='logistic', penalty=100)",
    "sc.learning_curve([0.3, 8, 1], noise=0.1, norm='logistic')",
    "sc.branches(0.8, norm='logistic', penalty=1, flips=0.05)",
    "sc.transition(norm='logistic', penalty=1, flips=0.05)",
    "sc.solve(0.6, norm='L0', rsb=1)",
    "sc.solve(0.8, 0.1, 0.02, 'L1', 'gaussian', rsb=1)",
    "sc.learning_curve([0.5, 1, 5], noise=0.1, norm='L0', rsb=1)",
    "sc.branches(0.6, rsb=1)",
    "[sc.transition(rsb=1), sc.transition(0.005, rsb=1)]",
    *(f"sc.solve(0.8, norm={norm!r}, teacher='Laplace')" for norm in ("none", "L1", "L0", "convex")),
    *(f"sc.solve(0.8, teacher={sizes})" for sizes in ("[1]", "(1, 1, 4)", "np.linspace(0.1, 2, 100)")),
    "sc.solve(0.8, teacher=pd.Series([0.8, 0.1, 0.3]), field=3)",
    *(f"sc.message_passing([0.2, 0.9], teacher={teacher})" for teacher in ("'laplace'", "[1, 2]")),
    "sc.bayes_optimal(0.3, teacher=[1, 2])",
    f"sc.learning_curve([0.4, 5], noise=0.1).to_frame()[[{_CURVE_COLUMNS}]]",
    "pickle.loads(pickle.dumps(sc.solve(1, norm='logistic'))) == sc.solve(1, norm='logistic')",
    "sc.plan(inputs=20000, relevant=50, flips=0.05)",
    "sc.plan(inputs=1000, relevant=30, precision=0.7, recall=0.5, borderline=0.1, teacher='gaussian')",
    "sc.plan(inputs=1_000_000, relevant=1)",
    "sc.plan(inputs=500, relevant=20, flips=0.02, borderline=0.05, teacher=[1, 2])",
    "sc.plan(inputs=2, relevant=2)",
    "sc.plan(inputs=100, relevant=5).__setattr__('samples', 0)",
    "[issubclass(kind, ValueError) for kind in (sc.UnsolvedError, sc.UnreachableError)]",
    *(
        f"[(data := sc.experiments.instance({arguments})).X[:2, :3], data.X.shape, data.y, data.teacher,"
        " data.X.flags.writeable]"
        for arguments in (
            "0.5, size=20, index=1",
            "1, size=10, index=0, seed=4, sparsity=0.3, noise=0.2, teacher='laplace', flips=0.2",
            "1, size=10, index=2, sparsity=0.3, teacher=[1, 5], patterns='binary'",
            f"0.5, index=0, sparsity=0.2, patterns={_OWN_INPUTS}",
        )
    ),
    "sc.experiments.run('logistic', [0.8, 3], size=40, instances=2, noise=0.1)",
    "sc.experiments.run('Logistic', [2], size=40, instances=2, seed=3, flips=0.1, penalty=0.5)",
    "sc.experiments.run('logistic', [1], size=40, instances=1, penalty=100)",
    *(
        f"sc.experiments.run({method!r}, [0.7], 30, 2, 5, 0.2, teacher={teacher}, flips=0.05)"
        for method, teacher in (("convex", "'laplace'"), ("amp", "[1, 3]"), ("none", "'ternary'"))
    ),
    "sc.experiments.run(lambda X, y: y @ X, [0.4, 0.8], size=40, instances=2).generalization_error",
    "sc.experiments.run(Ridge(), [0.4], size=40, instances=2, executor=Threads(1)).generalization_error",
    "sc.experiments.run(make_pipeline(StandardScaler(), Ridge()), [0.4], size=40, instances=2).generalization_error",
    *(
        f"sc.experiments.run('convex', [1, 3], instances=2, sparsity=0.2, patterns={patterns})"
        for patterns in (_OWN_INPUTS, f"pd.DataFrame({_OWN_INPUTS})")
    ),
    f"sc.experiments.run('convex', [0.5], size=40, instances=2).to_frame()[[{_RUNS_COLUMNS}]]",
    "sc.experiments.run(lambda X, y: 1 / 0, [1], size=20)",
    "sc.experiments.run(lambda X, y: y, [2], size=20)",
    "sc.experiments.run('convex', [1], penalty=1)",
    "sc.experiments.run('convex', [1], sparsity=0.5, patterns=np.ones((9, 4)))",
    f"sc.experiments.run('convex', [4], patterns={_OWN_INPUTS})",
    *(
        f"sc.solve(1, {arguments})"
        for arguments in (
            "penalty=1",
            "flips=0.1",
            "norm='logistic', penalty=101",
            "norm='logistic', flips=0.5",
            "norm='convex', rsb=1",
            "rsb=2",
            "rsb=1, field=3",
            "teacher=[1, 0]",
            "teacher=[1] * 1001",
        )
    ),
    "sc.plan(20000, 50)",
    "sc.plan(inputs=10, relevant=11)",
    "sc.plan(inputs=100, relevant=10, recall=1)",
    "sc.plan(inputs=100, relevant=50, recall=0.999, flips=0.45, teacher='laplace')",
]

COMMANDS = [
    "solve --alpha 3 --noise 0.3 --norm logistic --penalty best --flips 5%",
    "solve --alpha 0,8 --sparsity 10% --norm logistic --penalty 0.3 --json",
    "solve --alpha 0.6 --norm L0 --rsb 1 --json",
    "solve --teacher 1,1,1,4 --json",
    "solve --teacher laplace --norm convex",
    "solve --alpha 1,000",
    "curve --alphas 0,4;0,8 --norm logistic --flips 0.1",
    "curve --alphas 0.5,1,5 --noise 0.1 --norm L0 --rsb 1",
    "curve --alphas 0.5 --teacher 1,1,1,4 -o -",
    "simulate --method logistic --alphas 1,2 --size 40 --instances 2 --penalty 0.5",
    "simulate --method convex --alphas 0.5 --size 4e1 --instances 2 --flips 0 --teacher 1,1,4",
    "plan --inputs 20,000 --relevant 50 --recall 100%",
]

PLANS = [
    "plan --inputs 20,000 --relevant 50 --precision 90% --recall 80% --flips 5%",
    "plan --inputs 2e3 --relevant 20 --precision 0.8 --borderline 0.1 --teacher gaussian",
    "plan --inputs 500 --relevant 20 --teacher 1,2",
]

LINKS = [
    "",
    "tab=plan&plan_inputs=2,000&plan_relevant=30&plan_samples=400&plan_effects=laplace&plan_flips=0.5%25"
    "&plan_borderline=10&plan_precision=75%25&plan_recall=60",
    "plan_inputs=10&plan_relevant=1&plan_samples=10&plan_flips=0&plan_precision=5&plan_recall=5&logistic_penalty=0.001",
    "plan_inputs=1000000&plan_relevant=100000&plan_samples=1000000&plan_flips=45&plan_borderline=45"
    "&plan_precision=99.9&plan_recall=99.9&plan_effects=gaussian&logistic_penalty=100",
    "norm=logistic&logistic_penalty=0.3&teacher=laplace",
    "norm=L1&rsb=1&teacher=1,1,4&sparsity=10%25",
    "pin=0.6_0.05_0_1,1,4_logistic_0.5_inf_inf_0.3_0",
    "pin=0.6_0.05_0_laplace_L0_0.5_inf_inf_best_1",
    "methods=logistic,L0&inspect_method=logistic",
    *(f"tour={step}&answer={answer}" for step in (9, 10, 11) for answer in ("hidden", "shown")),
]

VIEWS = [
    "tab=explore&norm=logistic&logistic_penalty=0.3&noise=0.2&alpha=2&teacher=1,1,4",
    "tab=explore&norm=L0&rsb=1&alpha=0.6",
    "tab=theory&topic=curves&norm=logistic&teacher=laplace",
    "tab=plan",
    "tab=lasso&part=regression&penalty=0.003&samples=40",
]

_STEP = """[[step]]
title = "Clean <b>labels</b>"
start = "{start}"
question = '''Is **n_eff** \\beta?
Or J_th, or α_c?'''
reveal = "{reveal}"
look = "It falls.\\nA \\"lot\\", by \\u00bd."
"""
LESSONS = {
    "the example": (DATA / SECOND / "noisy-labels.toml").read_text(encoding="utf-8"),
    "every key": _STEP.format(start="norm=L1&alpha=1", reveal="alpha=2") + 'hands_on = "Drag."\nplot = "Error"\n',
    "a pasted link": _STEP.format(start="http://localhost:5006/app?tab=lasso&part=bayes", reveal=""),
    "as Windows saves it": "\N{BYTE ORDER MARK}" + _STEP.format(start="", reveal="NORM=0.3").replace("\n", "\r\n"),
    "fifty steps": _STEP.format(start="tab=plan&plan_flips=10", reveal="plan_inputs=2,000") * 50,
    "curly quotes and a no-break space in its words": _STEP.format(start="", reveal="").replace("Clean ", "“A”\xa0"),
    "a line broken before a word": _STEP.format(start="", reveal="").replace("\\nA", "\\nand a"),
}

PLOTS = [
    *("density", "selection", "error", "geometry", "plan-precision", "plan-picks", "plan-growth"),
    *("kept", "errors", "order-parameters", "energy", "rule", "branches", "costs", "sparsity-map", "noise-map"),
    *(f"lasso-{name}" for name in ("fit", "coefficients", "path", "validation", "features", "constraint", "zeros")),
    *(f"lasso-{name}" for name in ("match", "priors", "penalties", "posterior", "estimates")),
    *(f"figure-{number}" for number in (1, 2, 3, 4, "5a", "5b", "5c", "5d", 6, 7, "8a", "8b", 9)),
]
VIEWERS = ["explore", "plan", "lasso"]
