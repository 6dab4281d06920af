"""Takes the manual's picture of the napari plugin, at work on the simulated cells.

It needs a Python with napari and voxpeak installed, and a display of at least 1280 by 760:

    PYTHONPATH=docs xvfb-run -s '-screen 0 1400x1000x24' python docs/site/screenshot.py
"""

from pathlib import Path

import napari
import numpy as np
import samples
from PIL import Image
from qtpy.QtTest import QTest

(_, spots), cells = samples.field_of_cells(np.random.default_rng(1))
viewer = napari.Viewer()
viewer.window.resize(1280, 760)
viewer.add_image(spots, name="smFISH", scale=(0.11, 0.11), units="um", contrast_limits=(100, 850))
outlines = viewer.add_labels(cells, name="cells", scale=(0.11, 0.11), units="um")
outlines.contour = 1

_, plugin = viewer.window.add_plugin_dock_widget("voxpeak", "Find peaks")
plugin.regions.value, plugin.size.value = outlines, "0.35"
plugin.find.native.click()
for _ in range(600):
    QTest.qWait(100)
    if plugin.copy.enabled:
        break
else:
    raise SystemExit(f"The search did not end: {plugin.message.text()}")

viewer.reset_view()
viewer.camera.zoom *= 1.5
viewer.camera.center = (0, 13.4, 13.4)
QTest.qWait(500)
picture = Image.fromarray(viewer.screenshot(canvas_only=False, flash=False)).convert("RGB")
picture = picture.quantize(128, Image.Quantize.MAXCOVERAGE, kmeans=4)
picture.save(Path(__file__).parents[1] / "napari.png", optimize=True)
