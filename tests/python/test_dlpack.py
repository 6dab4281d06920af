"""Capsules as producers make them, from NumPy's own."""

import sys
import weakref
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from support import assert_same, assert_same_peaks, noise

import voxpeak
from voxpeak import _dlpack, _homes, _views


class Producer:
    """Exports a NumPy array, after `alter` has had its way with the tensor."""

    def __init__(self, array, alter=lambda tensor: None):
        self.array, self.alter, self.streams = array, alter, []

    def __dlpack__(self, *, stream, **versions):
        self.streams.append(stream)
        capsule = self.array.__dlpack__(**versions)
        self.alter(_dlpack._tensor_in(capsule))
        return capsule


class OldProducer(Producer):
    def __dlpack__(self, stream):
        return super().__dlpack__(stream=stream)


def read(producer):
    view = _views.view_of_elements(_dlpack.elements_of(producer, on_gpu=False), "image")
    return _views.copy_to(_homes.NUMPY, view)


@pytest.mark.parametrize("producer", [Producer, OldProducer])
@pytest.mark.parametrize("dtype", ["bool", "uint8", "int16", "uint64", "float16", "float64"])
def test_strided_arrays(producer, dtype):
    if dtype == "bool":
        pytest.importorskip("numpy", minversion="1.25")  # the first that exports them
    image = noise((4, 6, 8), dtype)[::-1, 1:, ::3].T
    assert_same(read(producer(image)), image)


def test_no_strides_and_an_offset():
    def alter(tensor):
        tensor.strides, tensor.data, tensor.byte_offset = None, tensor.data - 256, 256

    assert_same(read(Producer(noise((4, 6, 8)), alter)), noise((4, 6, 8)))


def test_a_negative_stride_that_was_divided_as_unsigned():
    def alter(tensor):
        tensor.strides[0] = (2**64 - 4) // 4

    assert_same(read(Producer(noise(9)[::-1], alter)), noise(9)[::-1])


def test_a_gpus_producer_is_told_to_order_the_default_stream():
    def alter(tensor):
        tensor.device_type, tensor.device_id = 2, 3

    producer = Producer(noise(9), alter)
    producer.__dlpack_device__ = lambda: (2, 3)
    view = _views.view_of(producer, "image")
    assert (view.data, view.memory, view.device) == (producer.array.ctypes.data, 2, 3)
    assert set(producer.streams) == {1}


def test_a_gpus_producer_may_refuse_streams_as_tensorflow_does():
    class Streamless(Producer):
        def __dlpack_device__(self):
            return 2, 0

        def __dlpack__(self, *, stream, **versions):
            if stream is not None:
                raise RuntimeError("no streams")
            return super().__dlpack__(stream=stream, **versions)

    producer = Streamless(noise(9), lambda tensor: setattr(tensor, "device_type", 2))
    assert _views.view_of(producer, "image").data == producer.array.ctypes.data


def test_tensorflow():
    image = noise((5, 6))
    tensor = pytest.importorskip("tensorflow").constant(image)
    assert_same_peaks(voxpeak.find_peaks(tensor), voxpeak.find_peaks(image))
    if not _dlpack.is_on_gpu(tensor):  # asked as if it were, it gets as far as its capsule
        with pytest.raises(BufferError, match="neither in host memory nor on a CUDA GPU"):
            _homes._UnknownGpuLibrary().elements_of(tensor)


def test_cupy_12_is_asked_for_its_stream_without_a_device(monkeypatch):
    cuda = SimpleNamespace(
        get_current_stream=lambda: SimpleNamespace(ptr=0),
        runtime=SimpleNamespace(getDevice=lambda: 3),
    )
    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(cuda=cuda))
    array = Mock(
        device=Mock(id=3), data=Mock(ptr=4096), dtype=np.dtype("i2"), shape=(5,), strides=(2,)
    )
    assert _homes._CuPy(array).elements_of(array)[1:] == (4096, "int16", (5,), (2,), 3)


def test_other_devices_are_refused():
    with pytest.raises(BufferError, match="neither in host memory nor on a CUDA GPU"):
        read(Producer(noise(9), lambda tensor: setattr(tensor, "device_type", 8)))


def test_the_array_is_held_for_as_long_as_its_view():
    producer = Producer(np.zeros(3))
    before = sys.getrefcount(producer.array)
    elements = _dlpack.elements_of(producer, on_gpu=False)
    during = sys.getrefcount(producer.array)
    del elements
    after = sys.getrefcount(producer.array)
    assert (during, after) == (before + 1, before)


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int16", "bfloat16", "float64"])
def test_an_allocation_lives_as_long_as_its_capsule(dtype):
    allocation = _dlpack.Allocation((3, 5), dtype, None)
    expected, alive = allocation.elements()[1:], weakref.ref(allocation)
    capsule = allocation.__dlpack__(stream=None)
    del allocation
    assert _dlpack.elements_in(capsule, on_gpu=False)[1:] == expected
    assert alive() is not None
    del capsule
    assert alive() is None


def test_jaxs_array_on_a_gpu_is_read_once_it_is_ready():
    device, waits = Mock(platform="gpu", local_hardware_id=3), []
    home = _homes._Jax(SimpleNamespace(memory_kind="device", device_set={device}))
    array = SimpleNamespace(
        __cuda_array_interface__={"data": (4096, True), "strides": None},
        block_until_ready=lambda: waits.append(True),
        dtype=np.dtype("int16"),
        shape=(3, 5),
    )
    assert home.elements_of(array)[1:] == (4096, "int16", (3, 5), (10, 2), 3)
    assert waits == [True]
