"""Fonts for labels in any script, from those that the machine has."""

import logging
from contextlib import suppress
from functools import cache

from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, findSystemFonts, fontManager, get_font_names
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text


def usual_families() -> list[str]:
    """The first to have a letter draws it. A browser reads the same list from the SVG file."""
    alike = [name for name in ("Arial", "Liberation Sans") if name in get_font_names()]
    return [*alike, "sans-serif"]


@cache
def _installed() -> list[str]:
    """Plain fonts first. matplotlib's own list would lack any that were installed after it."""
    return sorted(findSystemFonts(), key=lambda p: ("Regular" not in p, "Sans" not in p, p))


@cache
def _letters_in(path: str) -> frozenset[int]:
    with suppress(OSError, RuntimeError):
        if (font := FT2Font(path)).scalable:
            return frozenset(font.get_charmap())
    return frozenset()


@cache
def _family_with(letter: str) -> str | None:
    if ord(letter) in _letters_in(findfont("DejaVu Sans")):
        return "sans-serif"
    for path in _installed():
        if ord(letter) in _letters_in(path):
            if (family := FT2Font(path).family_name) not in get_font_names():
                fontManager.addfont(path)
            # Or it would say, for each title, that this font has no bold.
            logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
            return family
    return None


def give_fonts(figure: Figure) -> set[str]:
    """Add a font to each text for the letters that need one. Returns those that no font has."""
    lacking = set()
    for text in figure.findobj(Text):
        found = {c: _family_with(c) for c in text.get_text() if not c.isascii() and c.isprintable()}
        text.set_fontfamily(
            [*dict.fromkeys([*text.get_fontfamily(), *filter(None, found.values())])]
        )
        lacking |= {letter for letter, family in found.items() if not family}
    return lacking
