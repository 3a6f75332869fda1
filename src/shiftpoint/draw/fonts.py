"""Installed fonts for the characters that the usual one lacks, such as Chinese and Japanese."""

from contextlib import suppress
from functools import lru_cache

from matplotlib import font_manager, rcParams
from matplotlib.axes import Axes
from matplotlib.text import Text
from matplotlib.ticker import FixedFormatter, FuncFormatter

NAMES_KEPT = 1024
"""Sets of characters whose fonts are remembered. Finding them opens every installed font."""


def fit_fonts(ax: Axes) -> None:
    """Let the text that `ax` has so far fall back on fonts that can draw it."""
    legend = ax.get_legend()
    texts = [each for each in ax.get_children() if isinstance(each, Text)]
    for text in [*texts, ax.xaxis.label, ax.yaxis.label, *(legend.get_texts() if legend else ())]:
        if families := _families(text.get_text()):
            text.set_fontfamily(families)
    for axis in (ax.xaxis, ax.yaxis):
        if isinstance(axis.get_major_formatter(), FixedFormatter | FuncFormatter):
            labels = axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))
            if families := _families("".join(labels)):
                axis.set_tick_params(labelfontfamily=families)


def _families(text: str) -> list[str]:
    """The usual families and then those that the text needs, or none if it needs no others."""
    if text.isascii():
        return []
    usual = font_manager.findfont(font_manager.FontProperties())
    lacking = frozenset(char for char in text if char.isprintable() and not _has(usual, char))
    return [*rcParams["font.family"], *others] if (others := _covering(lacking)) else []


@lru_cache(NAMES_KEPT)
def _covering(chars: frozenset[str]) -> tuple[str, ...]:
    """Few families that between them have the characters, so that a name keeps one look."""
    found: dict[str, frozenset[str]] = {}
    for font in font_manager.fontManager.ttflist if chars else ():
        # Matplotlib's Last Resort has a box for every character.
        if font.style == "normal" and font.name not in found and "Last Resort" not in font.name:
            with suppress(OSError, RuntimeError):  # removed or damaged since it was listed
                if any(_has(font.fname, char) for char in chars):
                    face = font_manager.findfont(font_manager.FontProperties(family=[font.name]))
                    found[font.name] = frozenset(char for char in chars if _has(face, char))
    families = []
    for name in sorted(found, key=lambda name: (-len(found[name]), name)):
        if chars & found[name]:
            families.append(name)
            chars -= found[name]
    return tuple(families)


def _has(path: str, char: str) -> bool:
    return bool(font_manager.get_font(path).get_char_index(ord(char)))
