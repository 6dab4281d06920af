"""Times whole jobs on other data and with other options, against the job itself.

Each input has 512 MiB. A case with far more peaks than its job is expected to take longer.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from jobs import JOBS, Backend, Job, parser_for
from simulations import Photons, tiled

Case = tuple[str, Any, dict[str, Any]]  # its title, its image, and the options that differ

OTHER_OPTIONS: dict[str, dict[str, tuple[Any, ...]]] = {
    "bare": {},
    "spots": {"sigma": (0.8, 2.9, 4)},
    "sigma-3": {"sigma": (2, 2.9, 4, 6, 16, 100)},
    "nuclei": {"min_distance": (3, 50)},
    "saturated": {"ties": ("merge",)},
    "movie": {"sigma": (0.8, 2.9, 4), "min_distance": (5,)},
    "particles": {"min_distance": (3, 30)},
    "greedy": {"min_distance": (3, 30), "top": (50, 50000)},
}


def other_values(job: Job, image: Any, arrays: Any) -> Iterator[Case]:
    """Images of the same objects."""
    if image.dtype == "u2":
        yield "uint8", arrays.concatenate([image.clip(0, 255).astype("u1")] * 2), {}
        yield "int16", image.astype("i2"), {}
    floats = image[: len(image) * image.itemsize // 4].astype("f4")
    if image.dtype == "u2":
        yield "float32", floats, {}
    floats[arrays.random.default_rng(1).random(floats.shape, "f4") < 0.01] = arrays.nan
    yield "float32, 1% NaN", floats, {}
    yield "rows of an odd length", arrays.ascontiguousarray(image[..., :-1]), {}
    mask = arrays.zeros(image.shape, bool)
    mask[..., : image.shape[-1] * 3 // 4] = True
    yield "a mask", image, {"mask": mask}
    yield "a quarter padded with 0", image * mask, {}
    if "threshold" not in job.options:
        yield "minima", 1000 - image, {"minima": True}
    else:
        level = (0 if "filter" in job.options else 1000) - job.options["threshold"]
        yield "minima", 1000 - image, {"minima": True, "threshold": level}


def other_scenes(job: Job, backend: Backend) -> Iterator[Case]:
    if not isinstance(job.image, Photons):
        return
    if "snr" in job.options:
        for times in (10, 100):
            crowded = replace(job.image, one_in=job.image.one_in / times)
            yield f"{times} times the objects", backend.simulate(crowded), {}
    if job.options.get("batch"):
        frames = job.image.simulate()[:128]
        for side in (32, 100, 2048):
            shape = (2**28 // side**2, side, side)
            image = tiled(frames[: shape[0], :side, :side], shape)
            yield f"frames of {side} x {side}", backend.arrays.asarray(image), {}


def cases(name: str, image: Any, backend: Backend) -> Iterator[Case]:
    for option, values in OTHER_OPTIONS[name].items():
        yield from ((f"{option}={value}", image, {option: value}) for value in values)
    yield from other_values(JOBS[name], image, backend.arrays)
    yield from other_scenes(JOBS[name], backend)


def main() -> None:
    arguments = parser_for(__doc__, OTHER_OPTIONS).parse_args()
    backend = Backend(arguments.backend)
    backend.runs //= 3
    for name in arguments.only:
        options, plain = JOBS[name].options, backend.simulate(JOBS[name].image)
        count, own = backend.search(plain, options)
        print(f"{name:<32}{count:9} peaks{own:10.2f} ms")
        for title, image, changes in cases(name, plain, backend):
            count, ms = backend.search(image, options | changes)
            print(f"  {title:<30}{count:9} peaks{ms:10.2f} ms{ms / own:7.1f} x", flush=True)


if __name__ == "__main__":
    main()
