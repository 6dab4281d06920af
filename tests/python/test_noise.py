"""What `snr` makes of the kinds of image that people have, with default options."""

import numpy as np
import pytest

import voxpeak

ndimage = pytest.importorskip("scipy.ndimage")


def places(rng, shape, pitch, where=None):
    """A jittered grid of voxels."""
    grid = np.indices([max(side // pitch, 1) for side in shape]).reshape(len(shape), -1).T
    spread = np.minimum(shape, pitch // 2)
    found = grid * pitch + rng.integers(0, spread, grid.shape)
    return found if where is None else found[np.broadcast_to(where, shape)[tuple(found.T)]]


def spots(shape, at, heights, sigma):
    points = np.zeros(shape)
    points[tuple(at.T)] = heights
    volume = (np.sqrt(2 * np.pi) * sigma) ** len(shape)
    return ndimage.gaussian_filter(points, sigma, mode="constant") * volume


def lit(rng, level, at, sigma=1.3, strength=14):
    """A camera's image of spots that each stand equally far out of their own place's noise."""
    heights = strength * np.sqrt(level[tuple(at.T)]) * 1.8 / (1.8 * sigma) ** (level.ndim / 2)
    photons = rng.poisson(level + spots(level.shape, at, heights, sigma))
    return (100 + 2 * photons + rng.normal(0, 2, level.shape)).round().astype("u2")


def assert_finds(peaks, truth, within=2.5, false=2, recall=0.95):
    apart = np.linalg.norm(peaks.positions[:, None] - truth[None], axis=2)
    hits = (apart < within).any(axis=0).sum()
    assert len(peaks) - hits <= false
    assert hits >= recall * len(truth)


def glowing_cells(shape, blur=5):
    y, x = np.indices(shape[-2:])
    glow = sum(
        height * (np.hypot(y - 64, x - middle) < 42) for middle, height in [(64, 40), (192, 120)]
    )
    return np.broadcast_to(5 + ndimage.gaussian_filter(1.0 * glow, blur), shape), glow > 0


@pytest.mark.parametrize("shape", [(128, 256), (16, 128, 256)])
def test_glowing_cells_have_their_spots_and_no_others(shape):
    rng = np.random.default_rng(1)
    level, inside = glowing_cells(shape)
    truth = places(rng, shape, 16, inside)
    image = lit(rng, level, truth)
    options = {"filter": "dog", "sigma": 1.3, "snr": 5}
    assert_finds(voxpeak.find_peaks(image, **options), truth)
    assert len(voxpeak.find_peaks(image, noise="global", **options)) > len(truth) + 20
    assert len(voxpeak.find_peaks(lit(rng, level, truth[:0]), **options)) <= 2


@pytest.mark.parametrize("shape", [(256, 256), (12, 128, 128)])
@pytest.mark.parametrize("width", [1, 3])
@pytest.mark.parametrize("noise", ["local", "pixel"])
def test_hot_pixels_and_cosmic_rays_hide_no_spots(shape, width, noise):
    rng = np.random.default_rng(1)
    truth = places(rng, shape, 64)
    image = lit(rng, np.full(shape, 50.0), truth)
    is_hot = np.zeros(shape[-2:], bool)
    for y, x in truth[:, -2:]:
        is_hot[y + 12, x + 12 : x + 12 + width] = True
    image[..., is_hot] += rng.integers(3000, 6000, is_hot.sum(), "u2")
    peaks = voxpeak.find_peaks(image, filter="dog", sigma=1.3, snr=5, noise=noise)
    is_on_hot = is_hot[tuple(peaks.coords[:, -2:].T)]
    assert_finds(peaks[~is_on_hot], truth, recall=1)


@pytest.mark.parametrize("kind", ["dog", "log"])
@pytest.mark.parametrize(("level", "flaw", "minima"), [(10000, 0, False), (100, 4095, True)])
def test_a_bad_pixel_of_the_other_sign_has_no_peaks_around_it(level, flaw, minima, kind):
    image = np.random.default_rng(1).poisson(level, (256, 256)).astype("u2")
    image[20::61, 20::61] = flaw
    assert len(voxpeak.find_peaks(image, filter=kind, sigma=1.3, snr=5, minima=minima)) == 0


def test_faint_spots_beside_bright_ones_are_no_side_lobes():
    bright = np.indices((6, 6)).reshape(2, -1).T * 40 + 20
    faint = bright + np.array([0, 8])
    light = 50 + spots((256, 256), bright, 3000, 1.3) + spots((256, 256), faint, 70, 1.3)
    image = np.random.default_rng(1).poisson(light)
    peaks = voxpeak.find_peaks(image, filter="dog", sigma=1.3, snr=5)
    assert_finds(peaks, np.concatenate([bright, faint]), recall=1)


@pytest.mark.parametrize("kind", ["gaussian", "dog", "log"])
@pytest.mark.parametrize("degrees", [0, 20, 45, 70])
@pytest.mark.parametrize("is_masked", [False, True])
def test_a_filament_has_no_peaks_along_it_or_where_it_leaves(degrees, is_masked, kind):
    y, x = np.indices((160, 160)) - 80
    across = x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees))
    image = np.random.default_rng(1).poisson(10 + 600 * np.exp(-(across**2) / (2 * 1.3**2)))
    mask = np.hypot(y, x) < 60 if is_masked else None
    peaks = voxpeak.find_peaks(image, filter=kind, sigma=1.3, snr=5, mask=mask)
    assert len(peaks) <= (0 if degrees == 0 else 3)


def test_the_dark_planes_beside_a_layer_have_no_peaks():
    z = np.arange(20)
    glow = 2 + 300 * ndimage.gaussian_filter1d(1.0 * ((z >= 5) & (z < 12)), 1)
    image = np.random.default_rng(1).poisson(np.broadcast_to(glow[:, None, None], (20, 96, 96)))
    assert len(voxpeak.find_peaks(image, filter="dog", sigma=1.3, snr=5)) < 5


@pytest.mark.parametrize(("planes", "thickness"), [(17, 5), (30, 7)])
def test_a_layer_that_glows_keeps_its_spots(planes, thickness):
    rng = np.random.default_rng(1)
    depth = (np.arange(planes) - planes / 2)[:, None, None] / thickness
    level = np.broadcast_to(5 + 95 * np.exp(-(depth**2) / 2), (planes, 120, 120))
    truth = places(rng, level.shape, 12, level > 50)
    assert len(truth) > 30
    assert_finds(voxpeak.find_peaks(lit(rng, level, truth), filter="dog", sigma=1.3, snr=5), truth)


@pytest.mark.parametrize("kind", ["gaussian", "dog", "log"])
@pytest.mark.parametrize(("shape", "blur"), [((128, 256), 1), ((128, 256), 2), ((16, 128, 256), 2)])
def test_a_sharp_rim_has_its_spots_and_no_others(shape, blur, kind):
    rng = np.random.default_rng(1)
    level, inside = glowing_cells(shape, blur)
    truth = places(rng, shape, 16, inside)
    image = lit(rng, level, truth, strength=18)
    peaks = voxpeak.find_peaks(image, filter=kind, sigma=1.3, snr=5)
    assert_finds(peaks, truth, false=8 if len(shape) == 2 else 16)


@pytest.mark.parametrize("kind", ["gaussian", "dog", "log"])
@pytest.mark.parametrize(
    ("shape", "sigma"),
    [((20000,), 2), ((200, 200), 0.8), ((400, 400), 3), ((800, 800), 8), ((3, 160, 160), 1.3)],
)
def test_spots_of_any_width_are_found_with_every_filter(shape, sigma, kind):
    rng = np.random.default_rng(2)
    truth = places(rng, shape, round(24 * sigma) * (4 if len(shape) == 1 else 1))
    level = np.broadcast_to(np.linspace(400, 440, shape[-1]), shape)
    image = lit(rng, level, truth, sigma, strength=30)
    peaks = voxpeak.find_peaks(image, filter=kind, sigma=sigma, snr=5)
    assert_finds(peaks, truth, within=2 + sigma)


@pytest.mark.parametrize("radius", [3, 8, 11, 14])
def test_a_saturated_disc_is_no_ridge(radius):
    y, x = np.indices((144, 144))
    noise = np.random.default_rng(16).poisson(20, y.shape)
    image = np.where(np.hypot(y - 72, x - 72) < radius, 255, noise).astype("u1")
    peaks = voxpeak.find_peaks(image, filter="gaussian", sigma=1.3, snr=5)
    assert peaks.positions.tolist() == [[72, 72]]


def test_a_crowd_of_spots_is_no_noise():
    rng = np.random.default_rng(3)
    y, x = np.indices((256, 256))
    truth = places(rng, y.shape, 9, np.hypot(y - 128, x - 128) < 45)
    image = lit(rng, np.full(y.shape, 50.0), truth, strength=18)
    assert_finds(voxpeak.find_peaks(image, filter="dog", sigma=1.3, snr=5), truth)


def test_the_faces_have_no_more_false_peaks_than_the_inside():
    image = np.random.default_rng(4).normal(0, 1, (12, 256, 256))
    planes = voxpeak.find_peaks(image, filter="dog", sigma=1.3, snr=3).positions[:, 0]
    counts = np.bincount(planes.astype(int), minlength=12)
    assert counts[4:8].mean() > 5
    assert counts[[0, -1]].mean() < 2.5 * counts[4:8].mean()


NOISES = {
    "normal": lambda rng, shape: rng.normal(7, 3, shape),
    "correlated": lambda rng, shape: ndimage.gaussian_filter(rng.normal(0, 1, shape), 1),
    "counted": lambda rng, shape: rng.poisson(0.1, shape).astype("u1"),
    "three counts": lambda rng, shape: rng.poisson(3, shape).astype("u2"),
    "four counts": lambda rng, shape: rng.poisson(4.5, shape).astype("u2"),
    "ten counts": lambda rng, shape: rng.poisson(10, shape).astype("f4"),
    "flat-fielded": lambda rng, shape: rng.poisson(4, shape) / rng.normal(1, 0.02, shape),
    "rounded": lambda rng, shape: rng.normal(100, 2.2, shape).round().astype("u2"),
    "rounded and scaled": lambda rng, shape: (rng.normal(99, 2.2, shape).round() / 255).astype(
        "f4"
    ),
    "mostly rounded away": lambda rng, shape: rng.normal(100, 0.3, shape).round().astype("u1"),
    "mostly rounded away and scaled": lambda rng, shape: rng.normal(100, 0.2, shape).round() / 255,
    "rare and scaled": lambda rng, shape: rng.poisson(0.001, shape) / 255,
    "amplified": lambda rng, shape: 100 + 37 * rng.poisson(0.1, shape).astype("u2"),
    "clipped": lambda rng, shape: rng.normal(0, 5, shape).clip(0).astype("f4"),
}


@pytest.mark.parametrize("options", [{}, {"filter": "dog", "sigma": 1.5}])
@pytest.mark.parametrize("kind", NOISES)
def test_pure_noise_has_few_peaks_and_hides_no_spot(kind, options):
    image = NOISES[kind](np.random.default_rng(5), (512, 512))
    assert len(voxpeak.find_peaks(image, snr=5, **options)) <= 3
    truth = np.array([[100, 200], [400, 7]])
    height = max(40 * image.std(), 8 * np.diff(np.unique(image)).min())
    bright = image + spots(image.shape, truth, height, 1.5).astype(image.dtype)
    assert_finds(voxpeak.find_peaks(bright, snr=6, min_distance=4, **options), truth, false=0)


COUNTS = {
    "nearly flat": lambda rng, shape: rng.normal(100, 0.17, shape).round(),
    "quiet": lambda rng, shape: rng.normal(100.2, 0.2, shape).round(),
    "half a count": lambda rng, shape: rng.normal(100, 0.6, shape).round(),
    "rare": lambda rng, shape: rng.poisson(0.001, shape),
    "three counts": lambda rng, shape: rng.poisson(3, shape),
}


@pytest.mark.parametrize("options", [{}, {"minima": True}, {"filter": "dog", "sigma": 1.3}])
@pytest.mark.parametrize("shape", [(2**18,), (512, 512), (16, 128, 128)])
@pytest.mark.parametrize("kind", COUNTS)
def test_counts_have_the_same_snr_at_any_scale_and_in_any_type(kind, shape, options):
    counts = COUNTS[kind](np.random.default_rng(17), shape).astype("u2")
    counts.flat[[5000, 90000]] = [200, 0]
    plain = voxpeak.find_peaks(counts, snr=1, **options)
    assert (plain["snr"] > 6).sum() <= 5
    for scaled in [16 * counts, counts.astype("f4"), (counts / 255).astype("f4")]:
        peaks = voxpeak.find_peaks(scaled, snr=1, **options)
        np.testing.assert_allclose(np.sort(peaks["snr"])[-2:], np.sort(plain["snr"])[-2:], 0.01)


@pytest.mark.parametrize("options", [{}, {"filter": "dog", "sigma": 1.3}])
@pytest.mark.parametrize("side", [64, 512])
def test_dead_pixels_do_not_turn_photons_into_spots(side, options):
    image = 100 + np.random.default_rng(18).poisson(0.05, (side, side))
    image[1::101, 1::101] = 0
    assert len(voxpeak.find_peaks(image, snr=5, **options)) == 0


@pytest.mark.parametrize("options", [{}, {"filter": "gaussian", "sigma": 2}])
@pytest.mark.parametrize("dtype", ["f4", "u1"])
@pytest.mark.parametrize(("radius", "pitch"), [(0.5, 128), (2.5, 64), (3.1, 40)])
def test_the_contrast_of_a_drawing_is_no_step(radius, pitch, dtype, options):
    truth = places(np.random.default_rng(19), (384, 384), pitch) + 9
    image = np.ones((384, 384), bool)
    image[tuple(truth.T)] = False
    image = 200 * (ndimage.distance_transform_edt(image) < radius)
    peaks = voxpeak.find_peaks(image.astype(dtype), snr=5, **options)
    assert_finds(peaks, truth, false=0, recall=1)


def test_single_pixels_of_many_heights_are_no_counts():
    rng = np.random.default_rng(20)
    truth = places(rng, (512, 512), 36)
    image = np.zeros((512, 512), "f4")
    image[tuple(truth.T)] = rng.uniform(0.5, 1, len(truth))
    assert_finds(voxpeak.find_peaks(image, snr=5), truth, false=0, recall=1)


@pytest.mark.parametrize("kind", ["dog", "log"])
@pytest.mark.parametrize("dtype", ["f4", "u2"])
@pytest.mark.parametrize("slopes", [(0, 5), (0.11, 0.37), (-2, 1)])
def test_a_noiseless_ramp_has_only_its_spot(slopes, dtype, kind):
    y, x = np.indices((150, 200))
    truth = np.array([[60, 90]])
    image = 1000 + slopes[0] * y + slopes[1] * x + spots(y.shape, truth, 300, 2)
    peaks = voxpeak.find_peaks(image.astype(dtype), filter=kind, sigma=2, snr=5)
    assert peaks.positions.tolist() == truth.tolist()


def test_broad_objects_are_no_background_without_a_filter():
    rng = np.random.default_rng(6)
    truth = np.array([[80, 90], [200, 210]])
    image = spots((300, 300), truth, 40, 12) + rng.normal(10, 1, (300, 300))
    peaks = voxpeak.find_peaks(image, snr=6, min_distance=60)
    assert_finds(peaks, truth, within=12, false=0)
    assert peaks.threshold == voxpeak.find_peaks(image, snr=6, noise="global").threshold


def test_pixel_noise_finds_objects_that_fill_the_image():
    rng = np.random.default_rng(7)
    truth = places(rng, (256, 256), 32) + 8
    image = rng.poisson(20 + spots((256, 256), truth, rng.uniform(30, 100, len(truth)), 5))
    options = {"filter": "dog", "sigma": 5, "snr": 5, "min_distance": 12}
    assert_finds(voxpeak.find_peaks(image, noise="pixel", **options), truth, within=6)


def test_a_few_empty_tiles_tell_objects_from_noise():
    rng = np.random.default_rng(7)
    y, x = np.indices((480, 480))
    truth = places(rng, y.shape, 32, (y > 130) | (x > 190))
    image = rng.poisson(20 + spots(y.shape, truth, rng.uniform(100, 300, len(truth)), 5))
    peaks = voxpeak.find_peaks(image, filter="dog", sigma=5, snr=5, min_distance=12)
    assert_finds(peaks, truth, within=6)


@pytest.mark.parametrize("flaw", ["frame", "hot pixels"])
def test_odd_tiles_do_not_hide_smooth_noise(flaw):
    rng = np.random.default_rng(15)
    image = ndimage.gaussian_filter(rng.normal(0, 1, (480, 480)), 1.5)
    options = {"filter": "dog", "sigma": 1.3, "snr": 5}
    noise = voxpeak.find_peaks(image, **options).noise
    if flaw == "frame":
        image[:11] = image[-11:] = image[:, :11] = 0.01
    else:
        image[tuple(places(rng, image.shape, 80).T)] += 0.5
    assert voxpeak.find_peaks(image, **options).noise == pytest.approx(noise, rel=0.05)


@pytest.mark.parametrize("noise", ["auto", "local", "pixel", "global"])
@pytest.mark.parametrize("options", [{}, {"filter": "log", "sigma": 1.5}])
def test_the_column_is_the_snr_at_which_a_peak_would_just_pass(noise, options):
    image = np.random.default_rng(8).poisson(0.5, (90, 120)).astype("i2")
    low = voxpeak.find_peaks(image, snr=-1, noise=noise, ties="last", **options)
    high = voxpeak.find_peaks(image, snr=2.1, noise=noise, ties="last", **options)
    assert 0 < len(high) < len(low)
    np.testing.assert_array_equal(high.positions, low.positions[low["snr"] > 2.1])
    dark = voxpeak.find_peaks(-image, snr=2.1, noise=noise, ties="last", minima=True, **options)
    np.testing.assert_array_equal(dark["snr"], high["snr"])


def padded(rng, shape, has_data):
    truth = places(rng, shape, 20, ndimage.binary_erosion(has_data, iterations=3))
    return lit(rng, np.full(shape, 100.0), truth) * has_data, truth


@pytest.mark.parametrize("edge", ["slanted", "one row", "planes"])
def test_zeros_that_are_padding_are_blank(edge):
    z, y, x = np.indices((20, 128, 128))
    has_data = {"slanted": x + 0.2 * y < 70, "one row": y > 0, "planes": z < 13}[edge]
    image, truth = padded(np.random.default_rng(9), z.shape, has_data)
    options = {"filter": "dog", "sigma": 1.3, "snr": 5}
    peaks = voxpeak.find_peaks(image, **options)
    assert peaks.blank == 0
    assert_finds(peaks, truth)
    with_holes = voxpeak.find_peaks(np.where(has_data, image, np.nan), **options)
    np.testing.assert_array_equal(peaks["snr"], with_holes["snr"])
    assert voxpeak.find_peaks(image, blank=None, **options).blank is None
    assert voxpeak.find_peaks(image, filter="dog", sigma=1.3, threshold=5).blank is None


def test_a_fit_leaves_out_blank_voxels():
    truth = np.array([[20, 30]])
    image = lit(np.random.default_rng(14), np.full((40, 60), 50.0), truth, strength=60)
    image[:, 33:] = 0
    with_holes = np.where(image > 0, image, np.nan)
    expected = voxpeak.fit(with_holes, truth, width=1.3)["intensity"]
    assert expected > 0
    assert voxpeak.fit(image, truth, width=1.3, blank=0)["intensity"] == expected
    peaks = voxpeak.find_peaks(image, filter="dog", sigma=1.3, snr=8, refine="gaussian")
    assert peaks["intensity"] == pytest.approx(expected, rel=1e-3)


def test_a_score_map_keeps_its_threshold_among_zeros():
    scores = ndimage.gaussian_filter(np.random.default_rng(10).normal(0, 1, (30, 60, 60)), 1)
    among_zeros = voxpeak.find_peaks(np.pad(scores, [(10, 20), (0, 0), (0, 0)]), snr=4)
    assert among_zeros.threshold == voxpeak.find_peaks(scores, snr=4).threshold


def test_objects_on_a_ground_of_zeros_are_no_padding():
    rng = np.random.default_rng(11)
    truth = places(rng, (256, 256), 64) + 16
    y, x = np.indices((256, 256))
    drawn = spots(y.shape, truth, 200, 2)
    discs = spots(y.shape, truth, 1, 8) > 0.5
    for image in [drawn.astype("f4"), drawn.astype("u1"), (drawn * (drawn > 40)).astype("u1")]:
        peaks = voxpeak.find_peaks(image, filter="dog", sigma=2, snr=5)
        assert peaks.blank is None
        assert_finds(peaks, truth, false=0, recall=1)
    for image in [
        discs * rng.normal(100, 5, y.shape),
        np.hypot(y - 128, x - 128) < 90,
        ndimage.distance_transform_edt(np.hypot(y - 128, x - 128) < 90),
        rng.poisson(0.02, y.shape),
    ]:
        assert voxpeak.find_peaks(1.0 * image, snr=5).blank is None


def test_each_item_of_a_batch_has_its_own_noise_and_blank():
    rng = np.random.default_rng(12)
    x = np.indices((128, 128))[1]
    frames = [padded(rng, x.shape, x < 80)[0], rng.poisson(0.3, x.shape).astype("u2")]
    options = {"filter": "dog", "sigma": 1.3, "snr": 2}
    both = voxpeak.find_peaks(np.stack(frames), batch=True, **options)
    np.testing.assert_array_equal(both.blank, [0, np.nan])
    for item, frame in enumerate(frames):
        alone = voxpeak.find_peaks(frame, **options)
        np.testing.assert_array_equal(both["snr"][both.items == item], alone["snr"])


def test_a_mask_of_single_voxels_still_has_a_noise():
    rng = np.random.default_rng(13)
    truth = np.array([[20, 30], [70, 41]])
    mask = np.zeros((100, 100), bool)
    mask[tuple(truth.T)] = mask[50, 50] = True
    image = lit(rng, np.full(mask.shape, 50.0), truth, strength=30)
    peaks = voxpeak.find_peaks(image, filter="dog", sigma=1.3, snr=5, mask=mask)
    assert_finds(peaks, truth, false=0, recall=1)


@pytest.mark.parametrize(
    ("dtype", "options", "words"),
    [
        ("u1", {"noise": "tiles"}, "noise"),
        ("u1", {"blank": 256}, "blank.*uint8"),
        ("u2", {"blank": -1}, "blank.*uint16"),
        ("i4", {"blank": 0.5}, "blank.*int32"),
        ("i4", {"blank": np.nan}, "blank.*int32"),
        ("f2", {"blank": 1e9}, "blank.*float16"),
        ("f4", {"blank": "zero"}, "blank"),
    ],
)
def test_bad_values_are_named(dtype, options, words):
    with pytest.raises((ValueError, TypeError), match=words):
        voxpeak.find_peaks(np.zeros((8, 8), dtype), snr=5, **options)
