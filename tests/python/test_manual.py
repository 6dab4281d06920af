"""Runs the examples of every page of the manual, and those in examples/.

The variables are those of `make check`: VOXPEAK is the command, CC and VOXPEAK_NVCC the compilers.
"""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import c_reference
import manual
import numpy as np
import options
import pytest
import samples
import specimens
from manual import TOP
from support import without_gpu

NO_GPU = 77
# The toolkit's page defines a record that the others use.
CUDA_PAGES = sorted(manual.pages_with("cpp", "cuda"), key=lambda page: page.name != "toolkit.md")
EXAMPLES = [
    manual.Block(path, 1, "cuda" if path.suffix == ".cu" else "c", path.read_text("utf-8"))
    for path in sorted(TOP.glob("examples/*.c*"))
]
WHOLE_PROGRAMS = list(filter(manual.is_whole_program, manual.BLOCKS + EXAMPLES))


def each(name, values):
    return pytest.mark.parametrize(name, values, ids=lambda it: getattr(it, "page", it).name)


def setting(name):
    return os.environ.get(name) or pytest.skip(f"{name} is not set")


def run(arguments, folder, **variables):
    options = {"capture_output": True, "text": True, "errors": "replace", "timeout": 300}
    done = subprocess.run(arguments, cwd=folder, env=os.environ | variables, **options)
    if done.returncode == NO_GPU:
        without_gpu(done.stderr.strip())
    assert done.returncode == 0, f"{arguments}: {done.stdout}{done.stderr}"
    return done


def build(folder, language, code):
    """Returns a function that runs the program, which must not complain."""
    library = str(Path(setting("VOXPEAK_LIBRARY_DIR")).absolute())
    if language == "c":
        source, compiler = "example.c", f"{setting('CC')} -std=c11 -pedantic-errors -Werror"
    else:
        source, compiler = "example.cu", f"{setting('VOXPEAK_NVCC')} -std=c++17"
    (folder / source).write_text(code, "utf-8")
    flags = [f"-I{TOP}/include", f"-I{TOP}/tests", f"-L{library}", "-lvoxpeak"]
    flags += ["-lvoxpeak-io"] * ("vxp_file" in code)
    run([*shlex.split(compiler), "-o", "example", source, *flags], folder)
    path = os.pathsep.join(filter(None, [library, os.environ.get("LD_LIBRARY_PATH")]))

    def start(*arguments, backend="auto"):
        done = run(["./example", *arguments], folder, LD_LIBRARY_PATH=path, VOXPEAK_BACKEND=backend)
        assert done.stderr == ""

    return start


@pytest.fixture(scope="module")
def c_fragments(tmp_path_factory):
    code = manual.program_of(manual.pages_with("c"), ["c"])
    return build(tmp_path_factory.mktemp("c"), "c", code)


@pytest.fixture(scope="module")
def cuda_fragments(tmp_path_factory):
    code = manual.program_of(CUDA_PAGES, ["c", "cpp", "cuda"])
    return build(tmp_path_factory.mktemp("cuda"), "cuda", code)


@each("page", manual.pages_with("c"))
def test_c(page, c_fragments, backend):
    c_fragments(page.name, backend=backend)


@each("page", CUDA_PAGES)
def test_cpp_and_cuda(page, cuda_fragments):
    cuda_fragments(page.name, backend="cuda" if manual.examples("cuda", page=page) else "auto")


@each("program", WHOLE_PROGRAMS)
def test_whole_program(program, tmp_path):
    build(tmp_path, program.language, program.code)()


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    written = tmp_path_factory.mktemp("inputs")
    specimens.write_specimens(written)
    return written


