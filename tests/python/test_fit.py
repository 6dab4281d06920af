"""The Gaussian fit: against the truth, the Cramér-Rao bound and SciPy, and on what is no spot."""

import functools

import numpy as np
import pytest
from support import TYPES, assert_same, assert_same_peaks

import voxpeak

optimize = pytest.importorskip("scipy.optimize")
special = pytest.importorskip("scipy.special")
pandas = pytest.importorskip("pandas")

CAMERA = {"gain": 2, "offset": 100, "read_noise": 1.5}
SIDE = 17
MIDDLE = SIDE // 2


def spot(centre, width=1.3, side=SIDE):
    """Each voxel's share of a Gaussian."""
    edges = np.arange(side + 1) - 0.5
    widths = np.broadcast_to(width, len(centre))
    shares = [np.diff(special.ndtr((edges - at) / w)) for at, w in zip(centre, widths, strict=True)]
    return functools.reduce(np.multiply.outer, shares)


def camera(random, light):
    electrons = random.poisson(light) + random.normal(0, 1.5, light.shape)
    return np.rint(2 * electrons + 100).astype("u2")


def columns(table, prefix=""):
    return table[[prefix + axis for axis in "zyx" if axis in table]].to_numpy()


def fit_frames(frames, at=MIDDLE, **options):
    starts = np.full((len(frames), frames.ndim), at)
    starts[:, 0] = np.arange(len(frames))
    return voxpeak.fit(frames, starts, batch=True, **{"width": 1.3, **options}).to_pandas()


def fit_one(image, **options):
    return fit_frames(image[np.newaxis], **options).iloc[0]


def assert_failed(row):
    assert row.fit_ok == 0
    assert row[["intensity", "background", "width_x", "error_x"]].isna().all()


@pytest.mark.parametrize("axes", [1, 2, 3])
@pytest.mark.parametrize("gain", [None, 1])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_spot_without_noise(axes, gain, sign, backend):
    centre, width = np.array([8.4, 7.7, 8.2][:axes]), [1.1, 1.7, 1.4][:axes]
    slope = np.tensordot(
        [0.5, -2, 1][:axes], np.indices((SIDE,) * axes) - centre.reshape(-1, *[1] * axes), 1
    )
    image = 2000 + slope + sign * 5000 * spot(centre, width)
    options = {"width": 1.3, "gain": gain, "minima": sign < 0, "backend": backend}
    table = voxpeak.find_peaks(image, top=1, refine="gaussian", **options).to_pandas()
    np.testing.assert_allclose(columns(table)[0], centre, atol=1e-3)
    np.testing.assert_allclose(columns(table, "width_")[0], width, atol=1e-3)
    np.testing.assert_allclose([table.intensity[0], table.background[0]], [sign * 5000, 2000], 1e-3)


@pytest.mark.parametrize("photons", [400, 50000])
@pytest.mark.parametrize("gain", [True, False])
def test_errors_are_true_and_reach_the_bound(photons, gain, backend):
    random = np.random.default_rng(1)
    truth = MIDDLE + random.uniform(-0.5, 0.5, (2000, 2))
    frames = camera(random, 10 + photons * np.array([spot(centre) for centre in truth]))
    table = fit_frames(frames, background="flat", backend=backend, **(CAMERA if gain else {}))
    assert table.fit_ok.all()
    error = np.sqrt(np.mean((columns(table) - truth) ** 2))
    slope = photons * (spot([8.25, 8.251]) - spot([8.25, 8.249])) / 0.002
    bound = np.sum(slope**2 / (photons * spot([8.25, 8.25]) + 10 + 1.5**2)) ** -0.5
    assert error / bound < (1.06 if gain else 1.4)
    assert table.error_x.median() == pytest.approx(error, rel=0.1)
    assert table.intensity.median() == pytest.approx(photons * (1 if gain else 2), rel=0.02)


