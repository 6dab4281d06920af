# shellcheck shell=bash
# The Python package beside old releases of the libraries whose arrays it takes, and in napari.

# try_beside NAME REQUIREMENT...: the environment is kept for the next run, since it takes 6 GB.
try_beside() {
    local venv=${work:?}/venvs/$1
    [ -d "$venv" ] || python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --no-compile hypothesis pytest "${@:2}"
    # Each brings an OpenMP runtime, and the one that is loaded first serves both.
    "$venv/bin/python" -c 'import torch, voxpeak; assert voxpeak.find_peaks([0, 3, 1]).indices == [1]'
    "$venv/bin/python" -c 'import voxpeak, torch; assert torch.ones(999, 999).sum() == 999 * 999'
    "$venv/bin/python" -m pytest -q -rs \
        source/tests/python/test_{arrays,dask,dlpack,libraries,peaks,thresholds,tracing,wrappers}.py \
        source/tests/python/test_top{,_torch}.py
}

step_python() {
    apt_install g++ python3-dev python3-venv # torch.compile builds C++
    unpack source
    python3 -m venv installer
    CFLAGS=-O0 VOXPEAK_CONFIGURE=--without-cuda installer/bin/pip install --quiet --no-deps \
        --target site "${work:?}"/run/tarball/voxpeak-*.tar.gz
    export PYTHONPATH=$PWD/site

    # The least versions that docs/python.md states. PyTorch is PyPI's, for its OpenMP runtime.
    try_beside least numpy==1.24.0 'dask[array,distributed]==2023.1.0' pandas==1.5.3 \
        xarray==2023.1.0 astropy==5.3 torch==2.5.1 jax==0.4.30 jaxlib==0.4.30
    # The last JAX for Python 3.10, and a TensorFlow with DLPack, which needs a later NumPy.
    try_beside later 'dask[array]' pandas xarray astropy torch==2.6.0 jax==0.6.2 \
        tensorflow-cpu==2.20.0
}

# try_in_napari NAME REQUIREMENT...: installs the wheel as a user would, and opens it in a window.
try_in_napari() {
    local venv=${work:?}/venvs/$1 wheel=(voxpeak-*.whl)
    [ -d "$venv" ] || python3 -m venv "$venv"
    "$venv/bin/pip" uninstall --quiet --yes voxpeak
    "$venv/bin/pip" install --quiet --no-compile "${wheel[0]}[napari]" hypothesis pytest pytest-qt \
        "${@:2}"
    # A test that is skipped fails the step. The settings are not the user's.
    XDG_CONFIG_HOME=$PWD/$1 XDG_CACHE_HOME=$PWD/$1 says '^[0-9]+ passed(, [0-9]+ warnings?)? in' \
        xvfb-run --auto-servernum --server-args='-screen 0 1400x1000x24' \
        "$venv/bin/python" -m pytest -q -rs source/tests/python/test_napari_widget.py
}

step_napari() {
    apt_install fonts-dejavu-core libdbus-1-3 libegl1 libfontconfig1 libgl1 libgl1-mesa-dri \
        libglib2.0-0 libxcb-{cursor0,icccm4,image0,keysyms1,randr0,render-util0,shape0,xfixes0} \
        libxcb-xinerama0 libxkbcommon-x11-0 python3-venv xauth xvfb
    unpack source
    python3 -m venv installer
    CFLAGS=-O0 VOXPEAK_CONFIGURE=--without-cuda installer/bin/pip wheel --quiet --no-deps \
        "${work:?}"/run/tarball/voxpeak-*.tar.gz
    try_in_napari napari-least napari==0.6.0 magicgui==0.10.0 pyqt5
    try_in_napari napari-latest --upgrade napari pyqt6
}
