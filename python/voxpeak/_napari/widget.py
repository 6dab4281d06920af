"""The dock widget.

One task at a time runs on a worker thread: the search, or the points for an snr. While one runs the
slider is free, and when it ends the next takes up the slider's latest value.
"""

import functools
from collections.abc import Callable
from typing import Any

import napari
from magicgui import widgets
from napari.layers import Image, Labels
from napari.qt.threading import create_worker
from qtpy.QtCore import Qt, QTimer
from qtpy.QtWidgets import QApplication, QLabel, QSizePolicy

from .layers import guess_axes, micrometres_in, shape_of, steps_of
from .plan import PRESETS, Choices, plan_of
from .plot import SweepPlot
from .rings import Rings
from .scripts import command, python_call
from .search import Points, Progress, Search

_FIRST_SIZES = {"spots": 3.5, "nuclei": 20, "blobs": 6, "particles": 10}  # in voxels
_FIRST_RANGE = 5  # of blobs: the largest over the smallest
_MILLISECONDS_BETWEEN_DRAWINGS = 150


def _length(label: str, tooltip: str) -> Any:
    """Text, since a spin box has too many or too few decimals for some unit."""
    return widgets.LineEdit(label=label, tooltip=tooltip)


def _number(field: Any) -> float:
    try:
        number = float(field.value.strip() or 0)
    except ValueError:
        number = -1
    if not 0 <= number < 1e300:
        raise ValueError(f'"{field.value}" is no size: it must be a number such as 2.5.')
    return number


def _row(*members: Any) -> Any:
    row = widgets.Container(widgets=members, layout="horizontal", labels=False)
    row.margins = (0, 0, 0, 0)
    return row