@pytest.mark.parametrize("axes", [1, 2, 3])
@pytest.mark.parametrize("gain", [True, False])
@pytest.mark.parametrize(
    ("background", "fixed"), [("plane", False), ("flat", False), ("plane", True)]
)
def test_against_scipy(axes, gain, background, fixed, backend):
    """The same box and likelihood, from a start of SciPy's own."""
    random = np.random.default_rng(axes)
    side, middle = 11, 5
    offsets = np.indices((side,) * axes) - middle
    truths = middle + random.uniform(-0.5, 0.5, (3, axes))
    frames = camera(
        random, np.array([30 + offsets[0] + 3000 * spot(at, 1.4, side) for at in truths])
    )
    options = {"background": background, "fixed_width": fixed, **(CAMERA if gain else {})}
    table = fit_frames(frames, middle, backend=backend, **options)

    def unpack(parameters):
        centre, width, slopes, (intensity, level) = np.split(parameters, np.arange(1, 4) * axes)
        return (
            centre,
            np.where(fixed, 1.3, width),
            slopes * (background == "plane"),
            intensity,
            level,
        )

    def residuals(parameters, frame):
        centre, width, slopes, intensity, level = unpack(parameters)
        model = level + np.tensordot(slopes, offsets, 1) + intensity * spot(centre, width, side)
        if not gain:
            return (frame - model).ravel()
        counts, mean = (frame - 100.0) / 2 + 1.5**2, model + 1.5**2
        return (np.sign(counts - mean) * np.sqrt(2 * special.kl_div(counts, mean))).ravel()

    for number, frame in enumerate(frames):
        start = [*truths[number], *[1.4] * axes, *[0] * axes, 3000, 30]
        best = optimize.least_squares(residuals, start, args=(frame,), x_scale="jac", ftol=1e-12)
        centre, width, slopes, intensity, level = unpack(best.x)
        errors = columns(table, "error_")[number]
        assert (abs(columns(table)[number] - centre) < 0.02 * errors).all()
        assert (abs(columns(table, "width_")[number] - width) < 0.02 * errors).all()
        assert table.intensity[number] == pytest.approx(intensity, rel=1e-3)
        assert table.background[number] == pytest.approx(
            level + slopes @ (centre - middle), abs=0.05
        )


@pytest.mark.parametrize("dtype", TYPES)
def test_a_saturated_top_is_left_out(dtype, backend):
    is_float = np.dtype(dtype).kind == "f"
    most = (np.finfo if is_float else np.iinfo)(dtype).max
    light = 0.05 + 30 * spot([8.3, 7.8])
    image = np.where(light < 1, light, 0) * float(most)
    image = (image if is_float else np.rint(image)).astype(dtype)
    image[light >= 1] = np.inf if is_float else most
    if dtype == "float64":
        assert_failed(fit_one(image, backend=backend))  # as its intensity overflows
        image, most = image / 64, most / 64
    row = fit_one(image, backend=backend)
    assert [row.y, row.x, row.width_x] == pytest.approx([8.3, 7.8, 1.3], abs=0.01)
    assert row.intensity == pytest.approx(30 * float(most), rel=0.02)


def test_the_peak_of_a_plateau_is_fitted():
    image = np.minimum(np.rint(10 + 9000 * spot([8.3, 7.8])), 255).astype("u1")
    for array in (image, pytest.importorskip("dask.array").from_array(image, 8)):
        peaks = voxpeak.find_peaks(
            array, threshold=100, ties="center", refine="gaussian", width=1.3
        )
        np.testing.assert_allclose(peaks.positions, [[8.3, 7.8]], atol=0.01)


@pytest.mark.parametrize(
    ("bits", "dtype"), [(10, "u2"), (12, "u2"), (12, "f4"), (14, "i2"), (16, "i4"), (16, "f8")]
)
@pytest.mark.parametrize("centre", [[8.3, 7.8], [8.1, 8.3, 7.8]])
def test_a_camera_with_fewer_bits_than_the_type(bits, dtype, centre, backend):
    most = 2**bits - 1
    total = 4 * most / spot(centre).max()
    image = np.minimum(np.rint(100 + total * spot(centre)), most).astype(dtype)
    row = fit_one(image, backend=backend)
    assert [row.y, row.x, row.width_x] == pytest.approx([8.3, 7.8, 1.3], abs=0.01)
    assert row.intensity == pytest.approx(total, rel=0.01)
    assert_failed(fit_one(np.where(image == most, most, 100).astype(dtype), backend=backend))


@pytest.mark.parametrize(("scale", "pedestal"), [(1e-300, 0), (1e300, -1e302), (1, 1e12)])
def test_any_scale_and_pedestal(scale, pedestal, backend):
    row = fit_one(pedestal + scale * 1000 * spot([8.3, 7.8]), backend=backend)
    assert [row.y, row.x, row.intensity / scale / 1000] == pytest.approx([8.3, 7.8, 1], abs=1e-4)


