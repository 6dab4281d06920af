# shellcheck shell=bash
# The Python package beside old releases of the libraries whose arrays it takes.

# try_beside NAME REQUIREMENT...: the environment is kept for the next run, since it takes 6 GB.
try_beside() {
    local venv=${work:?}/venvs/$1
    [ -d "$venv" ] || python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --no-compile hypothesis pytest "${@:2}"
    # Each brings an OpenMP runtime, and the one that is loaded first serves both.
    "$venv/bin/python" -c 'import torch, voxpeak; assert voxpeak.find_peaks([0, 3, 1]).indices == [1]'
    "$venv/bin/python" -c 'import voxpeak, torch; assert torch.ones(999, 999).sum() == 999 * 999'
    "$venv/bin/python" -m pytest -q -rs \
        source/tests/python/test_{arrays,dask,dlpack,libraries,peaks,thresholds,tracing,wrappers}.py
}

step_python() {
    apt_install python3-venv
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
