"""A methods section, written from what run.json says was run."""

from collections.abc import Iterator, Sequence
from typing import Any

from qbench.data.words import counted
from qbench.digest import canonical
from qbench.report.analysis import Analysis
from qbench.report.lines import Line
from qbench.report.remarks import caveats, cohort_sentence, one_for_each_dataset, scheme
from qbench.report.wording import in_words, metric_name, setting

_PROSE = {
    "impute": "imputation",
    "log": "a log transform",
    "standard": "standardisation",
    "minmax": "min-max scaling",
    "cpm": "counts per million",
    "rank": "ranks within each row",
    "pca": "principal component analysis",
    "anova": "selection by ANOVA F",
    "fisher": "selection by Fisher score",
    "mutual_info": "selection by mutual information",
    "lasso": "LASSO selection",
    "bhho": "binary Harris hawks selection",
    "qubo": "QUBO selection",
    "autoencoder": "an autoencoder",
    "smote": "SMOTE",
    "borderline_smote": "borderline SMOTE",
    "adasyn": "ADASYN",
    "random_over": "random oversampling",
    "random_under": "random undersampling",
    "nqe": "a neural quantum embedding",
    "svc": "a support vector classifier",
    "qsvc": "a quantum-kernel support vector classifier",
    "qnn": "a quantum neural network",
    "qcnn": "a quantum convolutional neural network",
    "qbm": "a restricted Boltzmann machine",
    "nn": "a multilayer perceptron",
    "knn": "nearest neighbours",
    "logistic": "logistic regression",
    "random_forest": "a random forest",
    "xgboost": "XGBoost",
    "majority": "the majority class",
}
# The page lists every parameter; the paragraph has those that define a method.
_DEFINING = (
    "strategy", "n_components", "n_features", "kernel", "feature_map", "paulis", "reps",
    "entanglement", "shots", "ansatz", "steps", "class_weight",
)  # fmt: skip
_TESTS = {
    "corrected t": "a paired t-test over the splits, with its variance corrected for their overlap"
    " after Nadeau and Bengio (2003)",
    "corrected z": "a z-test on the pooled predictions, with its variance by group doubled for the"
    " overlap of the training sets",
    "McNemar": "McNemar's test, which exchanges the two models' predictions within each group",
    "DeLong": "DeLong's test for AUC, by group",
    "paired z": "a paired z-test on the loss, by group",
}
_LIBRARIES = {"python": "Python", "scikit-learn": "scikit-learn", "numpy": "NumPy"}


def _stage(stage: dict[str, Any], swept: Sequence[str]) -> str:
    given, varied = stage["parameters"], {key.rpartition(".")[2] for key in swept}
    shown = [key for key in _DEFINING if given.get(key) is not None and key not in varied]
    details = ", ".join(f"{key}: {setting(given[key])}" for key in shown)
    return _PROSE.get(stage["name"], stage["name"]) + f" ({details})" * bool(details)


def _models(lines: Sequence[Line]) -> Iterator[str]:
    chains = [
        [_stage(s, list(line.entry["swept"])) for s in line.entry["stages"]] for line in lines
    ]
    steps = zip(*(chain[:-1] for chain in chains), strict=False)
    shared = next((n for n, step in enumerate([*steps, ()]) if len(set(step)) != 1), 0)
    shared *= len(lines) > 1
    if shared:
        yield f"Every model began with {', then '.join(chains[0][:shared])}."
    described: dict[str, str] = {}
    for line, chain in zip(lines, chains, strict=True):
        entry, phrases = line.entry, []
        for stage, phrase in list(zip(entry["stages"], chain, strict=True))[shared:]:
            # A long description is given once.
            first = described.setdefault(canonical(stage), line.model)
            again = first != line.model and stage["kind"] != "preprocess"
            phrases.append(f"the {stage['kind']} of {first}" if again else phrase)
        text = f"{line.model} {'added' if shared else 'used'} {', then '.join(phrases)}"
        if entry["features"]:
            text += f", on the features {in_words(entry['features'])}"
        if line.n_candidates > 1:
            grid = list(dict.fromkeys(key for stage in entry["stages"] for key in stage["grid"]))
            text += f", with {in_words(grid)} chosen by {metric_name(entry['select_by'])}"
            text += f" among {line.n_candidates:,} candidates"
        yield f"{text}."