@pytest.mark.parametrize("options", [{}, CAMERA])
def test_a_hot_pixel_is_narrow(options, backend):
    frames = camera(np.random.default_rng(1), np.full((100, SIDE, SIDE), 20.0))
    frames[:, MIDDLE, MIDDLE] = np.geomspace(400, 60000, len(frames))
    table = fit_frames(frames, backend=backend, **options)
    assert table.fit_ok.mean() > 0.9
    assert table.width_x.median() == 0.25
    assert table.width_x.max() < 0.45


@pytest.mark.parametrize("axes", [1, 2, 3])
@pytest.mark.parametrize("options", [{}, CAMERA])
def test_a_hot_pixel_is_no_spot_of_a_fixed_width(axes, options, backend):
    frames = camera(np.random.default_rng(1), np.full((20, *[SIDE] * axes), 20.0))
    frames[(..., *[MIDDLE] * axes)] = np.geomspace(1000, 60000, len(frames))
    assert not fit_frames(frames, fixed_width=True, backend=backend, **options).fit_ok.any()


@pytest.mark.parametrize("dtype", ["u1", "f4"])
@pytest.mark.parametrize("gain", [None, 1])
def test_stray_photons_are_no_spots_but_a_few_dozen_are(dtype, gain, backend):
    random = np.random.default_rng(1)
    for photons, least, most in [(0, 0, 0.005), (40, 0.96, 1)]:
        frames = random.poisson(0.02 + photons * spot([8.3, 7.8]), (1000, SIDE, SIDE))
        table = fit_frames(frames.astype(dtype), gain=gain, backend=backend)
        assert least <= table.fit_ok.mean() <= most


@pytest.mark.parametrize(("dtype", "lowest"), [("u1", 0), ("u2", 0), ("i2", -(2**15)), ("f4", 0)])
def test_the_bottom_of_a_dip_that_is_cut_off_is_left_out(dtype, lowest, backend):
    image = (lowest + np.maximum(np.rint(200 - 9000 * spot([8.3, 7.8])), 0)).astype(dtype)
    row = fit_one(image, minima=True, backend=backend)
    assert [row.y, row.x, row.width_x] == pytest.approx([8.3, 7.8, 1.3], abs=0.01)
    assert row.intensity == pytest.approx(-9000, rel=0.01)


def test_among_few_photons_a_dip_keeps_its_zeros(backend):
    frames = np.random.default_rng(1).poisson(12 - 125 * spot([8.3, 7.8]), (300, SIDE, SIDE))
    assert (frames == 0).any((1, 2)).mean() > 0.3
    options = {"minima": True, "backend": backend}
    table, lifted = fit_frames(frames, **options), fit_frames(frames + 1, **options)
    assert table.fit_ok.mean() > 0.9
    assert_same(table.intensity, lifted.intensity)


@pytest.mark.parametrize("gain", [None, 1])
def test_boxes_without_a_spot(gain, backend):
    lonely = np.full((SIDE, SIDE), np.nan)
    lonely[8:10, 7:10] = [[1, 9, 2], [1, 2, 1]]
    ramp = np.add.outer(0.1 * np.arange(SIDE), 0.7 * np.arange(SIDE))
    dip = 900 - 5000 * spot([8, 8])
    for image in (0 * ramp + 7, np.nan * ramp, 0 * ramp + np.inf, lonely, ramp, dip):
        row = fit_one(image, gain=gain, backend=backend)
        assert_failed(row)
        assert (row.y, row.x) == (MIDDLE, MIDDLE)
    noise = np.random.default_rng(1).poisson(50, (1000, SIDE, SIDE))
    assert fit_frames(noise, gain=gain, backend=backend).fit_ok.mean() < 0.03


def test_a_box_cut_by_a_corner_or_a_mask(backend):
    row = fit_one(10 + 900 * spot([0.3, -0.2]), at=0, backend=backend)
    assert [row.y, row.x, row.intensity / 900] == pytest.approx([0.3, -0.2, 1], abs=1e-3)
    assert_failed(fit_one(10 + 900 * spot([0.3, -1]), at=0, backend=backend))
    image = 10 + 900 * spot([8.3, 7.8])
    image[9] = 5000
    row = fit_one(image, mask=image < 5000, backend=backend)
    assert fit_one(np.ma.masked_equal(image, 5000), backend=backend).equals(row)
    assert [row.y, row.x, row.intensity / 900] == pytest.approx([8.3, 7.8, 1], abs=1e-3)


