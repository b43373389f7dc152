"""The `models` of a config, each as a whole pipeline."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from qbench import registry
from qbench.config import stages
from qbench.config.nodes import Node
from qbench.config.sections import validated
from qbench.config.settings import (
    SLOTS,
    Setting,
    Slots,
    apply_to_stages,
    is_for_stages,
    kinds_of,
    require_kept,
)
from qbench.evaluation.metrics import LOSSES
from qbench.evaluation.model import Model
from qbench.evaluation.protocol import Protocol
from qbench.stages.base import BACKEND_PARAMETERS

MODEL_KEYS = (*SLOTS, "select_by", "features")
MOST_CANDIDATES = 20_000


def _slots(keys: dict[str, Node], where: Node) -> Slots:
    keys = {"preprocess": Node.of("standard", where.where)} | keys
    if keys["preprocess"].is_blank:
        raise keys["preprocess"].error("preprocess is blank. Write `none`, or leave it out.")
    slots = {slot: stages.links(keys[slot], slot) if slot in keys else [] for slot in SLOTS}
    if not any(link.value["name"].text.lower() == "impute" for link in slots["preprocess"]):
        slots["preprocess"].insert(0, Node.of({"name": "impute"}, where=""))
    if len(slots["classifier"]) != 1:
        raise keys.get("classifier", where).error(
            "a model needs one classifier, as in `classifier: qsvc`. To compare several, give each"
            " a name under `models`."
        )
    return slots


def _backends(links: list[Node], folder: Path) -> dict[str, Any]:
    """The choice for each kind of backend. `native` gives way to any other of its kind."""
    chosen: dict[str, Any] = {}
    for link in sorted(links, key=lambda link: -len(kinds_of("backend", link))):
        kinds = kinds_of("backend", link)
        if len(kinds) == 1 and chosen.get(kinds[0], "native") != "native":
            raise link.error("a model has one backend of each kind. Use `sweep` to try several.")
        chosen |= {kind: stages.component(kind, link, folder) for kind in kinds}
    return chosen


def _model(
    name: str, keys: dict[str, Node], slots: Slots, protocol: Protocol, folder: Path
) -> tuple[Model, tuple[Node, ...]]:
    backends = {slot: _backends(slots[slot], folder) for slot in BACKEND_PARAMETERS}
    sources = [(kind, link) for kind in registry.STAGE_KINDS for link in slots[kind]]
    select_by, features, last = protocol.select_by, None, sources[-1][1]
    if "select_by" in keys:
        own = Node({"select_by": keys["select_by"]}, last.where)
        select_by = validated(Protocol, own, "select_by").select_by
    if "features" in keys and keys["features"].value is not None:
        features = tuple(item.word("a feature") for item in keys["features"].items())
        if not features:
            raise keys["features"].error("features needs at least one name.")
    specs = tuple(stages.stage(kind, link, backends, folder) for kind, link in sources)
    model = Model(name=name, stages=specs, select_by=select_by, features=features)
    if model.n_candidates > MOST_CANDIDATES:
        raise last.error(
            f"the grid of {name} has {model.n_candidates:,} candidates, and the limit is"
            f" {MOST_CANDIDATES:,}. Use a coarser one with `evaluation.refine: true`."
        )
    for spec, (_, link) in list(zip(specs, sources, strict=True))[: model.widened("all")]:
        if spec.fit_on == "each_side":
            raise link.error("each_side needs a split, but a later stage has `fit_on: all`.")
    with last.blamed():
        classifier = model.estimators(next(model.candidates()))[-1]
    if select_by in LOSSES and model.n_candidates > 1 and not hasattr(classifier, "predict_proba"):
        raise last.error(
            f"{select_by} needs probabilities, and {specs[-1].name} gives none. Give the model"
            f" {name} its own `select_by`, such as auc."
        )
    return model, tuple(link for _, link in sources)


def _require_backend_used(document: Node, models: Sequence[Model]) -> None:
    """An annealer named for gate models, or the reverse, would else be ignored in silence."""
    used = {kind for model in models for kind, _ in model.components()} - {"feature_map"}
    for link in stages.links(document.child("backend"), "backend"):
        if used and used.isdisjoint(kinds_of("backend", link)):
            needed = "runs circuits" if "backend" in used else "needs an annealer"
            name = link.value["name"].text
            raise link.error(f"no stage can use the backend {name!r}: every quantum one {needed}.")


def _links_of(models: dict[str, Slots]) -> list[Node]:
    return [link for slots in models.values() for links in slots.values() for link in links]


def expand_models(
    document: Node, settings: Sequence[Setting], protocol: Protocol, folder: Path
) -> list[tuple[Model, tuple[Node, ...]]]:
    """Each model, and the node of each of its stages. Applies the `settings` within stages."""
    shared = {key: node for key, node in document.value.items() if key in SLOTS}
    listed = document.child("models").mapping("models")
    keys = {name: shared | own.mapping(name, MODEL_KEYS) for name, own in listed.items()}
    slots = {name: _slots(keys[name], listed[name]) for name in listed}
    if not listed:
        only = _slots(shared, document)
        links = only["embedding"] + only["classifier"]
        name = "+".join(link.value["name"].text.upper() for link in links)
        keys, slots = {name: shared}, {name: only}
    before = _links_of(slots)
    for setting in settings:
        model, path = setting.target(document)
        if is_for_stages(path):
            apply_to_stages([slots[model]] if model else list(slots.values()), path, setting)
            before.append(setting.value)
    require_kept(settings, before, _links_of(slots))
    built = [_model(name, keys[name], slots[name], protocol, folder) for name in slots]
    _require_backend_used(document, [model for model, _ in built])
    return built
