"""CuPy, PyTorch and JAX on a GPU, and the last two on the CPU as well."""

import gc
import importlib
import os
import pickle
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import FIELDS, TYPES, assert_same, assert_same_peaks, noise, without_gpu

import voxpeak
from voxpeak._dlpack import Allocation
from voxpeak._views import view_of

# JAX would take most of the GPU's memory from the other two.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

IMAGE = noise((12, 20, 33))


class CuPy:
    def __init__(self, device):
        self.module = importlib.import_module("cupy")

    def put(self, array):
        return self.module.asarray(array)

    def get(self, array):
        assert isinstance(array, self.module.ndarray)
        return array.get()

    def address(self, array):
        return array.data.ptr


class PyTorch:
    def __init__(self, device):
        self.module, self.device = importlib.import_module("torch"), device

    def put(self, array):
        return self.module.from_numpy(array).to(self.device)

    def get(self, array):
        assert array.device.type == self.device
        return array.cpu().numpy()

    def address(self, array):
        return array.data_ptr()

    def bfloat16(self, array):
        return array.bfloat16()


class Jax:
    def __init__(self, device):
        self.module = importlib.import_module("jax")
        self.device = self.module.devices(device)[0]

    def put(self, array):
        owner = self.module if hasattr(self.module, "enable_x64") else self.module.experimental
        with owner.enable_x64(True):
            return self.module.device_put(array, self.device)

    def get(self, array):
        assert array.devices() == {self.device}
        return np.asarray(array)

    def address(self, array):
        return array.unsafe_buffer_pointer()

    def bfloat16(self, array):
        return array.astype("bfloat16")


@pytest.fixture
def library(request):
    name, device = request.param.split("-")
    try:
        if device == "cuda":
            voxpeak.find_peaks([0], backend="cuda")
        made = {"cupy": CuPy, "torch": PyTorch, "jax": Jax}[name](device)
    except (ImportError, ValueError) as error:
        (without_gpu if device == "cuda" else pytest.skip)(str(error))
    made.backend = "cuda:0" if device == "cuda" else "cpu"
    return made


def on(*names):
    return pytest.mark.parametrize("library", names, indirect=True)


on_all = on("cupy-cuda", "torch-cuda", "jax-cuda", "torch-cpu", "jax-cpu")


@on_all
def test_every_type_is_read_in_place_and_answered_in_kind(library):
    for dtype in [*TYPES, "bool"]:
        host = IMAGE > 90 if dtype == "bool" else IMAGE.astype(dtype)
        image = library.put(host)
        assert view_of(image, "image").data == library.address(image)
        peaks = voxpeak.find_peaks(image)
        assert peaks.backend == library.backend
        assert_same_peaks(peaks, voxpeak.find_peaks(host), library.get)
        assert_same(library.get(voxpeak.local_max3(image)), voxpeak.local_max3(host))


@on_all
def test_options_with_arrays_from_anywhere(library):
    mask, footprint = noise((20, 33), seed=2) // 10, noise((3, 5), seed=3) > 30
    options = {"batch": True, "filter": "dog", "sigma": 1, "snr": 1, "refine": "parabola"}
    expected = voxpeak.find_peaks(IMAGE, mask=mask, footprint=footprint, **options)
    for put in (library.put, np.asarray):
        arrays = {"mask": put(mask), "footprint": put(footprint)}
        for backend in ("auto", "cpu"):
            peaks = voxpeak.find_peaks(library.put(IMAGE), backend=backend, **arrays, **options)
            assert_same_peaks(peaks, expected, library.get)
        assert_same_peaks(voxpeak.find_peaks(IMAGE, **arrays, **options), expected)


@on_all
@pytest.mark.parametrize("k", [0, 5])
def test_top_peaks_answers_in_kind(library, k):
    expected = voxpeak.top_peaks(IMAGE, k, across=1)
    for backend in ("auto", "cpu"):
        found = voxpeak.top_peaks(library.put(IMAGE), k, across=1, backend=backend)
        assert_same(library.get(found[0]), expected[0])
        assert_same(library.get(found[1]), expected[1])