def test_counts_under_the_offset(backend):
    frames = camera(np.random.default_rng(1), np.tile(500 * spot([8.3, 7.8]), (300, 1, 1)))
    assert (frames < 100).mean() > 0.25
    table = fit_frames(frames, backend=backend, **CAMERA)
    assert table.fit_ok.all()
    assert [table.x.mean(), table.intensity.mean() / 500] == pytest.approx([7.8, 1], abs=0.02)
    assert abs(table.background.mean()) < 0.05
    assert not fit_frames(frames, gain=2, offset=1000, backend=backend).fit_ok.any()


@pytest.mark.parametrize("apart", [2, 4, 4.5, 5, 6, 8])
@pytest.mark.parametrize("ratio", [1, 4])
def test_two_spots_in_one_box(apart, ratio, backend):
    """A good fit is on its own spot, or else is wide."""
    light = 10 + 2000 * (spot([12, 8], side=25) + ratio * spot([12, 8 + apart], side=25))
    frames = camera(np.random.default_rng(1), np.tile(light, (50, 1, 1)))
    options = {"filter": "dog", "sigma": 1.3, "threshold": 20, "batch": True, "backend": backend}
    table = voxpeak.find_peaks(frames, refine="gaussian", **options, **CAMERA).to_pandas()
    good = table.fit_ok == 1
    if apart == 2:
        assert good.all()
        assert (table.width_x > 1.1 * table.width_y).all()
    else:
        off = np.minimum(abs(table.x - 8), abs(table.x - 8 - apart))
        assert (off[good] < np.where(table.width_x[good] > 1.8, 1.5, 0.75)).all()
        assert good.all() or apart < 8
    parabola = voxpeak.find_peaks(frames, refine="parabola", **options).to_pandas()
    assert_same(columns(table[~good]), columns(parabola[~good]))


@pytest.mark.parametrize("options", [{}, CAMERA])
@pytest.mark.parametrize(
    ("ratio", "neighbours"),
    [
        (10, [(0, 6)]),
        (10, [(0, 7)]),
        (10, [(7, 0)]),
        (10, [(5, 5)]),
        (1, [(0, 5)]),
        (1, [(5, 0)]),
        (1, [(4, 4)]),
        (1, [(0, 5), (0, -5)]),
        (10, [(0, 0, 7)]),
        (10, [(7, 0, 0)]),
    ],
)
def test_a_neighbour_that_would_falsify_the_intensity(ratio, neighbours, options, backend):
    centre = np.array([8.1, 8.2, 7.9][: len(neighbours[0])])
    light = spot(centre) + ratio * sum(spot(centre + offset) for offset in neighbours)
    frames = camera(np.random.default_rng(1), np.array([10 + 3000 * light] * 20))
    assert not fit_frames(frames, backend=backend, **options).fit_ok.any()


@pytest.mark.parametrize("options", [{}, CAMERA])
@pytest.mark.parametrize("width", [1.3, 2])
def test_a_neighbour_in_a_line_does_not_pass_for_a_slope(width, options, backend):
    random = np.random.default_rng(1)
    own = spot([MIDDLE + 0.2], width)
    others = np.array([spot([MIDDLE + at * width], width) for at in np.linspace(3.3, 4.5, 50)])
    options = {"width": width, "backend": backend, **options}
    pairs = fit_frames(camera(random, 20 + 3000 * (own + others)), **options)
    assert pairs.fit_ok.mean() < 0.05
    slopes = np.linspace(0, 0.2 * own.max(), 50)[:, np.newaxis] * np.arange(SIDE)
    assert fit_frames(camera(random, 20 + 3000 * (own + slopes)), **options).fit_ok.mean() > 0.9


