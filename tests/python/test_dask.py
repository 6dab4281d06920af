"""A Dask array gives exactly what the whole array does."""

import math
import os
import signal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_same_peaks, noise

import voxpeak

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
callbacks = pytest.importorskip("dask.callbacks")


@st.composite
def chunkings(draw, shape):
    """With chunks of any length, 0 too."""
    cuts = [sorted(draw(st.lists(st.integers(0, side), max_size=3))) for side in shape]
    return tuple(
        tuple(np.diff([0, *at, side]).tolist()) for at, side in zip(cuts, shape, strict=True)
    )


@st.composite
def searches(draw):
    axes, batch = draw(st.integers(1, 3)), draw(st.booleans())
    side = st.sampled_from([13, 9, 20, 4, 1] if axes == 3 else [40, 23, 9, 1])
    shape = (3,) * batch + draw(st.tuples(*[side] * axes))
    seed = draw(st.integers(0, 2**32))
    dtype = draw(st.sampled_from(["float32", "uint8", ">i2", "uint64", "float64", "bool"]))
    image = (noise(shape, "int64", seed) // draw(st.sampled_from([1, 30]))).astype(dtype)
    if image.dtype.kind == "f" and draw(st.booleans()):
        image[noise(shape, seed=seed + 1) < 5] = math.nan

    def each(values):
        return values | st.tuples(*[values] * axes)

    def broadcast(types):
        sides = st.tuples(*[st.sampled_from([side, side, 1]) for side in shape])
        shapes = st.builds(lambda own, cut: own[cut:], sides, st.integers(0, len(shape) - 1))
        return st.builds(lambda own, kind: (noise(own) // 20).astype(kind), shapes, types)

    any_map = broadcast(st.sampled_from(["float32", ">i2", "bool"]))
    choices = {
        "labels": broadcast(st.sampled_from(["uint8", "int64"])),
        "sample": st.fixed_dictionaries({"a": any_map}, optional={"b": any_map}),
        "radius": each(st.sampled_from([2, 1, 5, 0, 50])),
        "threshold": st.sampled_from([1, 50, -math.inf]) | any_map,
        "relative": st.just(0.3),
        "snr": st.just(0.5),
        "noise": st.sampled_from(["local", "pixel", "global"]),
        "blank": st.sampled_from([None, 0]),
        "minima": st.booleans(),
        "ties": st.sampled_from(["center", "all", "none", "last"]),
        "footprint": st.just(noise((3, 1, 5)[-axes:], seed=seed) > 40),
        "mask": any_map,
        "border": each(st.integers(0, 2)),
        "filter": st.sampled_from(["gaussian", "dog", "log"]),
        "spacing": each(st.sampled_from([2, 0.7])),
        "min_distance": st.sampled_from([2.5, 7]),
        "norm": st.sampled_from([1, math.inf]),
        "top": st.sampled_from([5, 1, 40]),
        "refine": st.sampled_from(["parabola", "centroid"]),
        "order": st.just("index"),
    }
    names = draw(st.sets(st.sampled_from(sorted(choices)), max_size=7))
    options = {name: draw(choices[name]) for name in sorted(names)}
    if "labels" in options:
        options["top_per_label"] = draw(st.sampled_from([None, 2]))
    if "filter" in options:
        options["sigma"] = draw(each(st.sampled_from([0.4, 1])))
    return image, {"batch": batch, **options}


@settings(max_examples=max(1, settings().max_examples // 2))
@given(st.data())
def test_any_options_and_any_chunks(data):
    image, options = data.draw(searches())
    chunked = da.from_array(image, data.draw(chunkings(image.shape)))
    try:
        expected = voxpeak.find_peaks(image, **options)
    except ValueError as error:  # a centroid with no window
        with pytest.raises(ValueError, match=str(error)):
            voxpeak.find_peaks(chunked, **options)
        return
    for holder in (options, options.get("sample", {})):
        for name in sorted({"mask", "labels", "threshold", "a"} & set(holder)):
            if np.size(holder[name]) > 1 and data.draw(st.booleans()):
                holder[name] = da.from_array(holder[name], data.draw(chunkings(holder[name].shape)))
    with dask.config.set(scheduler="synchronous"):
        assert_same_peaks(voxpeak.find_peaks(chunked, **options), expected)


OPTIONS = {"filter": "dog", "sigma": 1, "snr": 2, "min_distance": 4, "refine": "parabola"}


def test_threads_and_many_chunks_under_the_halo(backend):
    image = noise((70, 90))
    for chunks in (1, (2, 30)):
        for options in ({"ties": "center"}, OPTIONS):
            chunked = da.from_array(image[: 8 if chunks == 1 else None, :30], chunks)
            found = voxpeak.find_peaks(chunked, backend=backend, **options)
            assert_same_peaks(found, voxpeak.find_peaks(chunked.compute(), **options))


@pytest.mark.parametrize(
    ("options", "reads"),
    [({"threshold": 50}, 1), ({"threshold": np.arange(20)}, 1), ({"snr": 1}, 2), ({}, 2)],
)
def test_how_often_a_chunk_is_read(options, reads):
    seen = []

    def read(chunk):
        seen.append(chunk.size)
        return chunk

    image = da.from_array(noise((20, 20)), 5).map_blocks(read, meta=np.empty((0, 0), "float32"))
    voxpeak.find_peaks(image, **options)
    assert sum(seen) == reads * image.size


@pytest.mark.parametrize(("padding", "reads"), [(0, 2), (70, 3)])
def test_only_padding_takes_a_further_read(padding, reads):
    seen = []

    def read(chunk):
        seen.append(chunk.size)
        return chunk

    voxels = np.random.default_rng(1).poisson(50, (200, 200)).astype("uint16")
    voxels[:, :padding] = 0
    image = da.from_array(voxels, 70).map_blocks(read, meta=voxels[:0, :0])
    options = {"filter": "dog", "sigma": 1, "snr": 2}
    found, expected = voxpeak.find_peaks(image, **options), voxpeak.find_peaks(voxels, **options)
    assert sum(seen) == reads * image.size
    assert (found.blank, found.noise_range) == (0 if padding else None, expected.noise_range)
    assert_same_peaks(found, expected)
    assert np.array_equal(found["snr"], expected["snr"])


class Watch(callbacks.Callback):
    """Counts the tasks of a local scheduler, and the most bytes of arrays that it holds."""

    tasks = most = 0

    def _posttask(self, key, result, graph, state, worker):
        held = [each for each in state["cache"].values() if isinstance(each, np.ndarray)]
        self.tasks += 1
        self.most = max(
            self.most, sum((each if each.base is None else each.base).nbytes for each in held)
        )


def lazy_copy(image, chunks):
    """Each chunk is made when it is wanted."""

    def read(block_info):
        return image[tuple(slice(*ends) for ends in block_info[None]["array-location"])].copy()

    chunks = da.core.normalize_chunks(chunks, image.shape)
    return da.map_blocks(read, chunks=chunks, meta=image[(slice(0),) * image.ndim])


@pytest.mark.skipif(dask.__version__ < "2024", reason="an older Dask reads further ahead")
def test_less_than_a_layer_of_chunks_is_held():
    image = noise((48, 64, 64), "uint8")
    with dask.config.set(scheduler="synchronous"), Watch() as watch:
        found = voxpeak.find_peaks(lazy_copy(image, 16), threshold=98, ties="last")
    assert watch.most < image[:16].nbytes / 2
    assert_same_peaks(found, voxpeak.find_peaks(image, threshold=98, ties="last"))


def test_a_layer_too_wide_for_its_tails_is_searched_in_columns(monkeypatch):
    image = noise((24, 256), "uint8") // 30
    lazy, watches = lazy_copy(image, (12, 8)), []
    for budget in (2**20, 1):
        monkeypatch.setattr("voxpeak._dask_blocks._TAIL_BYTES", budget)
        with dask.config.set(scheduler="synchronous"), Watch() as watch:
            assert_same_peaks(voxpeak.find_peaks(lazy), voxpeak.find_peaks(image))
        watches.append(watch)
    assert watches[1].most < watches[0].most / 1.5


def test_small_chunks_are_joined():
    image = noise((16, 64, 64), "uint8")
    lazy = lazy_copy(image, 4)
    with dask.config.set(scheduler="synchronous"), Watch() as watch:
        found = voxpeak.find_peaks(lazy, threshold=90)
    assert watch.tasks < 2 * lazy.npartitions
    assert_same_peaks(found, voxpeak.find_peaks(image, threshold=90))


def test_empty_arrays_and_refusals():
    assert voxpeak.find_peaks(da.zeros((0, 5))).coords.shape == (0, 2)
    row = da.arange(9, chunks=3)
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        voxpeak.find_peaks(row[row > 2])
    with pytest.raises(ValueError, match=r"mask has shape \(2,\)"):
        voxpeak.find_peaks(row, mask=[1, 1])
    with pytest.raises(ValueError, match=r"labels has shape \(2\)"):
        voxpeak.find_peaks(row, labels=[1, 1])
    with pytest.raises(ValueError, match="radius is -1"):
        voxpeak.find_peaks(row, radius=-1)
    with pytest.raises(ValueError, match="unknown back end"):
        voxpeak.find_peaks(row, backend="gpu")
    with pytest.raises(TypeError, match="image has type complex128"):
        voxpeak.find_peaks(row * 1j)


def test_on_a_cluster_each_task_reads_its_own_part_of_a_file(tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    image, labels = noise((20, 40, 60), "uint16"), noise((20, 40, 60), "uint8", 2) // 30
    np.save(tmp_path / "image.npy", image)
    file, shapes, read = voxpeak.open(tmp_path / "image.npy"), [], voxpeak.File.__getitem__

    def counted(self, key):
        voxels = read(self, key)
        shapes.extend([voxels.shape] * (voxels.size > 0))
        return voxels

    monkeypatch.setattr(voxpeak.File, "__getitem__", counted)
    options = {"threshold": 50, "ties": "all", "labels": labels}
    expected = voxpeak.find_peaks(image, **options)
    halved = da.from_array(file, (10, 20, 60), getitem=lambda array, key: array[key] // 2)
    with distributed.Client(
        processes=False,
        n_workers=1,
        dashboard_address="127.0.0.1:0",
        host="127.0.0.1",
        protocol="tcp",
        scheduler_kwargs={"dashboard": False},
        local_directory=tmp_path,
    ):
        found = voxpeak.find_peaks(da.from_array(file, (10, 20, 60)), **options)
        assert sorted(shapes) == [(10, 20, 60), (10, 22, 60), (12, 20, 60), (12, 22, 60)]
        assert_same_peaks(found, expected)
        assert voxpeak.find_peaks(halved).values.max() == image.max() // 2


@pytest.mark.parametrize("batch", [False, True])
def test_a_files_array_gives_the_files_list(tmp_path, batch):
    with pytest.importorskip("mrcfile").new(tmp_path / "map.mrc", noise((8, 20, 30))) as written:
        written.voxel_size, written.header.origin = 5, (10, 20, 30)
    file = voxpeak.open(tmp_path / "map.mrc")
    own, lazy = (voxpeak.find_peaks(it, batch=batch) for it in (file, da.from_array(file, 10)))
    assert lazy.columns == own.columns
    assert "x_um" in lazy
    own.save(tmp_path / "own.star")
    lazy.save(tmp_path / "lazy.star")
    assert (tmp_path / "lazy.star").read_text() == (tmp_path / "own.star").read_text()


def test_a_cluster_that_loses_a_worker(tmp_path):
    distributed = pytest.importorskip("distributed")
    log, killed = tmp_path / "reads", tmp_path / "killed"

    def read(chunk):
        """A worker dies halfway through the second round, with chunks and candidates in hand."""
        with log.open("a") as file:
            print(os.getpid(), file=file)
        if len(log.read_text().split()) > 36:
            try:
                killed.mkdir()
            except FileExistsError:
                return chunk
            (killed / str(os.getpid())).touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return chunk

    image = noise((32, 48, 64), "uint16")
    chunked = da.from_array(image, 16).map_blocks(read, meta=image[:0, :0, :0])
    with (
        # The other worker tries this long to reach the dead one.
        dask.config.set({"distributed.comm.timeouts.connect": "5s"}),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            local_directory=tmp_path,
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        workers = set(client.run(os.getpid).values())
        found = voxpeak.find_peaks(chunked, **OPTIONS)
    readers = set(map(int, log.read_text().split()))
    (victim,) = killed.iterdir()
    assert int(victim.name) in workers <= readers
    assert os.getpid() not in readers
    assert len(found) > 100
    assert_same_peaks(found, voxpeak.find_peaks(image, **OPTIONS))


@pytest.mark.parametrize("mask", [None, noise((9, 20), seed=2) // 30])
@pytest.mark.parametrize("smoothing", [{}, {"filter": "gaussian", "sigma": 0.5}])
def test_masked_chunks(mask, smoothing):
    plain = noise((3, 9, 20))
    image, options = np.ma.masked_greater(plain, 80), {"mask": mask, "batch": True, **smoothing}
    declared = da.ma.masked_greater(da.from_array(plain, 7), 80)
    delayed = da.from_delayed(dask.delayed(image), image.shape, image.dtype)
    reduced = da.stack([declared, declared]).max(0)
    for chunked in (da.from_array(image, 7), declared, delayed, delayed.rechunk(7), reduced):
        found = voxpeak.find_peaks(chunked, **options)
        assert 60 < found.values.max() <= 80
        assert_same_peaks(found, voxpeak.find_peaks(image, **options))


def test_chunks_of_another_type_than_declared():
    image = da.ones((4, 4), dtype="uint16", chunks=2).map_blocks(np.sqrt, dtype="uint16")
    with pytest.raises(TypeError, match="dtype is uint16, but a chunk has float32"):
        voxpeak.find_peaks(image)


def test_zarr(tmp_path):
    zarr, image = pytest.importorskip("zarr"), noise((9, 20, 30), "uint16")
    levels = zarr.open_group(tmp_path, mode="w")
    levels.create_array("0", data=image[None, None], chunks=(1, 1, 5, 16, 16))
    chunked = da.from_zarr(str(tmp_path), component="0")[0, 0]
    assert_same_peaks(voxpeak.find_peaks(chunked, **OPTIONS), voxpeak.find_peaks(image, **OPTIONS))


def test_hdf5(tmp_path):
    h5py, image = pytest.importorskip("h5py"), noise((9, 20, 30), ">u2")
    with h5py.File(tmp_path / "image.h5", "w") as file:
        stored = file.create_dataset("image", data=image, chunks=(5, 16, 16), compression="gzip")
        for array in (da.from_array(stored, stored.chunks), stored):
            found = voxpeak.find_peaks(array, **OPTIONS)
            assert_same_peaks(found, voxpeak.find_peaks(image, **OPTIONS))
