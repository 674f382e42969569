"""A matplotlib figure as a small PNG with alt text. It has its own white ground, so it reads on any theme."""

import base64
import io
import logging
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from companion.text import clean, printable
from companion.views.markup import AMBER, BLUE, GREEN, GREY, RED, inline

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from PIL.Image import Image

WIDTH = 700
SHARPNESS = 2
"""Pixels in the file for each pixel on the page."""
INK, SOFT_INK, WHITE = "#1f2937", "#556070", "#ffffff"
TINTED = 0.14
_STYLE: dict[str, Any] = {
    "font.size": 12,
    "text.parse_math": False,
    "text.color": INK,
    "axes.labelcolor": SOFT_INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 13,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titlepad": 10,
    "axes.axisbelow": True,
    "grid.color": "#efeff1",
    "xtick.color": SOFT_INK,
    "ytick.color": SOFT_INK,
    "legend.frameon": False,
    "figure.constrained_layout.h_pad": 0.16,
    "figure.constrained_layout.w_pad": 0.16,
}


@dataclass(repr=False)
class Picture:
    png: bytes
    alt: str

    def _ipython_display_(self) -> None:
        from IPython.display import publish_display_data

        image = {"image/png": base64.b64encode(self.png).decode("ascii"), "text/plain": repr(self)}
        publish_display_data(image, {"image/png": {"width": WIDTH, "alt": repr(self)}})
        # JupyterLab ignores an image's alt text, so a screen reader gets it from a line that takes no room.
        unseen = "width:1px;height:1px;overflow:hidden;white-space:nowrap"
        publish_display_data({"text/html": f'<div style="{unseen}">{inline(self.alt)}</div>'})

    def __repr__(self) -> str:
        return printable(clean(self.alt))


def picture(draw: Callable[["Figure"], None], height: int, alt: str) -> Picture:
    """Let `draw` fill a figure in which one point is one pixel of the page."""
    # On first use matplotlib may announce its font cache, which would change a lesson's output.
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    from matplotlib import style
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from PIL import Image

    with style.context(["default", _STYLE]), warnings.catch_warnings(action="ignore", category=UserWarning):
        figure = Figure(figsize=(WIDTH / 72, height / 72), dpi=72 * SHARPNESS)
        canvas: Any = FigureCanvasAgg(figure)
        draw(figure)
        pixels, size = canvas.print_to_buffer()
    image = Image.frombytes("RGBA", size, pixels).convert("RGB")
    file = io.BytesIO()
    image.quantize(palette=_palette(), dither=Image.Dither.NONE).save(file, "png")
    return Picture(file.getvalue(), alt)


def tint(colour: str, strength: float = TINTED) -> str:
    """`colour` mixed with white."""
    return "#" + bytes(round(255 - (255 - part) * strength) for part in bytes.fromhex(colour[1:])).hex()


@cache
def _palette() -> "Image":
    """The few colours in use, and the shades at their edges. A full-colour file is four times the size."""
    from PIL import Image

    shades = [
        tint(colour, strength) for colour in (BLUE, GREEN, AMBER, RED, GREY) for strength in (1, 0.7, 0.4, TINTED)
    ]
    greys = [WHITE, SOFT_INK, INK, *(tint(INK, strength) for strength in (0.2, 0.4, 0.65, 0.88))]
    palette = Image.new("P", (1, 1))
    palette.putpalette(bytes.fromhex("".join(colour[1:] for colour in greys + shades)))
    return palette