@pytest.fixture
def folder(inputs, tmp_path, monkeypatch):
    shutil.copytree(inputs, tmp_path, copy_function=os.link, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def scheduler():
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with distributed.LocalCluster(n_workers=1, processes=False, **local) as cluster:
        yield cluster.scheduler_address


def assert_near(positions, truth, tolerance):
    """One position for each object, in any order."""
    assert len(positions) == len(truth)
    errors = np.abs(np.asarray(positions)[:, np.newaxis] - truth).max(-1)
    assert errors.min(0).max() <= tolerance


def listed(name):
    table = np.genfromtxt(name, delimiter=",", names=True)
    return np.transpose([table[axis] for axis in "zyx" if axis in table.dtype.names])


def assert_cells_are_counted():
    cells, spots = (
        np.genfromtxt(name, delimiter=",", names=True) for name in ("cells.csv", "rna.csv")
    )
    assert cells["label"].tolist() == list(range(1, 10))
    np.testing.assert_allclose(cells["count"], samples.CELL_COUNTS, rtol=0.05)
    assert len(spots) == cells["count"].sum()
    assert np.nanmedian(spots["width_x"]) == pytest.approx(1.3, rel=0.1)
    assert np.nanmedian(spots["intensity"]) == pytest.approx(250 * 2 * np.pi * 1.3**2, rel=0.15)


@each("page", [page for page in manual.PAGES if manual.commands_of(page)])
def test_shell(page, folder):
    path = f"{Path(setting('VOXPEAK')).parent}{os.pathsep}{os.environ['PATH']}"
    if missing := os.environ.get("VOXPEAK_BUILT_WITHOUT", "").strip():
        pytest.skip(f"built without {missing}")
    for command in manual.commands_of(page):
        run(["sh", "-c", command], folder, PATH=path)
    if page.name in ("gallery.md", "tutorial.md"):
        assert_cells_are_counted()
    if page.name == "gallery.md":
        assert_near(listed("spots.csv"), samples.SPOTS, 0.2)
        assert_near(listed("nuclei.csv"), samples.NUCLEI, 2)
        assert_near(listed("sizes.csv"), samples.MIXED_NUCLEI, 2)
        diameters = (
            3 * 0.5 * np.sort(np.genfromtxt("sizes.csv", delimiter=",", names=True)["sigma_x"])
        )
        np.testing.assert_allclose(diameters, samples.MIXED_DIAMETERS, rtol=0.15)
        assert_near(
            np.loadtxt("picks.star", comments=("#", "_", "data", "loop"), usecols=(2, 1, 0)),
            samples.PARTICLES,
            0.1,
        )
    if page.name == "prominence.md":
        assert_near(listed("nuclei.csv"), samples.NUCLEI, 8)


@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
@each("page", manual.pages_with("python"))
def test_python(page, folder, scheduler):
    pytest.importorskip("pandas")
    pytest.importorskip("matplotlib").use("agg")
    blocks, names = manual.examples("python", page=page), {"scheduler": scheduler}
    for block in blocks:
        for module in re.findall(r"^(?:import|from) (skimage|torch|trackpy)\b", block.code, re.M):
            pytest.importorskip(module)
        exec(compile("\n" * (block.line - 1) + block.code, page, "exec"), names)
    if page.name == "tutorial.md":
        assert_cells_are_counted()
        assert names["spot"].argmax() // 15 == 7
        assert f"put {str(samples.CELL_COUNTS[:-1])[1:-1]} and" in page.read_text("utf-8")
        names["plt"].close("all")
    if page.name == "gallery.md":
        np.testing.assert_allclose(names["keypoints"], samples.KEYPOINTS, atol=0.1)
        tracks = [track[["y", "x"]].to_numpy() for _, track in names["tracks"].groupby("particle")]
        true_tracks = samples.MOLECULES.swapaxes(0, 1).reshape(len(tracks), -1)
        assert_near(np.reshape(tracks, true_tracks.shape), true_tracks, 0.15)
        labels = sorted(names["nuclei"][centre] for centre, _, _ in samples.CLUMPS)
        assert labels == list(range(1, len(names["seeds"]) + 1))
    if page.name in ("README.md", "dask.md", "memory.md", "python.md", "thresholds.md"):
        assert_near(names["peaks"].coords, samples.SPOTS, 1)
    if page.name == "python.md":
        assert_near(listed("spots.csv"), samples.SPOTS, 0.2)
        assert names["average_spot"].argmax() == 7**3 // 2
    if page.name == "peaks.md":
        assert names["peaks"]["x"].tolist() == [4.5, 1]
    if page.name == "switching.md":
        assert_near(names["blobs"][:, :2], samples.MIXED_NUCLEI, 2)


def test_no_page_or_language_is_passed_over():
    in_readme = re.findall(r"^\| \[.*?\]\((docs/.*?)\)", manual.README.read_text("utf-8"), re.M)
    assert sorted(TOP / name for name in in_readme) == manual.PAGES[1:]
    assert {block.language for block in manual.BLOCKS} <= {"", "c", "cpp", "cuda", "python", "sh"}


def test_every_function_is_in_the_reference():
    folder = TOP / "include/voxpeak"
    headers = "".join(path.read_text("utf-8") for path in folder.glob("*.h"))
    functions = re.findall(r"^VXP_(?:API|INLINE) [^(]*?(\w+)\(", headers, re.M)
    entries = re.findall(r"\{c:function\} [^(]*?(\w+)\(", c_reference.markdown(folder))
    assert "vxp_find_peaks" in functions
    assert sorted(entries) == sorted(functions)


def test_every_option_is_described_once_and_as_in_its_docstring():
    page = options.PAGE.read_text("utf-8")
    assert sorted(re.findall(r"^\| `(\w+)` \|", page, re.M)) == sorted(options.described())
    assert page == options.filled(page), "run make manual-options"
