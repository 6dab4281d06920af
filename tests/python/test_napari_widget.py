"""The widget, in a real napari. `release/check napari` installs one, and runs these under Xvfb."""

import os
import threading

import numpy as np
import pytest
import samples
from support import assert_same

import voxpeak

napari = pytest.importorskip("napari")
pytest.importorskip("pytestqt")
if not os.environ.get("DISPLAY"):
    pytest.skip("there is no display", allow_module_level=True)

from qtpy.QtCore import QPoint, Qt  # noqa: E402
from qtpy.QtWidgets import QApplication  # noqa: E402

from voxpeak._napari.rings import COLOUR  # noqa: E402

PATIENCE = 60_000  # milliseconds
(_, SPOTS), CELLS = samples.field_of_cells(np.random.default_rng(1))


@pytest.fixture(scope="module")
def window(qapp):
    """One for all tests, since it takes seconds to open."""
    viewer = napari.Viewer()
    viewer.window.resize(1200, 800)
    yield viewer
    viewer.close()


@pytest.fixture
def viewer(window):
    yield window
    window.layers.clear()


@pytest.fixture
def widget(viewer, qtbot):
    """By way of the installed manifest, as the menu opens it."""
    dock, widget = viewer.window.add_plugin_dock_widget("voxpeak", "Find peaks")

    def settle():
        qtbot.waitUntil(lambda: widget._progress is None, timeout=PATIENCE)
        return widget.message.text()

    def find(**fields):
        for name, value in fields.items():
            getattr(widget, name).value = value
        qtbot.mouseClick(widget.find.native, Qt.MouseButton.LeftButton)
        return settle()

    widget.settled, widget.found = settle, find
    yield widget
    viewer.window.remove_dock_widget(dock)


def assert_copied_call_gives(viewer, widget, points):
    widget.copy.native.click()
    names = {"viewer": viewer}
    exec(QApplication.clipboard().text(), names)
    assert len(points.data) == len(names["peaks"]) > 0
    assert tuple(points.features) == names["peaks"].columns
    for name in points.features:
        assert_same(points.features[name], names["peaks"][name])


def test_spots_are_counted_in_cells(viewer, widget):
    viewer.add_image(SPOTS, name="<b>it's</b>", scale=(110, 110), units="nm")
    cells = viewer.add_labels(CELLS, name="cells", scale=(110, 110), units="nm")
    assert widget.size.label == "size (nm)"
    message = widget.found(size="340", regions=cells)
    points = viewer.layers["<b>it's</b> spots"]
    assert message == f"Spots at snr 5: {len(points.data)}"
    counts = np.bincount(points.features["label"], minlength=10)[1:]
    np.testing.assert_allclose(counts, samples.CELL_COUNTS, rtol=0.05)
    np.testing.assert_allclose(points.features["x_um"], points.data[:, 1] * 0.11)
    cells.name = "renamed"
    assert_copied_call_gives(viewer, widget, points)


@pytest.mark.parametrize("kind", ["spots", "nuclei", "blobs", "particles"])
def test_the_slider_gives_what_a_new_search_does(kind, viewer, widget, qtbot):
    viewer.add_image(voxpeak.filter(SPOTS, "dog", 1.3) if kind == "particles" else SPOTS)
    widget.found(kind=kind, size="4", largest="8")
    lengths = {len(viewer.layers[-1].data)}
    for steps in ([0], range(10, 60, 5)):  # the second is a drag, which outruns the worker
        for step in steps:
            widget.plot.slider.setValue(step)
        assert f"snr {widget.snr.value:g}:" in widget.settled()
        assert_copied_call_gives(viewer, widget, viewer.layers[-1])
        lengths.add(len(viewer.layers[-1].data))
    assert len(lengths) == 3
    qtbot.mouseClick(widget.plot, Qt.MouseButton.LeftButton, pos=QPoint(widget.plot.width(), 50))
    assert widget.settled().endswith(": 0")
    widget.snr.value = 3
    widget.settled()
    assert_copied_call_gives(viewer, widget, viewer.layers[-1])
    assert len(viewer.layers) == 2


@pytest.mark.parametrize(
    "place",
    [
        {"scale": (0.5, 0.5), "translate": (30, -8), "rotate": 25},
        {"affine": [[0, 0.5, 4], [-0.5, 0, 9], [0, 0, 1]]},
    ],
)
def test_rings_are_drawn_round_the_objects(place, viewer, widget):
    disc = np.hypot(*(np.indices((90, 120)) - np.reshape([30, 80], (2, 1, 1)))) < 15
    image = np.random.default_rng(1).normal(disc * 100.0, 1)
    viewer.add_image(image, contrast_limits=(50, 51), **place)
    assert widget.found(kind="nuclei", size="15", snr=50).endswith(": 1")
    viewer.reset_view()

    def box_of(colour):
        picture = viewer.screenshot(flash=False)[..., :3].astype(int)
        pixels = np.argwhere(abs(picture - colour).max(-1) < 30)
        return np.array([pixels.min(0), pixels.max(0)])

    ring = box_of(list(bytes.fromhex(COLOUR[1:])))
    viewer.layers[-1].visible = False
    drawn = box_of(255)
    np.testing.assert_allclose(ring, drawn, atol=0.1 * np.ptp(drawn, axis=0).max())


