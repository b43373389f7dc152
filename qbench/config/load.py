"""Read a config, apply `--set`, and expand its sweep."""

import re
from collections.abc import Sequence
from itertools import product
from math import prod
from pathlib import Path

from qbench import registry
from qbench.config.experiment import Experiment, Point
from qbench.config.models import expand_models
from qbench.config.nodes import Node, parse
from qbench.config.published import published_figures, require_known_keys
from qbench.config.sections import validated
from qbench.config.settings import SLOTS, Setting, apply_to_document, is_for_stages, require_kept
from qbench.config.sweep import axes_of, require_bounded, shown, written_sweep
from qbench.data.spec import DatasetSpec
from qbench.errors import UserError, unknown
from qbench.evaluation.protocol import Protocol
from qbench.parameters import parameters_of
from qbench.text import read_text

TOP_KEYS = ("description", "seed", "dataset", *SLOTS, "evaluation", "models", "sweep", "published")
LARGEST_BYTES = 2_000_000


def _kind_with(parameter: str) -> str | None:
    """The last kind of stage, in a pipeline's order, of which a built-in takes this parameter."""
    for kind in reversed(registry.STAGE_KINDS):
        if any(parameter in parameters_of(registry.load(kind, n)) for n in registry.BUILT_IN[kind]):
            return kind
    return None


def _top_keys(document: Node) -> dict[str, Node]:
    """A key that has lost its indentation is told where it belongs."""
    homes = dict.fromkeys(["grid", "fit_on"], "a stage, such as `classifier`")
    homes |= dict.fromkeys(Protocol.model_fields, "`evaluation`")
    homes |= dict.fromkeys(DatasetSpec.model_fields.keys() - {"name"}, "`dataset`")
    for key, node in document.value.items():
        if key in homes:
            raise node.error(f"the key {key!r} belongs under {homes[key]}.")
        if key not in TOP_KEYS and (kind := _kind_with(key)):
            raise node.error(f"the key {key!r} belongs under a stage, as in {kind}.{key}.")
    return document.mapping("a config", TOP_KEYS)


def _seed(node: Node) -> int:
    if (
        not re.fullmatch(r"[0-9]{1,10}", digits := node.text.replace("_", ""))
        or int(digits) >= 2**32
    ):
        raise node.error(f"seed should be a whole number from 0 to 2³² − 1, not {node.plain()!r}.")
    return int(digits)


def _dataset(document: Node) -> DatasetSpec:
    node = document.value.get("dataset")
    if node is None or node.value is None:
        raise (node or document).error(
            "a config needs a `dataset`: a name from `qbench list datasets`, or `path` and `label`."
        )
    return validated(DatasetSpec, node.named(), "dataset", as_text=True)


def _require_inherited(document: Node, setting: Setting) -> None:
    slot, models = setting.key.partition(".")[0], document.child("models")
    own = [model.mapping(name) for name, model in models.mapping("models").items()]
    if slot in SLOTS and own and all(slot in keys for keys in own):
        raise setting.value.error(
            f"{setting.key} changes nothing, as every model has its own {slot}."
            f" Use models.NAME.{setting.key}."
        )


def _with_settings(document: Node, settings: list[Setting]) -> Node:
    """But for those within stages, which wait until the models are expanded."""
    applied = []
    for setting in settings:
        if not is_for_stages(setting.target(document)[1]):
            document = apply_to_document(document, setting)
            applied.append(setting)
    for setting in applied:
        _require_inherited(document, setting)
    kept = (node for key, node in document.value.items() if key != "sweep")
    require_kept(applied, (setting.value for setting in applied), kept)
    return document


def _point(
    document: Node, overrides: list[Setting], swept: list[Setting], folder: Path, points: int
) -> Point:
    # A whole section comes before the keys within it, which it would else wipe out.
    settings = sorted(overrides + swept, key=lambda setting: setting.depth)
    document = _with_settings(document, settings)
    require_bounded(document, settings, points)
    keys = _top_keys(document)
    dataset = _dataset(document)
    protocol = validated(Protocol, document.child("evaluation"), "evaluation")
    built = expand_models(document, settings, protocol, folder)
    names = [model.name for model, _ in built]
    for baseline in protocol.baselines or ():
        if baseline not in names:
            raise document.find(["evaluation", "baselines"]).error(
                unknown("model", baseline, names)
            )
    return Point(
        swept={setting.key: shown(setting.value) for setting in swept},
        seed=_seed(keys["seed"]) if "seed" in keys else 0,
        dataset=dataset,
        protocol=protocol,
        models=tuple(model for model, _ in built),
        published=published_figures(document.child("published"), names, swept),
        source=document,
        stage_sources={model.name: sources for model, sources in built},
    )


def load_experiment(path: Path, overrides: Sequence[str] = ()) -> Experiment:
    """`overrides` are `key=value`, as `--set` takes them."""
    document = parse(read_text(path, LARGEST_BYTES), str(path))
    if not isinstance(document.value, dict):
        raise UserError(f"{path} is no config: it should hold `dataset: …` and `classifier: …`.")
    _top_keys(document)
    written = document
    settings = [Setting.from_option(text) for text in overrides]
    settings = list({setting.key: setting for setting in settings}.values())  # the last holds
    for setting in settings:
        if setting.key in ("sweep", "description"):
            document = apply_to_document(document, setting)
    axes = axes_of(document, settings)
    require_known_keys(written.child("published"), [*axes, *written_sweep(written)])
    fixed = [setting for setting in settings if setting.key.partition(".")[0] != "sweep"]
    count = prod(map(len, axes.values()))
    points = tuple(
        _point(document, fixed, list(map(Setting, axes, values)), path.parent, count)
        for values in product(*axes.values())
    )
    return Experiment(
        path=path,
        overrides=tuple(overrides),
        description=document.child("description").word("description"),
        points=points,
        document=document.plain(as_text=True),
    )