def _validation(lines: Sequence[Line]) -> Iterator[str]:
    line, protocol = lines[0], lines[0].entry["evaluation"]
    stratified = "Splits were stratified by class" if protocol["stratify"] else "Splits were random"
    grouped = len(set(line.dataset["groups"])) < len(line.dataset["groups"])
    yield f"Models were scored on the same splits, by {scheme(line)} (seed {line.entry['seed']})."
    yield f"{stratified}{', and kept each group on one side' * grouped}."
    if any(outcome["search"] for own in lines for outcome in own.outcomes):
        where = f"by inner {protocol['inner_folds']}-fold cross-validation of the training rows"
        if protocol["select_on"] == "test":
            where = "on the test rows"
        elif protocol["validation"]:
            where = "on a validation set taken from the training rows"
        elif protocol["inner_folds"] == "loo":
            where = "by leave-one-out within the training rows"
        yield f"Grids were searched {where}{', then refined once' * protocol['refine']}."
    if line.dataset["test"]:
        yield "Each model was then tuned and fitted on all rows, and scored on the external cohort."


def _statistics(analysis: Analysis) -> Iterator[str]:
    doubled = ", with the variance doubled for the overlap of the training sets"
    yield (
        "The 95% intervals come from a Bayesian bootstrap of the groups, or for AUC from DeLong's"
        f" method on the logit scale{doubled * (analysis.lines[0].n_tasks > 1)}."
    )
    tested = [one for one in analysis.comparisons if one.gap.test]
    if tests := list(dict.fromkeys(_TESTS[one.gap.test] for one in tested)):
        metrics = in_words(list(dict.fromkeys(metric_name(one.metric) for one in tested)))
        yield f"Models were compared in {metrics} by {'; and by '.join(tests)}."
        yield "Tests were two-sided at the 5% level, with Holm's correction within each metric."
    if shuffles := max(len(line.shuffled) for line in analysis.lines):
        yield (
            f"The whole procedure was repeated on {counted(shuffles, 'permutation')} of the labels,"
            " which respected groups and batches."
        )


def methods(analysis: Analysis, versions: dict[str, str]) -> list[str]:
    """Paragraphs. Under a sweep they describe its first point, and then name what varied."""
    lines, first = analysis.lines, analysis.sections[0]
    cohorts = one_for_each_dataset(
        [x for x in lines if x.entry["swept"] == first[0].entry["swept"]]
    )
    data = [*dict.fromkeys(map(cohort_sentence, cohorts)), *caveats(lines), *_validation(first)]
    if leaks := list(dict.fromkeys(leak for line in lines for leak in line.entry["leaks"])):
        data.append(f"The protocol leaks, so its scores may be too high: {'; '.join(leaks)}.")
    else:
        data.append("Every stage was fitted on the training rows of the split at hand.")
    if missing := sum(len(line.missing) for line in lines):
        data.append(f"{missing:,} of {sum(line.n_tasks for line in lines):,} folds have no result.")
    models = list(_models(first))
    for key in first[0].entry["swept"]:
        values = list(dict.fromkeys(line.entry["swept"][key] for line in lines))
        models.append(f"All of this was run with {key} at {in_words(values)}, and none was picked.")
    if backends := list(dict.fromkeys(name for line in lines for name in line.backends)):
        qubits = max(line.entry["qubits"] for line in lines)
        size = f", with up to {counted(qubits, 'qubit')}" * bool(qubits)
        models.append(f"The backend was {in_words(backends)}{size}.")
    software = [f"{name} {versions[key]}" for key, name in _LIBRARIES.items() if key in versions]
    program = f"The software was qbench {versions.get('qbench-qml', '')}, on {in_words(software)}."
    return [" ".join(part) for part in (data, models, [*_statistics(analysis), program])]