def test_a_channel_of_a_multiscale_time_series(viewer, widget):
    import dask.array as da

    voxels = np.stack([[SPOTS[::-1], np.roll(SPOTS, 9 * frame, 1)] for frame in range(3)])
    levels = [da.from_array(voxels[..., ::step, ::step], (1, 1, 200, 200)) for step in (1, 2)]
    viewer.add_image(levels, multiscale=True, axis_labels=("t", "c", "y", "x"))
    assert (widget.axes.value, widget.channel.max) == ("TCYX", 1)
    widget.found(channel=1)
    points = viewer.layers[-1]
    expected = voxpeak.find_peaks(
        voxels[:, 1], batch=True, filter="dog", sigma=1.486, snr=5, refine="parabola"
    )
    assert_same(points.data[:, 2:], expected.positions)
    assert points.data[:, :2].tolist() == [[item, 1] for item in expected.items]
    assert_copied_call_gives(viewer, widget, points)


def test_the_interface_works_during_a_search_which_can_be_cancelled(viewer, widget, qtbot):
    import dask.array as da

    is_armed, may_go_on, reads = threading.Event(), threading.Event(), []

    def read(chunk):
        if is_armed.is_set():
            reads.append(threading.current_thread())
            if len(reads) > 8:
                may_go_on.wait(PATIENCE / 1000)
        return chunk

    movie = da.from_array(np.stack([SPOTS] * 60), (1, -1, -1)).map_blocks(read, dtype="u2")
    viewer.add_image(movie, contrast_limits=(0, 999), axis_labels="tyx", cache=False)
    is_armed.set()
    widget.find.native.click()
    qtbot.waitUntil(lambda: widget.bar.value > 0 and widget.cancel.enabled, timeout=PATIENCE)
    widget.cancel.native.click()
    assert widget.settled() == "Cancelled."
    may_go_on.set()
    napari.qt.threading.WorkerBase.await_workers(PATIENCE)
    qtbot.wait(50)
    assert len(reads) < 60
    assert threading.main_thread() not in reads
    assert (len(viewer.layers), widget.message.text()) == (1, "Cancelled.")
    assert widget.found().startswith("Spots at snr 5")


def test_errors_are_messages(viewer, widget):
    import dask.array as da

    assert widget.found() == "Open an image first."
    viewer.add_image(SPOTS)
    assert "must be a number" in widget.found(size="3,5")
    assert "sigma" in widget.found(size="1e9")
    assert "different letters" in widget.found(size="3", axes="ZYX")

    def read(chunk, block_id):
        if block_id[0] == 0:
            raise RuntimeError("the disk is gone")
        return chunk

    broken = da.from_array(np.stack([SPOTS] * 3), (1, -1, -1)).map_blocks(read, dtype="u2")
    image = viewer.add_image(broken, contrast_limits=(0, 999), visible=False)
    assert widget.found(image=image).startswith("RuntimeError: the disk is gone")
    assert len(viewer.layers) == 2


def test_points_that_were_edited_are_kept(viewer, widget):
    viewer.add_image(SPOTS)
    widget.found()
    edited = viewer.layers[-1]
    edited.add([1, 2])
    kept = edited.data.copy()
    widget.snr.value = 9
    widget.settled()
    assert_same(edited.data, kept)
    assert_copied_call_gives(viewer, widget, viewer.layers[2])
    viewer.layers.pop()
    widget.snr.value = 8
    widget.settled()
    assert_copied_call_gives(viewer, widget, viewer.layers[2])


def test_a_file_gives_its_axes_and_a_command(viewer, widget, tmp_path):
    import tifffile

    path = tmp_path / "two colours.tif"
    tifffile.imwrite(path, np.stack([SPOTS, SPOTS]), imagej=True, metadata={"axes": "CYX"})
    viewer.open(path, plugin="napari")
    widget.found(channel=1, language="command")
    widget.copy.native.click()
    assert widget.message.text() == "Copied the command."
    assert QApplication.clipboard().text() == (
        f"voxpeak find '{path}' --axes CYX --channel 1 --dog 1.486 --refine parabola --snr 5"
    )


def test_the_form_outlasts_changes_to_the_layers(viewer, widget):
    viewer.add_image(SPOTS, name="other", scale=(2, 2))
    image = viewer.add_image(np.stack([SPOTS, SPOTS]))
    cells = viewer.add_labels(CELLS)
    widget.found(image=image, axes="TYX", size="3", mask=cells)
    image.name = "renamed"
    viewer.layers.remove("other")
    viewer.layers.reverse()
    assert (widget.image.value, widget.mask.value) == (image, cells)
    assert (widget.axes.value, widget.size.value) == ("TYX", "3")
    viewer.layers.remove(cells)
    assert widget.mask.value is None
    image.scale = (1, 0.1, 0.1)
    assert (widget.size.label, widget.size.value) == ("size (scaled)", "0.35")
