"""Every form of host array gives what a plain one does."""

import array

import numpy as np
import pytest
from support import TYPES, assert_same, assert_same_peaks, noise

import voxpeak

IMAGE = noise((7, 9, 11), "uint16")


def read_only(image, folder):
    return np.frombuffer(image.tobytes(), image.dtype).reshape(image.shape)


def mapped(image, folder):
    np.save(folder / "image.npy", image)
    return np.load(folder / "image.npy", mmap_mode="r")


def unaligned_field(image, folder):
    records = np.zeros(image.shape, [("flag", "u1"), ("voxel", image.dtype)])
    records["voxel"] = image
    return records["voxel"]


FORMS = {
    "Fortran order": lambda image, _: np.asfortranarray(image),
    "negative steps": lambda image, _: image[::-1, :, ::-1].copy()[::-1, :, ::-1],
    "gaps": lambda image, _: image.repeat(2, 1).repeat(3, 2)[:, ::2, ::3],
    "other byte order": lambda image, _: image.astype(image.dtype.newbyteorder()),
    "buffer": lambda image, _: memoryview(image),
    "read-only": read_only,
    "mapped": mapped,
    "unaligned field": unaligned_field,
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(form, tmp_path):
    image = FORMS[form](IMAGE, tmp_path)
    assert_same_peaks(voxpeak.find_peaks(image), voxpeak.find_peaks(IMAGE))
    assert_same(voxpeak.local_max3(image), voxpeak.local_max3(IMAGE))
    assert_same(voxpeak.filter(image, "dog", 1), voxpeak.filter(IMAGE, "dog", 1))
    assert_same(voxpeak.extract(image, [[3, 4, 5]], 3), IMAGE[np.newaxis, 2:5, 3:6, 4:7])
    assert_same(np.asarray(image, IMAGE.dtype), IMAGE)


@pytest.mark.parametrize("dtype", [*TYPES, "bool"])
def test_types(dtype):
    limits = np.iinfo(dtype) if "int" in dtype else None
    low, high = (limits.min, limits.max) if limits else (0, 1) if dtype == "bool" else (-2.5, 0.5)
    image = np.array([low, high, low, 0, low], dtype)
    peaks = voxpeak.find_peaks(image, top=1)
    assert (peaks.coords.tolist(), peaks.values.tolist()) == ([[1]], [float(high)])
    assert_same(voxpeak.local_max3(image), np.array([0, high, 0, 0, 0], dtype))


@pytest.mark.parametrize("image", [[0, 3, 1], (0.0, 3.0, 1.0), array.array("h", [0, 3, 1])])
def test_sequences(image):
    assert voxpeak.find_peaks(image).coords.tolist() == [[1]]


def test_a_repeated_row_is_read_as_such():
    image = np.broadcast_to([0, 3, 1], (2, 3))
    assert voxpeak.find_peaks(image, ties="all").coords.tolist() == [[0, 1], [1, 1]]


@pytest.mark.parametrize("shape", [(0,), (3, 0), (0, 4, 5)])
def test_empty_arrays(shape):
    peaks = voxpeak.find_peaks(np.empty(shape))
    assert peaks.coords.shape == peaks.positions.shape == (0, len(shape))
    assert voxpeak.local_max3(np.empty(shape)).shape == shape


@pytest.mark.parametrize("dtype", ["bool", "int8", ">i4", "float64"])
def test_masks_and_footprints_of_any_type(dtype):
    on = {"bool": 1, "int8": -1, ">i4": 256, "float64": 0.25}[dtype]
    mask, footprint = (np.multiply(flags, on).astype(dtype) for flags in ([1, 1, 0, 1], [0, 1, 1]))
    peaks = voxpeak.find_peaks([0, 3, 9, 2], mask=mask, footprint=footprint)
    assert peaks.indices.tolist() == [1, 3]


def test_a_files_name_is_refused(tmp_path):
    for name in ("spots.tif", tmp_path / "spots.tif"):
        with pytest.raises(TypeError, match=r"but must be an array: give it to voxpeak\.open"):
            voxpeak.local_max3(name)


@pytest.mark.parametrize("image", [[1j], ["a"], [None], np.zeros(2, "M8[s]"), np.zeros(2, "i2,i2")])
def test_other_types_are_refused(image):
    with pytest.raises(TypeError, match="image has type"):
        voxpeak.find_peaks(image)


@pytest.mark.parametrize("axes", [0, 4, 9])
def test_other_numbers_of_axes_are_refused(axes):
    with pytest.raises(ValueError, match=f"has {axes} axes"):
        voxpeak.find_peaks(np.zeros((2,) * axes))
