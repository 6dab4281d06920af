"""The plot of the sweep, with the slider for snr along its axis. Both axes are logarithmic."""

import math
from typing import Any

import numpy as np
from qtpy.QtCore import QPointF, QRectF, Qt, Signal
from qtpy.QtGui import QColor, QPainter, QPen, QPolygonF
from qtpy.QtWidgets import QSlider, QVBoxLayout, QWidget

from .rings import COLOUR

_STEPS = 200
_LEFT, _RIGHT, _TOP, _BOTTOM = 46, 12, 10, 44  # margins, in pixels
_HALF_HANDLE = 8


class SweepPlot(QWidget):
    moved = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self._levels, self._counts = np.array([2.0, 10]), np.zeros(0)
        self._snr = 5.0
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, _STEPS)
        self.slider.setAccessibleName("snr")
        self.slider.valueChanged.connect(self._slide)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(_LEFT - _HALF_HANDLE, 0, _RIGHT - _HALF_HANDLE, 0)
        layout.addStretch()
        layout.addWidget(self.slider)
        self.setMinimumHeight(170)
        self.setToolTip("How many peaks each snr leaves. Look for where the steep fall ends.")

    def show_sweep(self, levels: Any, counts: Any) -> None:
        self._levels, self._counts = levels, counts
        self._place_handle()

    def show_snr(self, snr: float) -> None:
        self._snr = snr
        self._place_handle()

    def _share(self, snr: float) -> float:
        lowest, highest = self._levels[[0, -1]]
        return min(math.log(max(snr / lowest, 1)) / math.log(highest / lowest), 1)

    def _snr_at(self, step: int) -> float:
        lowest, highest = self._levels[[0, -1]]
        return round(float(lowest * (highest / lowest) ** (step / _STEPS)), 1)

    def _slide(self, step: int) -> None:
        self.moved.emit(self._snr_at(step))

    def _place_handle(self) -> None:
        # Several steps round to one snr, and the arrow keys must get past them.
        if self._snr_at(self.slider.value()) != self._snr:
            self.slider.blockSignals(True)
            self.slider.setValue(round(self._share(self._snr) * _STEPS))
            self.slider.blockSignals(False)
        self.update()

    def mousePressEvent(self, event: Any) -> None:
        share = (event.pos().x() - _LEFT) / (self.width() - _LEFT - _RIGHT)
        self.slider.setValue(round(share * _STEPS))

    mouseMoveEvent = mousePressEvent

    def paintEvent(self, _: object) -> None:
        box = QRectF(self.rect().adjusted(_LEFT, _TOP, -_RIGHT, -_BOTTOM))
        decades = len(str(int(self._counts.max(initial=9))))

        def x_of(snr: float) -> float:
            return float(box.left() + box.width() * self._share(snr))

        def y_of(count: float) -> float:
            """0 lies half a decade under 1."""
            height = math.log10(count) + 0.5 if count else 0
            return float(box.bottom() - box.height() * height / (decades + 0.5))

        ink = self.palette().color(self.foregroundRole())
        faint = QColor(ink.red(), ink.green(), ink.blue(), 50)
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for power in range(0, decades + 1, 1 + decades // 6):
            y, text = y_of(10**power), f"{10 ** (power % 3)}{' kMGT'[power // 3]}".strip()
            painter.setPen(faint)
            painter.drawLine(QPointF(box.left(), y), QPointF(box.right(), y))
            painter.setPen(ink)
            painter.drawText(QRectF(0, y - 9, _LEFT - 6, 18), Qt.AlignmentFlag.AlignRight, text)
        last = -math.inf
        for level in (digit * 10**power for power in range(12) for digit in (1, 2, 3, 5)):
            if self._levels[0] <= level <= self._levels[-1] and x_of(level) > last + 34:
                last = x_of(level)
                place = QRectF(last - 30, box.bottom() + 2, 60, 18)
                painter.drawText(place, Qt.AlignmentFlag.AlignCenter, f"{level:g}")
        painter.drawText(box, Qt.AlignmentFlag.AlignRight, "peaks by snr")
        painter.drawLine(box.bottomLeft(), box.bottomRight())
        painter.setPen(QPen(ink, 2))
        curve = zip(self._levels, self._counts, strict=False)  # at first there are no counts
        painter.drawPolyline(QPolygonF([QPointF(x_of(snr), y_of(count)) for snr, count in curve]))
        painter.setPen(QPen(QColor(COLOUR), 2))
        painter.drawLine(
            QPointF(x_of(self._snr), box.top()), QPointF(x_of(self._snr), box.bottom())
        )
        painter.end()