@pytest.mark.parametrize("options", [{}, CAMERA])
@pytest.mark.parametrize(("width", "apart"), [(1.3, 2.9), (2.5, 2.7), (2.5, 3.5)])
def test_two_peaks_do_not_each_get_the_light_of_both(width, apart, options, backend):
    random = np.random.default_rng(1)
    centres = 15 + random.uniform(-0.5, 0.5, (60, 2))
    angles = random.uniform(0, np.pi, 60)
    halves = apart * width / 2 * np.c_[np.sin(angles), np.cos(angles)]
    search = {"filter": "dog", "sigma": width, "threshold": 20, "batch": True, "backend": backend}

    def table_of(light):
        frames = camera(random, 20 + 2000 * width**2 * np.array(light))
        peaks = voxpeak.find_peaks(frames, refine="gaussian", **search, **options)
        return peaks.to_pandas(), np.bincount(peaks.items)[peaks.items]

    pairs = zip(centres - halves, centres + halves, strict=True)
    table, counts = table_of([spot(a, width, 31) + spot(b, width, 31) for a, b in pairs])
    assert (counts == 2).sum() > 60
    whole = 2000 * width**2 * (1 if options else 2)
    assert (table.intensity[counts == 2] > 1.5 * whole).mean() < 0.04
    table, _ = table_of([2 * spot(centre, 1.8 * width, 31) for centre in centres])
    assert table.fit_ok.mean() > 0.95


def airy_disc():
    distance = np.hypot(*(np.indices((SIDE, SIDE)) - 8.2))
    return (special.j1(distance) / distance) ** 2 / np.pi


@pytest.mark.parametrize("gain", [None, 1])
@pytest.mark.parametrize("photons", [1e3, 1e6])
@pytest.mark.parametrize(
    ("light", "options"),
    [
        (airy_disc(), {}),
        ((np.hypot(*(np.indices((SIDE, SIDE)) - 8.2)) < 2.5) / 20, {}),
        (spot([8.2, 8.2]) + spot([8.2, 8.2], 3), {}),
        (spot([8.2, 8.2]) + np.arange(SIDE) / 100, {}),
        (spot([8.2, 8.2]) + np.arange(SIDE) / 500, {"background": "flat"}),
        (spot([8.2, 8.2], 1.3 * 0.8) + 0.002, {"fixed_width": True}),
        (spot([8.2, 8.2], 1.3 * 1.2), {"fixed_width": True}),
        (spot([8.2, 8.2]) + 0.2 * spot([8, 14]) + 0.005, {}),
    ],
    ids=["rings", "bead", "halo", "slope", "slope as flat", "narrow", "wide", "faint neighbour"],
)
def test_spots_that_are_no_exact_gaussians_pass(light, options, photons, gain, backend):
    frames = np.random.default_rng(1).poisson(10 + photons * light, (20, SIDE, SIDE))
    table = fit_frames(frames, gain=gain, backend=backend, **options)
    assert table.fit_ok.all()
    assert abs(columns(table).mean(0) - 8.2).max() < 0.4


def test_axes_that_are_not_fitted(backend):
    image = 10 + 900 * spot([8.3, 7.8])
    plane = voxpeak.fit(image, [[8, 8]], width=1.3, backend=backend).to_pandas().iloc[0]
    for volume, position, width, names in [
        (image[np.newaxis], [0, 8, 8], 1.3, "yxz"),
        (image[:, np.newaxis], [8, 0, 8], 1.3, "zxy"),
        (np.stack([0 * image, image], -1), [8, 8, 1], (1.3, 1.3, 0), "zyx"),
    ]:
        row = voxpeak.fit(volume, [position], width=width, backend=backend).to_pandas().iloc[0]
        assert [row[names[0]], row[names[1]], row.intensity] == [plane.y, plane.x, plane.intensity]
        assert [row[f"width_{names[2]}"], row[f"error_{names[2]}"]] == [0, 0]


def test_width_is_in_the_unit_of_spacing(backend):
    options = {"width": 0.3, "spacing": (0.15, 0.2), "fixed_width": True, "backend": backend}
    row = fit_one(10 + 900 * spot([8.3, 7.8], (2, 1.5)), **options)
    assert [row.width_y, row.width_x, row.intensity] == pytest.approx([2, 1.5, 900], rel=1e-4)


def field(shape):
    random = np.random.default_rng(1)
    ndimage = pytest.importorskip("scipy.ndimage")
    light = ndimage.gaussian_filter(3000.0 * (random.random(shape) < 0.002), 1.3)
    return camera(random, 10 + light)


