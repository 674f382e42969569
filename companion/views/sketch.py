"""Boxes, arrows and words, placed in pixels from the top left of a figure."""

from itertools import pairwise
from typing import TYPE_CHECKING, Any

from companion.views.markup import GREY
from companion.views.picture import INK, SHARPNESS, SOFT_INK, WHITE, WIDTH, tint

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Point = tuple[float, float]
_TITLE, _SMALL, _LEADING = 14, 12, 16


class Sketch:
    def __init__(self, figure: "Figure") -> None:
        from matplotlib.transforms import Affine2D

        self.figure = figure
        self.page = Affine2D().scale(SHARPNESS, -SHARPNESS).translate(0, figure.bbox.height)

    def words(self, x: float, y: float, words: str, size: int = _SMALL, **given: Any) -> None:
        """Lines of text, centred on `y`."""
        look: dict[str, Any] = {"size": size, "color": SOFT_INK, "ha": "center", **given}
        lines = words.splitlines()
        for at, line in enumerate(lines):
            baseline = y + (at - (len(lines) - 1) / 2) * _LEADING + size * 0.36
            self.figure.text(x, baseline, line, transform=self.page, zorder=3, **look)

    def heading(self, x: float, y: float, words: str, size: int = _TITLE, **look: Any) -> None:
        self.words(x, y, words, size, color=INK, weight="bold", **look)

    def caption(self, words: str) -> None:
        """The one thing to remember, along the bottom."""
        self.words(WIDTH / 2, self.figure.bbox.height / SHARPNESS - 22, words, size=13, color=INK)

    def box(
        self,
        x: float,
        y: float,
        size: Point,
        title: str = "",
        detail: str = "",
        colour: str = GREY,
        hollow: bool = False,
    ) -> None:
        """A box centred on (x, y). A hollow one is white, with a dashed edge."""
        from matplotlib.patches import FancyBboxPatch

        corner = (x - size[0] / 2, y - size[1] / 2)
        look: dict[str, Any] = {"facecolor": WHITE, "linestyle": (0, (3, 2))} if hollow else {"facecolor": tint(colour)}
        shape = FancyBboxPatch(corner, *size, boxstyle="round,pad=0,rounding_size=8", ec=colour, lw=1.5, **look)
        self._add(shape)
        self.heading(x, y - (len(detail.splitlines()) * _LEADING + 3) / 2 if detail else y, title)
        self.words(x, y + 10 if title else y, detail, color=SOFT_INK if title else INK)

    def line(self, *points: Point, colour: str = SOFT_INK, dashed: bool = False, width: float = 1.5) -> None:
        from matplotlib.patches import Polygon

        dashes = (0, (3, 3)) if dashed else "-"
        self._add(Polygon(points, closed=False, fill=False, ec=colour, lw=width, ls=dashes, joinstyle="round"))

    def arrow(self, *points: Point, colour: str = SOFT_INK, dashed: bool = False) -> None:
        """A line through the points, with a head at the last."""
        from matplotlib.patches import Polygon

        before, tip = complex(*points[-2]), complex(*points[-1])
        along = (tip - before) / abs(tip - before)
        neck = tip - 9 * along
        self.line(*points[:-1], (neck.real, neck.imag), colour=colour, dashed=dashed)
        head = (tip, neck + 4.5j * along, neck - 4.5j * along)
        self._add(Polygon([(point.real, point.imag) for point in head], color=colour, lw=0))

    def chain(self, y: float, size: Point, *boxes: tuple[float, str, str, str]) -> None:
        """A row of (x, title, detail, colour) boxes, with an arrow from each to the next."""
        for x, title, detail, colour in boxes:
            self.box(x, y, size, title, detail, colour)
        for (left, *_), (right, *_) in pairwise(boxes):
            self.arrow((left + size[0] / 2, y), (right - size[0] / 2, y))

    def _add(self, shape: Any) -> None:
        shape.set_transform(self.page)
        self.figure.add_artist(shape)