@on_all
def test_maps_from_anywhere(library):
    def maps(put):
        plane = noise((20, 33), "int32", seed=2)
        return {"threshold": put(plane[0]), "labels": put(plane // 20), "sample": {"a": put(plane)}}

    expected = voxpeak.find_peaks(IMAGE, top_per_label=9, **maps(np.asarray))
    for put in (library.put, np.asarray):
        peaks = voxpeak.find_peaks(library.put(IMAGE), top_per_label=9, **maps(put))
        assert_same_peaks(peaks, expected, library.get)
    assert_same_peaks(voxpeak.find_peaks(IMAGE, top_per_label=9, **maps(library.put)), expected)


@on_all
@pytest.mark.filterwarnings("ignore:Explicitly requested dtype int64")  # JAX narrows the indices
def test_results_print_pickle_and_index_their_image(library):
    image, expected = library.put(IMAGE), voxpeak.find_peaks(IMAGE)
    peaks = voxpeak.find_peaks(image)
    assert repr(peaks) == repr(expected).replace("cpu", library.backend)
    assert peaks.to_pandas().equals(expected.to_pandas())
    assert pickle.loads(pickle.dumps(peaks)).coords.tolist() == expected.coords.tolist()
    voxels = tuple(peaks.coords[:, axis] for axis in range(3))
    assert library.get(image[voxels]).tolist() == expected.values.tolist()


@on_all
def test_rows_and_columns_stay_on_the_device(library):
    options = {"batch": True, "refine": "parabola", "spacing": (0.3, 0.7)}
    peaks, expected = (voxpeak.find_peaks(each, **options) for each in (library.put(IMAGE), IMAGE))
    for name in expected.columns:
        assert_same(library.get(peaks[name]), expected[name])
        assert_same(library.get(peaks[:0][name]), expected[name][:0])
    for key in (slice(None, None, -3), slice(0), -1):
        assert_same_peaks(peaks[key], expected[key], library.get)
    for key in (np.array([5, -1, 5]), expected.values > 97):
        for put in (library.put, np.asarray):
            assert_same_peaks(peaks[put(key)], expected[key], library.get)
        assert_same_peaks(expected[library.put(key)], expected[key])
    assert_same_peaks(peaks[library.put(np.array(3, np.int32))], expected[3], library.get)
    with pytest.raises(IndexError):
        peaks[library.put(np.array([len(peaks)]))]


@on_all
def test_no_peaks_one_peak_and_no_voxels(library):
    for host, options in [(IMAGE, {"threshold": 100}), (IMAGE, {"top": 1}), (IMAGE[:0], {})]:
        peaks = voxpeak.find_peaks(library.put(host), **options)
        assert_same_peaks(peaks, voxpeak.find_peaks(host, **options), library.get)


@on_all
def test_results_share_no_memory(library):
    first, second = (voxpeak.find_peaks(library.put(each), top=1) for each in (IMAGE, -IMAGE))
    arrays = [getattr(peaks, name) for peaks in (first, second) for name in FIELDS[:5]]
    assert len({library.address(array) for array in arrays}) == len(arrays)


@on("jax-cuda", "jax-cpu")
def test_jax_takes_results_over_without_a_copy_and_frees_them(library, monkeypatch):
    addresses, release = [], Allocation._release
    image = library.put(IMAGE)
    gc.collect()

    def record(_, array):
        addresses.append(array.data)
        release(array)

    monkeypatch.setattr(Allocation, "_release", record)
    response = voxpeak.filter(image, "gaussian", 1)
    address = library.address(response)
    gc.collect()
    assert address not in addresses
    doubled = library.get(response * 2)
    del response
    for _ in range(500):  # JAX may let go on a thread of its own
        gc.collect()
        if address in addresses:
            break
        time.sleep(0.01)
    assert address in addresses
    assert_same(doubled, voxpeak.filter(IMAGE, "gaussian", 1) * 2)


@on_all
def test_filter_sample_and_extract(library):
    image, positions = library.put(IMAGE), noise((40, 3)) / 7
    for call in [
        lambda image, _: voxpeak.filter(image, "log", 1.5),
        lambda image, put: voxpeak.sample(image, put(positions)),
        lambda image, put: voxpeak.extract(image, put(positions), (1, 3, 4), edge="mirror"),
        lambda image, _: voxpeak.extract(image, positions, 3, interpolation="linear"),
    ]:
        assert_same(library.get(call(image, library.put)), call(IMAGE, np.asarray))


@on_all
def test_peak_local_max(library):
    labels = noise(IMAGE.shape, "int32", seed=2) // 40
    for options in [{}, {"threshold_rel": 0.9}, {"footprint": np.eye(4)[None]}, {"labels": labels}]:
        found = voxpeak.peak_local_max(library.put(IMAGE), 2, **options)
        assert_same(library.get(found), voxpeak.peak_local_max(IMAGE, 2, **options))


@on("cupy-cuda", "torch-cuda", "torch-cpu")
def test_views(library):
    cuts = [lambda a: a[1:, ::2, 3:], lambda a: a[3].T, lambda a: a[:, 4, 5]]
    cuts += [lambda a: a[::-1, :, ::-2]] if isinstance(library, CuPy) else []
    for cut in cuts:
        peaks = voxpeak.find_peaks(cut(library.put(IMAGE)))
        assert_same_peaks(peaks, voxpeak.find_peaks(cut(IMAGE)), library.get)


@on("torch-cuda", "jax-cuda", "torch-cpu", "jax-cpu")
def test_bfloat16(library):
    image = library.bfloat16(library.put(IMAGE))
    assert_same_peaks(voxpeak.find_peaks(image), voxpeak.find_peaks(IMAGE), library.get)
    assert voxpeak.local_max3(image).dtype == image.dtype
    marked = voxpeak.local_max3(image, threshold=-(2**60) - 1)
    assert marked.dtype == image.dtype
    assert (marked == voxpeak.local_max3(image)).all()
    options = {"threshold_rel": 0.5, "footprint": np.eye(3)[None]}
    found = voxpeak.peak_local_max(image, **options)
    assert_same(library.get(found), voxpeak.peak_local_max(IMAGE, **options))


@on("torch-cuda", "torch-cpu")
def test_tensors_with_a_gradient_or_a_pending_negation(library):
    negated = (library.put(IMAGE) * -1j).conj().imag
    assert negated.is_neg()
    for image in (library.put(IMAGE.copy()).requires_grad_(), negated):
        assert_same_peaks(voxpeak.find_peaks(image), voxpeak.find_peaks(IMAGE), library.get)
    with pytest.raises(TypeError, match="image has type complex64"):
        voxpeak.find_peaks(library.put(IMAGE) * 1j)
    with pytest.raises(TypeError, match="image cannot be read"):
        voxpeak.find_peaks(library.put(IMAGE).to_sparse())


@on("torch-cuda", "torch-cpu")
def test_a_subclass_of_tensor(library):
    image = library.module.nn.Parameter(library.put(IMAGE), requires_grad=False)
    assert_same_peaks(voxpeak.find_peaks(image), voxpeak.find_peaks(IMAGE), library.get)


@on("torch-cuda", "torch-cpu")
@pytest.mark.filterwarnings("ignore::UserWarning")  # of a prototype
def test_a_masked_tensor_is_refused(library):
    image = library.module.masked.masked_tensor(library.put(IMAGE), library.put(IMAGE > 9))
    with pytest.raises(TypeError, match=r"mask=get_mask\(\)"):
        voxpeak.find_peaks(image)


@on("torch-cuda")
def test_pinned_tensors_stay_on_the_host(library):
    peaks = voxpeak.find_peaks(library.module.from_numpy(IMAGE).pin_memory())
    assert_same_peaks(peaks, voxpeak.find_peaks(IMAGE))


@on("cupy-cuda")
def test_managed_memory(library):
    with library.module.cuda.using_allocator(library.module.cuda.malloc_managed):
        assert_same_peaks(
            voxpeak.find_peaks(library.put(IMAGE)), voxpeak.find_peaks(IMAGE), library.get
        )


@on("cupy-cuda", "torch-cuda")
def test_threads_and_running_out_of_memory(library):
    image, expected = library.put(IMAGE), voxpeak.find_peaks(IMAGE)
    with pytest.raises(MemoryError):
        voxpeak.extract(image, np.zeros((2**14, 3)), 400)
    with ThreadPoolExecutor(4) as pool:
        for peaks in pool.map(voxpeak.find_peaks, [image] * 32):
            assert_same_peaks(peaks, expected, library.get)


# In the next three, the image is blank until a slow job has run. Each goes round twice, since
# the first round loads kernels and allocates, which makes the host wait.


@on("cupy-cuda")
def test_cupys_pending_work_comes_first(library):
    cupy, source = library.module, library.put(IMAGE)
    wait = "for (const long long end = clock64() + 200000000; clock64() < end;) {}"
    sleep = cupy.RawKernel(f'extern "C" __global__ void nap() {{ {wait} }}', "nap")
    streams = [cupy.cuda.Stream(non_blocking=True), cupy.cuda.Stream.ptds, cupy.cuda.Stream.null]
    for stream in streams * 2:
        image = cupy.zeros_like(source)
        cupy.cuda.Device().synchronize()
        with stream:
            sleep((1,), (1,), ())
            cupy.add(image, source, out=image)
            assert_same_peaks(voxpeak.find_peaks(image), voxpeak.find_peaks(IMAGE), library.get)


@on("torch-cuda")
def test_pytorchs_pending_work_comes_first(library):
    torch, source = library.module, library.put(IMAGE)
    for stream in [torch.cuda.Stream(), torch.cuda.default_stream()] * 2:
        image = torch.zeros_like(source)
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            torch.cuda._sleep(200_000_000)
            image += source
            assert_same_peaks(voxpeak.find_peaks(image), voxpeak.find_peaks(IMAGE), library.get)


@on("jax-cuda", "jax-cpu")
def test_jaxs_pending_work_comes_first(library):
    @library.module.jit
    def slowly(image, ballast):
        for _ in range(20):
            ballast = library.module.numpy.tanh(ballast @ ballast)
        return image + (ballast[0, 0] > 2)

    side = 300 if library.backend == "cpu" else 6000
    ballast = library.put(np.ones((side, side), np.float32))
    for host in (IMAGE, -IMAGE):
        peaks = voxpeak.find_peaks(slowly(library.put(host + 1), ballast))
        assert_same_peaks(peaks, voxpeak.find_peaks(host + 1), library.get)
