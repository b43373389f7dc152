"""`qbench predict`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from qbench.cli.console import confirm_remote, exit_on_mistake, output, say
from qbench.cli.options import Annotations, Decimal, Id, Join, Sheet, Yes
from qbench.errors import UserError
from qbench.escape import as_csv, for_terminal

_HEADER = b"sample,predicted,"


def _holds_predictions(out: Path) -> bool:
    with out.open("rb") as file:
        return _HEADER.startswith(file.read(len(_HEADER)))


def command(
    file: Annotated[Path, Argument(metavar="MODEL", hidden=True)],
    data: Annotated[list[Path], Argument(metavar="DATA", hidden=True)],
    out: Annotated[
        Path | None, Option(metavar="CSV", help="Where to write; standard output by default.")
    ] = None,
    annotations: Annotations = None,
    id_: Id = None,
    join: Join = None,
    table: Sheet = None,
    decimal: Decimal = None,
    yes: Yes = False,
) -> None:
    """Classify new samples with a saved model. Features are matched by name.

    MODEL is a file from `qbench fit`. DATA is a file of samples, several to stack, or a folder of
    images.
    """
    from qbench.atomic import write_atomically
    from qbench.data.unlabelled import load_unlabelled
    from qbench.models.final import load_model
    from qbench.resources import approve_remote
    from qbench.runner.remote import approved

    with exit_on_mistake():
        if out and out.exists() and not (out.is_file() and _holds_predictions(out)):
            raise UserError(f"{out} exists and does not hold predictions. Choose another --out.")
        model = load_model(file)
        samples, X = load_unlabelled(
            data, model.recipe, annotations or [], id=id_, join=join, table=table, decimal=decimal
        )
        remote = approved([model.remote_costs(len(X))], lambda cost: confirm_remote(cost, yes=yes))
        with approve_remote(file.with_name(f"{file.name}.jobs")) if remote else nullcontext():
            predictions = model.predict_features(X, samples)
        if out:
            out.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(out, as_csv(predictions))
        else:
            output().out(for_terminal(as_csv(predictions)), end="")
    for warning in model.warnings(X, samples):
        say(f"warning: {warning}", "yellow")
    counts = ", ".join(
        f"{n:,} of class {label}" for label, n in predictions.predicted.value_counts().items()
    )
    say(f"{model.about['model']} predicts {counts}." + f" See {out}" * bool(out))
