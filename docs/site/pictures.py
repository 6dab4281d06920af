"""Draws the manual's pictures, from what the examples of its pages really give.

Usage: pictures.py, in the environment that `make manual-pictures` sets.

The tutorial's pictures are the figures that its own code shows. The others are drawn here, from the
files and the variables that each page's examples leave. All images are the simulations of
docs/samples.py, except for the Hubble eXtreme Deep Field that comes with scikit-image.
"""

import contextlib
import io
import os
import re
import subprocess
import tempfile
import warnings
from pathlib import Path
from typing import Any

import manual
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import samples
import starfile
from matplotlib.patches import Circle
from PIL import Image

import voxpeak

DOCS = Path(__file__).resolve().parents[1]
STYLE = {"figure.figsize": (7.2, 3.5), "figure.constrained_layout.use": True, "font.size": 10}
STYLE |= {"axes.spines.top": False, "axes.spines.right": False, "axes.titlesize": 10}


def shrink(source: Any, name: str, colours: int = 128) -> None:
    """A palette makes the file of a noisy image several times as small."""
    picture = Image.open(source).convert("RGB")
    picture.quantize(colours, Image.Quantize.MAXCOVERAGE, kmeans=4).save(DOCS / name, optimize=True)


def save(name: str) -> None:
    drawn = io.BytesIO()
    plt.savefig(drawn, dpi=100, bbox_inches="tight", pad_inches=0.03)
    plt.close()
    shrink(drawn, name)


def run(page: str) -> dict[str, Any]:
    """Runs a page's examples, and saves each figure as the picture that follows its block."""
    names: dict[str, Any] = {}
    lines = (DOCS / page).read_text("utf-8").splitlines()
    for command in manual.commands_of(DOCS / page):
        subprocess.run(f"{command} --quiet", shell=True, check=True)
    for block in manual.examples("python", page=DOCS / page):
        with contextlib.redirect_stdout(None):
            exec(block.code, names)
        if plt.get_fignums():
            save(re.findall(r"\]\((.*\.png)\)", "\n".join(lines[block.line :]))[0])
    return names


def panels(count: int = 1, width: float = 4.6, height: float = 3.5) -> Any:
    return plt.subplots(1, count, figsize=(width, height))[1]


def show(plot: Any, image: Any, title: str = "", **style: Any) -> Any:
    """A volume is shown as its maximum projection."""
    plot.imshow(image.max(0) if image.ndim == 3 else image, **{"cmap": "gray", **style})
    plot.set(title=title, autoscale_on=False)
    plot.set_axis_off()
    return plot


def ring(plot: Any, peaks: Any, radii: Any) -> None:
    for x, y, radius in np.broadcast(peaks["x"], peaks["y"], radii):
        plot.add_patch(Circle((x, y), radius, fill=False, color="orange"))


def draw_sizes(plot: Any, title: str = "") -> None:
    sizes = pd.read_csv("sizes.csv")
    ring(show(plot, voxpeak.open("mixed.tif")[:], title), sizes, 1.5 * sizes.sigma_x)


def draw_particles(plot: Any, title: str = "") -> None:
    picks = starfile.read("picks.star").rename(
        columns={"rlnCoordinateX": "x", "rlnCoordinateY": "y"}
    )
    ring(show(plot, voxpeak.open("scores.mrc")[:], title), picks, 2.8)


def draw_gallery() -> None:
    names = run("gallery.md")
    ring(show(panels(), voxpeak.open("spots.tif")[:]), pd.read_csv("spots.csv"), 3.5)
    save("gallery-spots.png")

    rna, cells = voxpeak.open("cells.tif")[1], voxpeak.open("masks.tif")[:]
    plot, spots = show(panels(height=4.6), rna), pd.read_csv("rna.csv")
    plot.contour(cells > 0, [0.5], colors="deepskyblue", linewidths=1)
    ring(plot, spots, 3)
    for label, count in pd.read_csv("cells.csv").to_numpy():
        y, x = np.argwhere(cells == label).min(0)
        plot.text(x, y, count, color="white", va="top", weight="bold")
    save("gallery-counts.png")

    plot = show(panels(), voxpeak.open("movie.tif")[-1], vmax=900)
    for _, track in names["tracks"].groupby("particle"):
        plot.plot(track.x, track.y, color="orange", linewidth=1)
    plot.annotate("hot pixel", (58.5, 44), color="white", ha="right", va="center")
    save("gallery-molecules.png")

    nuclei = pd.read_csv("nuclei.csv")
    show(panels(), voxpeak.open("nuclei.tif")[:]).plot(nuclei.x, nuclei.y, "o", color="darkorange")
    save("gallery-nuclei.png")

    draw_sizes(panels())
    save("gallery-sizes.png")

    left, right = panels(2, 6.4, 3.2)
    show(left, names["depth"]).plot(names["seeds"]["x"], names["seeds"]["y"], "o", c="darkorange")
    show(right, np.ma.masked_equal(names["nuclei"], 0), cmap=plt.cm.tab10.with_extremes(bad="k"))
    save("gallery-seeds.png")

    draw_particles(panels())
    save("gallery-particles.png")

    keypoints = names["keypoints"]
    for plot, heat_map, (y, x) in zip(
        panels(3, 6.4, 2.2), names["heat_maps"], keypoints, strict=True
    ):
        show(plot, heat_map).plot(x, y, "+", color="darkorange", markersize=22)
    save("gallery-heat-maps.png")

    left, middle, right = panels(3, 9, 2.5)
    ring(show(left, rna, "Spots in cells"), spots, 3.2)
    left.set(xlim=(120, 360), ylim=(300, 120))
    draw_sizes(middle, "Nuclei of mixed size")
    draw_particles(right, "Particles in a score map")
    save("overview.png")


def draw_filters() -> None:
    rna = voxpeak.open("cells.tif")[1, 120:240, 180:300]
    first, *others = panels(4, 7.6, 2.2)
    show(first, rna, "The image")
    for plot, (name, sigma) in zip(
        others, {"dog": 1.3, "log": 1.6, "gaussian": 1.3}.items(), strict=True
    ):
        show(plot, voxpeak.filter(rna, name, sigma), name, vmin=0)
    save("filters.png")


def draw_blobs() -> None:
    names = run("blobs.md")
    blobs = names["blobs"]
    ring(show(panels(width=6, height=4.5), names["sky"]), blobs, 2 * blobs["sigma_x"])
    save("blobs.png")


def draw_prominence() -> None:
    line, plot = [1, 9, 5, 7, 2, 8, 1], panels(height=2.4)
    peaks = voxpeak.find_peaks(line, prominence=0)
    plot.plot(line, "o-")
    for x, top, drop in zip(peaks["x"], peaks["value"], peaks["prominence"], strict=True):
        plot.vlines(x, top - drop, top, color="darkorange")
        plot.text(x + 0.05, top - drop, f"{drop:g}", color="darkorange", weight="bold")
    plot.set(xlabel="index", ylabel="value")
    save("prominence.png")


def main() -> None:
    plt.switch_backend("agg")
    plt.style.use(STYLE)
    warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        samples.write_samples(Path())
        run("tutorial.md")
        draw_gallery()
        draw_filters()
        draw_blobs()
        draw_prominence()
        subprocess.run(["voxpeak", "demo", "."], check=True, stdout=subprocess.DEVNULL)
        shrink("preview.png", "demo.png")


if __name__ == "__main__":
    main()