def test_fit_gives_what_the_search_does(backend):
    image = field((200, 150))
    found = voxpeak.find_peaks(
        image, filter="dog", sigma=1.3, snr=5, refine="gaussian", backend=backend
    )
    table = found.to_pandas().drop(columns=["value", "snr"])
    again = voxpeak.fit(image, found.coords + 0.3, width=1.3, backend=backend).to_pandas()
    good = table.fit_ok == 1
    assert 40 < good.sum() < len(table)
    pandas.testing.assert_frame_equal(again[good][table.columns], table[good], check_exact=True)
    assert_same(columns(again[~good]), found.coords[~good] + 0.3)
    assert_same(again.value, image[tuple(found.coords.T)].astype(float))


def test_positions_of_every_kind(backend):
    image = 10 + 900 * spot([0.3, 7.8])
    positions = [[-0.4, 8], [-0.6, 8], [0, 1e15], [-1e15, 8]]
    table = voxpeak.fit(image, positions, width=1.3, backend=backend).to_pandas()
    assert list(table.fit_ok) == [1, 0, 0, 0]
    assert columns(table)[1:].tolist() == positions[1:]
    assert list(voxpeak.fit(image, np.empty((0, 2)), width=1.3).to_pandas()) == list(table)
    for wrong in ([[0, np.nan]], [[0, 1, 2]], [0, 8], np.ma.masked_less([[0, 8]], 1)):
        with pytest.raises(ValueError, match="position"):
            voxpeak.fit(image, wrong, width=1.3, backend=backend)


@pytest.mark.parametrize(("shape", "chunks"), [((200, 150), (37, 4)), ((20, 60, 50), (7, 25, 30))])
def test_on_dask(shape, chunks):
    image = field(shape)
    lazy = pytest.importorskip("dask.array").from_array(image, chunks)
    options = {"filter": "gaussian", "sigma": 0.6, "snr": 6, "refine": "gaussian", "width": 1.8}
    expected = voxpeak.find_peaks(image, **options, **CAMERA).to_pandas()
    assert expected.fit_ok.sum() > 20
    found = voxpeak.find_peaks(lazy, **options, **CAMERA).to_pandas()
    pandas.testing.assert_frame_equal(found, expected, check_exact=True)


@pytest.mark.parametrize("batch", [False, True])
def test_fit_on_dask(batch):
    image = field((20, 60, 50))
    random = np.random.default_rng(1)
    found = voxpeak.find_peaks(image, filter="dog", sigma=1.3, snr=5).coords
    positions = np.vstack([found, random.integers(0, 20, (20, 3))]).astype(float)
    positions[:, 1:] += random.uniform(-0.7, 0.7, (len(positions), 2))
    positions[-2:, 2] = -3.1, 1e9
    options = {"width": 1.3, "batch": batch, "mask": random.random(image.shape) < 0.98, **CAMERA}
    expected = voxpeak.fit(image, positions, **options)
    assert 20 < expected["fit_ok"].sum() < len(expected)
    lazy = pytest.importorskip("dask.array").from_array(image, (7, 25, 3))
    fitted = voxpeak.fit(lazy, positions, **options)
    assert_same_peaks(fitted, expected)
    pandas.testing.assert_frame_equal(fitted.to_pandas(), expected.to_pandas(), check_exact=True)
    assert len(voxpeak.fit(lazy, positions[:0], **options)) == 0


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"width": None}, "width"),
        ({"width": 0}, "width"),
        ({"width": -1}, "width"),
        ({"width": np.nan}, "width"),
        ({"width": (0, 0, 65)}, "width"),
        ({"width": 11}, "width"),
        ({"width": None, "filter": "dog", "sigma": 11}, "width"),
        ({"gain": 0}, "gain"),
        ({"gain": -2}, "gain"),
        ({"gain": np.inf}, "gain"),
        ({"gain": 1, "offset": np.nan}, "offset"),
        ({"gain": 1, "read_noise": -1}, "read_noise"),
        ({"read_noise": 1}, "read_noise"),
        ({"background": "curved"}, "background"),
        ({"refine": "parabola"}, "width"),
        ({"refine": None, "width": None, "gain": 2}, "gain"),
    ],
)
def test_errors_name_the_option(options, name):
    with pytest.raises(ValueError, match=name):
        voxpeak.find_peaks(np.zeros((4, 4, 4)), **{"refine": "gaussian", "width": 1, **options})
