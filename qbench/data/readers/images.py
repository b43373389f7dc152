"""A folder of images, by Pillow."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from qbench.arrays import Floats
from qbench.data.files import Options
from qbench.data.pictures import PICTURE_SIZE
from qbench.data.table import Table, require_room
from qbench.errors import UserError, listing
from qbench.resources import allowance

LABEL = "class"
MOST_PIXELS = 80_000_000
_ENDINGS = {".bmp", ".gif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}


def _files(folder: Path) -> list[Path]:
    """Through links too, as datasets are often put together from them, but each folder once."""
    seen, files = set(), []
    for parent, folders, names in os.walk(folder, followlinks=True):
        seen.add(Path(parent).resolve())
        visible = (name for name in sorted(folders) if not name.startswith((".", "__")))
        folders[:] = [name for name in visible if Path(parent, name).resolve() not in seen]
        files += [Path(parent, name) for name in sorted(names) if not name.startswith(".")]
    return files


def _pixels(file: Path, side: int) -> tuple[Floats, str]:
    """Grey levels from 0 to 1, and the size that the image had."""
    too_large = UserError(f"{file} has more pixels than the limit of {MOST_PIXELS:,}.")
    try:
        with Image.open(file) as opened:
            if opened.width * opened.height > MOST_PIXELS:
                raise too_large
            if opened.format == "TIFF" and getattr(opened, "n_frames", 1) > 1:
                raise UserError(f"{file} is a stack of images. Save the slice to use on its own.")
            image = ImageOps.exif_transpose(opened)
            # Converting 16 bits to 8 would cut off all but the darkest levels.
            white = {"I": 65535, "F": 1}.get(image.mode[0], 255)
            grey = image.convert("L") if white == 255 else image
            small = grey.convert("F").resize((side, side), Image.Resampling.BILINEAR)
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError) as error:
        raise UserError(f"cannot read the image {file}: {error}") from None
    return np.asarray(small, float).ravel() / white, f"{image.width}x{image.height}"


def read(path: Path, options: Options) -> Table:
    """Images in a subfolder for each class, as grey pixels of `image_size` squared."""
    every, side = _files(path), options.image_size
    if not (files := [file for file in every if file.suffix.lower() in _ENDINGS]):
        raise UserError(f"{path} is a folder, and holds no image: {listing(sorted(_ENDINGS))}.")
    require_room(path, len(files) * side**2)
    cells, sizes = np.empty((len(files), side**2)), []
    with ThreadPoolExecutor(allowance().threads) as pool:
        for row, (pixels, size) in enumerate(pool.map(lambda file: _pixels(file, side), files)):
            cells[row] = pixels
            sizes.append(size)
    inner = [file.relative_to(path) for file in files]
    notes = {
        LABEL: [file.parent.name for file in inner],
        "folder": [file.parent.parent.name for file in inner],
        "file name": [file.name for file in inner],
        PICTURE_SIZE: sizes,
    }
    others = [file.name for file in every if file.suffix.lower() not in _ENDINGS]
    return Table(
        columns=[f"pixel {row} {column}" for row in range(side) for column in range(side)],
        cells=cells,
        ids=[(path.resolve().name / file).as_posix() for file in inner],
        notes=Table.of_columns(notes, len(files)),
        oriented=True,
        label=LABEL,
        image_size=side,
        remarks=(f"Files that are not images were skipped: {listing(others)}.",) * bool(others),
    )
