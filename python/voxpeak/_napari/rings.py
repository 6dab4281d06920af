"""The Points layers that show the results."""

from typing import Any

import numpy as np

from .plan import Plan
from .search import Points

COLOUR = "#ffa500"

_OF_THE_IMAGE = ("scale", "translate", "rotate", "shear", "units", "axis_labels")


class Rings:
    """Keeps one layer for each image, channel and kind. One that was edited is left to its user."""

    def __init__(self, viewer: Any) -> None:
        self._viewer = viewer
        self._shown: dict[object, tuple[object, Points]] = {}  # a layer's id and points, by key

    def _layer_for(self, key: object) -> Any:
        if key in self._shown:
            unique_id, points = self._shown[key]
            for layer in self._viewer.layers:
                if layer.unique_id == unique_id and _is_unedited(layer, points):
                    return layer
        return None

    def show(self, plan: Plan, points: Points) -> None:
        choices, image = plan.choices, plan.choices.image
        channel = f" {choices.channel}" if "C" in plan.axes else ""
        key = (image.unique_id, image.ndim, channel, choices.kind)
        layer = self._layer_for(key)
        if layer is None:
            layer = self._viewer.add_points(
                name=f"{image.name}{channel} {choices.kind}",
                ndim=image.ndim,
                face_color="transparent",
                border_color=COLOUR,
                **{name: getattr(image, name) for name in _OF_THE_IMAGE},
            )
        for name in _OF_THE_IMAGE:
            if not np.array_equal(getattr(layer, name), getattr(image, name)):
                setattr(layer, name, getattr(image, name))
        layer.affine = image.affine.affine_matrix
        layer.selected_data = set()
        layer.data = points.data.copy()  # napari moves points in place
        layer.features = {name: column.copy() for name, column in points.features.items()}
        # napari multiplies a size by the last axis's scale, and by nothing else.
        layer.size = points.diameters / abs(image.scale[-1])
        # A share of the size, but about half a voxel more, or a spot's ring would be too faint.
        layer.border_width = np.minimum(0.04 + 0.5 * plan.x_step / points.diameters, 0.25)
        self._shown[key] = (layer.unique_id, points)


def _is_unedited(layer: Any, points: Points) -> bool:
    return (
        np.array_equal(layer.data, points.data)
        and list(layer.features) == list(points.features)
        and all(
            np.array_equal(layer.features[name], column, equal_nan=True)
            for name, column in points.features.items()
        )
    )
