"""Line charts, which charts.html renders as SVG. Lines differ in marker or dash pattern, never in colour alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

COLOURS = [
    *("#2f6fb0", "#d9731a", "#2e8b62", "#c2413f", "#7d5bb5", "#8f6440"),
    *("#cc5c9e", "#1699a8", "#8d921c", "#3b3f8f", "#c79a0a", "#5d7785"),
]
GREY = "#6b6f76"
MARKERS = "●■◆▲▼✖★✚◗"
#: The SVG coordinates of the lower and upper limit of each axis.
X_RANGE, Y_RANGE = (62, 398), (224, 14)
MIN_LOG_VALUE = 1e-3
MAX_LINEAR_TICK_COUNT = 7
ROUND_NUMBERS = np.outer(10.0 ** np.arange(-6, 8), [1, 2, 5]).ravel()

type Interval = tuple[float, float]


@dataclass
class Line:
    """A data series. `dashes` is an SVG dash array, and `error` is half the length of the error bars."""

    name: str
    x: Sequence[float]
    y: Sequence[float]
    colour: str = COLOURS[0]
    marker: str = ""
    dashes: str = "none"
    error: Sequence[float] | float = 0


@dataclass
class Axis:
    """An axis whose limits cover the data and the values in `include`. The default `ticks` are round numbers."""

    title: str
    log: bool = False
    include: Sequence[float] = ()
    ticks: Sequence[float] = ()

    def compute_limits(self, series: list[Sequence[float]]) -> Interval:
        values = np.concatenate([self.include, *series])
        return values.min(), values.max()

    def scale_values(self, values: ArrayLike, limits: Interval, svg_range: Interval) -> list[float]:
        """Map data values within `limits` to SVG coordinates within `svg_range`."""
        low, high = self._transform_values(limits)
        return np.interp(self._transform_values(values), (low - 1e-9, high + 1e-9), svg_range).round(1).tolist()

    def compute_ticks(self, limits: Interval, svg_range: Interval) -> list[tuple[float, str]]:
        """Return the SVG coordinate and the label of each tick."""
        low, high = limits
        if self.ticks:
            ticks = np.asarray(self.ticks)
        elif self.log:
            ticks = ROUND_NUMBERS
        else:
            step = ROUND_NUMBERS[np.searchsorted(ROUND_NUMBERS, (high - low) / (MAX_LINEAR_TICK_COUNT - 1))]
            ticks = step * (np.ceil(low / step) + np.arange(MAX_LINEAR_TICK_COUNT))
        if self.log:
            low = max(low, MIN_LOG_VALUE)
        ticks = ticks[(low <= ticks) & (ticks <= high)]
        labels = [f"{tick:zg}" for tick in ticks.round(6).tolist()]
        return list(zip(self.scale_values(ticks, limits, svg_range), labels, strict=True))

    def _transform_values(self, values: ArrayLike) -> np.ndarray:
        return np.log(np.maximum(values, MIN_LOG_VALUE)) if self.log else np.asarray(values)


@dataclass
class Chart:
    """A line chart. Its methods return SVG coordinates."""

    title: str
    caption: str
    lines: list[Line]
    x_axis: Axis
    y_axis: Axis

    def __post_init__(self) -> None:
        self._x_limits = self.x_axis.compute_limits([line.x for line in self.lines])
        self._y_limits = self.y_axis.compute_limits([line.y for line in self.lines])

    def compute_x_ticks(self) -> list[tuple[float, str]]:
        return self.x_axis.compute_ticks(self._x_limits, X_RANGE)

    def compute_y_ticks(self) -> list[tuple[float, str]]:
        return self.y_axis.compute_ticks(self._y_limits, Y_RANGE)

    def compute_points(self, line: Line) -> list[tuple[float, float, float, float]]:
        """Return each point's x and y, and the top and bottom of its error bar."""
        x = self.x_axis.scale_values(line.x, self._x_limits, X_RANGE)
        y, top, bottom = (
            self.y_axis.scale_values(values, self._y_limits, Y_RANGE)
            for values in (line.y, np.add(line.y, line.error), np.subtract(line.y, line.error))
        )
        return list(zip(x, y, top, bottom, strict=True))