class FindPeaks(widgets.Container):
    def __init__(self, napari_viewer: "napari.viewer.Viewer") -> None:
        self._viewer, self._rings = napari_viewer, Rings(napari_viewer)
        self._search: Search | None = None
        self._shown: tuple[Search, float] | None = None  # the last points, by what gave them
        self._progress: Progress | None = None  # of the task that runs
        self._axes_were_for: object = None
        self._sizes_were_for: object = None

        self.image = self._layer_box("image", (Image,), "The layer to search")
        self.axes = widgets.LineEdit(
            label="axes", tooltip="A letter for each axis: T for time, C for channels, Z, Y and X"
        )
        self.channel = widgets.SpinBox(label="channel", tooltip="Counted from 0")
        self.mask = self._layer_box("mask", (Image, Labels), "Look only where this is not 0")
        self.regions = self._layer_box(
            "labels", (Labels,), "Give each point its label, and drop those on 0"
        )
        self.kind = widgets.ComboBox(label="objects", choices=list(PRESETS))
        self.size = _length("size", "The diameter. For a spot, its width at half its height.")
        self.largest = _length("up to", "The largest blob's diameter. The size is the smallest's.")
        self.depth = _length("depth", "The size along z, if it differs")
        self.depth.native.setPlaceholderText("the same")
        self.dark = widgets.CheckBox(text="dark objects", label="")
        self.find = widgets.PushButton(text="Find")
        self.cancel = widgets.PushButton(text="Cancel", enabled=False)
        self.bar = widgets.ProgressBar(max=100, label="")
        self.bar.native.setTextVisible(False)
        self.snr = widgets.FloatSpinBox(
            label="snr", min=2, max=1e9, step=0.1, tooltip="How far above the noise a peak must be"
        )
        self.snr.native.setDecimals(1)
        self.snr.native.setKeyboardTracking(False)
        self.copy = widgets.PushButton(
            text="Copy", enabled=False, tooltip="What gives these points"
        )
        self.language = widgets.ComboBox(choices=["Python call", "command"])
        form = [self.image, self.axes, self.channel, self.mask, self.regions, self.kind]
        form += [self.size, self.largest, self.depth, self.dark]
        self._form = widgets.Container(widgets=form)
        self._level = widgets.Container(widgets=[self.snr])
        self._form.margins = self._level.margins = (0, 0, 0, 0)
        rows = (self._form, _row(self.find, self.cancel), self.bar, self._level)
        super().__init__(widgets=(*rows, _row(self.copy, self.language)), labels=False)

        self.plot, self.message = SweepPlot(), QLabel()
        self.message.setTextFormat(Qt.TextFormat.PlainText)  # it quotes the names of layers
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.message.setWordWrap(True)
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.native.layout().insertWidget(len(rows) - 1, self.plot)
        self.native.layout().addWidget(self.message)
        self._timer = QTimer(self.native)
        self._timer.setInterval(_MILLISECONDS_BETWEEN_DRAWINGS)

        self._connect()
        self._take_kind()
        self._take_image()

    def _layer_box(self, label: str, kinds: Any, tooltip: str) -> Any:
        def choices(_: object) -> list[tuple[str, Any]]:
            layers = [(it.name, it) for it in self._viewer.layers if isinstance(it, kinds)]
            return layers if label == "image" else [("none", None), *layers]

        return widgets.ComboBox(label=label, choices=choices, tooltip=tooltip)

    def _connect(self) -> None:
        self.image.changed.connect(self._take_image)
        self.axes.changed.connect(self._fit_form)
        self.kind.changed.connect(self._take_kind)
        self.find.clicked.connect(self._find)
        self.cancel.clicked.connect(self._cancel)
        self.copy.clicked.connect(self._copy)
        self.snr.changed.connect(self._follow_snr)
        self.plot.moved.connect(self.snr.native.setValue)
        self._timer.timeout.connect(self._draw_progress)
        self._viewer.layers.events.connect(self._take_event)
        self.native.destroyed.connect(self._close)
        QApplication.instance().aboutToQuit.connect(self._abandon)

    # The form

    def reset_choices(self, *_: object) -> None:
        """napari calls this when its layers change. A box passes through other values meanwhile."""
        for box in (self.image, self.mask, self.regions):
            chosen = box.value
            with box.changed.blocked():
                box.reset_choices()
                if box.choices:
                    box.value = chosen if chosen in box.choices else box.choices[0]
        self._take_image()

    def _take_image(self) -> None:
        image = self.image.value
        if image is not None and image.unique_id != self._axes_were_for:
            self._axes_were_for, self.axes.value = image.unique_id, guess_axes(image)
        self._fit_form()

    def _take_event(self, event: Any) -> None:
        if event.type in ("scale", "units", "affine"):
            self._fit_form()

    def _take_kind(self) -> None:
        self.snr.native.blockSignals(True)  # the points are still those of the last kind
        self.snr.value = PRESETS[self.kind.value].snr
        self.snr.native.blockSignals(False)
        self.plot.show_snr(self.snr.value)
        self._fit_form()

    def _fit_form(self) -> None:
        image, kind = self.image.value, self.kind.value
        axes = [letter for letter in self.axes.value.upper() if letter.isalpha()]
        sides = {} if image is None else dict(zip(axes, shape_of(image), strict=False))
        self.channel.max = sides.get("C", 1) - 1
        self.channel.visible = "C" in sides
        self.largest.visible = kind == "blobs"
        self.depth.visible = sides.get("Z", 1) > 1 and PRESETS[kind].sigmas is not None
        if image is None:
            return
        unit, step = image.units[-1], float(f"{steps_of(image)[-1]:.6g}")
        name = f"{unit:~P}" if micrometres_in(unit) else "pixels" if step == 1 else "scaled"
        self.size.label = f"size ({name})"
        self.largest.label, self.depth.label = f"up to ({name})", f"depth ({name})"
        if self._sizes_were_for != (kind, step):
            self._sizes_were_for, size = (kind, step), _FIRST_SIZES[kind] * step
            self.size.value, self.largest.value = f"{size:.3g}", f"{size * _FIRST_RANGE:.3g}"
            self.depth.value = ""

    def _choices(self) -> Choices:
        return Choices(
            image=self.image.value,
            axes=self.axes.value,
            kind=self.kind.value,
            size=_number(self.size),
            depth=_number(self.depth),
            largest=_number(self.largest),
            channel=self.channel.value,
            dark=self.dark.value,
            mask=self.mask.value,
            labels=self.regions.value,
        )

    # Tasks

    def _say(self, text: str, is_error: bool = False) -> None:
        self.message.setStyleSheet("color: #e8554e" if is_error else "")
        self.message.setText(text)

    def _fail(self, error: Exception) -> None:
        text = str(error) if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"
        self._say(text, is_error=True)

    def _start(self, task: Callable[[Progress], Any], then: Callable[[Any], None]) -> None:
        progress = self._progress = Progress()

        def run() -> Callable[[], None]:
            try:
                return functools.partial(then, task(progress))
            except Exception as error:  # napari's worker would swallow a RuntimeError
                return functools.partial(self._fail, error)

        def end(outcome: Callable[[], None]) -> None:
            if not progress.is_cancelled:
                self._rest()
                outcome()

        self._timer.start()
        create_worker(run, _connect={"returned": end})

    def _draw_progress(self) -> None:
        """A task that ends before the first call does not make the controls flicker."""
        if self._progress is not None:
            self.cancel.enabled = True
            self.bar.max = 100 if self._progress.done > 0 else 0  # with 0 it only shows activity
            self.bar.value = int(100 * self._progress.done)

    def _abandon(self) -> None:
        if self._progress is not None:
            self._progress.is_cancelled = True

    def _close(self, *_: object) -> None:
        self._abandon()
        self._viewer.layers.events.disconnect(self._take_event)

    def _rest(self) -> None:
        self._timer.stop()
        self._progress, self.cancel.enabled = None, False
        self.bar.max, self.bar.value = 100, 0

    def _cancel(self) -> None:
        self._abandon()
        self._rest()
        if self._shown is not None and self._shown[0] is self._search:
            self.snr.value = self._shown[1]
        self._say("Cancelled.")

    def _find(self) -> None:
        try:
            plan = plan_of(self._choices())
        except ValueError as error:
            self._fail(error)
            return
        self._abandon()
        self._say("Searching…")
        self._start(functools.partial(Search, plan), self._take_search)

    def _take_search(self, search: Search) -> None:
        self._search = search
        self.plot.show_sweep(search.levels, search.counts)
        self.snr.min = search.levels[0]
        self._follow_snr()

    def _follow_snr(self) -> None:
        search, snr = self._search, round(self.snr.value, 1)
        self.plot.show_snr(snr)
        if search is not None and self._progress is None and self._shown != (search, snr):
            self._start(functools.partial(search.points, snr), self._take_points)

    def _take_points(self, points: Points) -> None:
        assert self._search is not None
        self._rings.show(self._search.plan, points)
        self._shown, self.copy.enabled = (self._search, points.snr), True
        count, kind = len(points.data), self._search.plan.choices.kind
        self._say(f"{kind.capitalize()} at snr {points.snr:g}: {count:,}")
        self._follow_snr()

    def _copy(self) -> None:
        assert self._shown is not None
        plan, snr = self._shown[0].plan, self._shown[1]
        try:
            is_python = self.language.value == "Python call"
            text, unsaved = (python_call(plan, snr), {}) if is_python else command(plan, snr)
        except (OSError, ValueError) as error:
            self._fail(error)
            return
        QApplication.clipboard().setText(text)
        steps = [f" First save {name} as {path}." for path, name in unsaved.items()]
        self._say(f"Copied the {self.language.value}.{''.join(steps)}")
