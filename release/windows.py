"""The Python package on Windows, whose python.exe has neither UTF-8 paths nor our locale."""

import locale
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import voxpeak


def check_files(folder: Path, command: str) -> None:
    image = np.random.default_rng(1).integers(0, 60000, (8, 300, 400), np.uint16)
    source, listed = folder / "細胞.npy", folder / "細胞.csv"
    np.save(source, image)
    peaks = voxpeak.find_peaks(source, radius=2, refine="parabola")
    assert len(peaks) > 1000
    assert np.array_equal(peaks.coords, voxpeak.find_peaks(image, radius=2).coords)

    search = [command, "find", str(source), "--radius", "2", "--refine", "parabola", "--quiet"]
    expected = subprocess.run(search, capture_output=True, check=True).stdout
    locale.setlocale(locale.LC_ALL, "de-DE")
    for _ in ("new", "replaced"):
        peaks.save(listed)
        assert listed.read_bytes() == expected
    assert locale.localeconv()["decimal_point"] == ","

    # As a spreadsheet would, this keeps others from replacing the file.
    with listed.open("rb"):
        refusal = subprocess.run([*search, "-o", str(listed)], capture_output=True, check=False)
    assert b"Another program has it open" in refusal.stderr, refusal
    assert listed.read_bytes() == expected
    assert sorted(folder.iterdir()) == [listed, source]


with tempfile.TemporaryDirectory(prefix="Größe 🔬") as name:
    check_files(Path(name), sys.argv[1])
print("The Python package works on", sys.platform)
