# shellcheck shell=bash
# The steps that make and try what PyPI and conda would distribute.

step_wheel() {
    local tools=${work:?}/wheel/tools
    apt_install dpkg-dev
    "${top:?}/release/wheel"
    cp "$work"/wheel/dist/* .
    says 'following platform tag: *"manylinux_2_(17|2[0-8])_x86_64' \
        sh -c "'$tools/bin/auditwheel' show ./*.whl | tr '\n' ' '"
    python3 -m venv publisher
    publisher/bin/pip install --quiet --no-compile twine
    publisher/bin/twine check --strict ./*.whl ./*.tar.gz

    "$tools/bin/wheel" unpack ./*.whl
    ! grep -E '\]\([^h]' voxpeak-*/voxpeak-*.dist-info/METADATA ||
        fail "the wheel's page has links that PyPI cannot follow"

    # On the oldest glibc that the wheel's name allows.
    local old=$tools/x86_64-conda-linux-gnu/sysroot/lib64
    mkdir others
    cp "$tools"/lib/lib{gcc_s.so.1,stdc++.so.6,z.so.1} others
    local command=("$old/ld-linux-x86-64.so.2" --inhibit-cache --library-path "$old:$PWD/others"
        "$PWD"/voxpeak-*/voxpeak/lib/voxpeak)
    says '^recall' "${command[@]}" demo
    says '^cuda:0 .*(driver|NVIDIA)' "${command[@]}" info
}

# shellcheck disable=SC2016 # the backticks are Markdown's
step_pip() {
    needs wheel
    new_root
    apt_inside install man-db python3-venv
    ! inside sh -c 'command -v cc gcc make' || fail "the root has a compiler"
    ! inside ldconfig -p | grep -E 'gomp|tiff|hdf5' || fail "the root has the wheel's libraries"
    local venv=/release/pip/venv order
    inside python3 -m venv $venv
    inside $venv/bin/pip install --quiet --only-binary :all: ../wheel/*.whl
    says '^recall' inside $venv/bin/voxpeak demo
    says '^cuda:0 .*(driver|NVIDIA)' inside $venv/bin/voxpeak info
    says 'share/doc/voxpeak/docs' inside PATH=$venv/bin:/usr/bin man voxpeak
    [ -s venv/share/doc/voxpeak/docs/command.md ] || fail "the manual is not installed"
    unpack source
    sed -n '/^```python$/,/^```$/{/^```/!p}' source/python/README.md >page.py
    says '^\[\[16\. 40\. 90\.\]\]$' inside $venv/bin/python page.py

    inside $venv/bin/pip install --quiet --no-compile --requirement source/tests/requirements.txt
    cp "$top"/release/{beside_torch,read_formats}.py .
    inside $venv/bin/python read_formats.py
    # The test that is left out loads the system's OpenMP runtime.
    inside $venv/bin/python -m pytest -q -rs -k 'not another_library_has_used_openmp' \
        source/tests/python/test_{concurrency,examples,files}.py

    # PyPI's PyTorch brings an OpenMP runtime of its own. It is kept, since it takes 6 GB.
    [ -d "$work/cache/torch" ] || inside $venv/bin/pip install --quiet --no-compile --target /cache/torch torch
    for order in 'torch voxpeak' 'voxpeak torch'; do
        # shellcheck disable=SC2086 # two words
        inside PYTHONPATH=/cache/torch $venv/bin/python beside_torch.py $order
    done
}

step_conda() {
    [ -d "$work/cache/rattler" ] || micromamba create --quiet --yes --prefix "$work/cache/rattler" \
        --override-channels --channel conda-forge rattler-build
    git clone --quiet ../tarball/clone source
    local architectures=${VOXPEAK_CUDA_ARCH-90}
    PATH=$work/cache/rattler/bin:$PATH VOXPEAK_CUDA_ARCH=${architectures:-auto} rattler-build build \
        --recipe source/release/conda --channel conda-forge --output-dir . --log-style plain
    ls linux-64/libvoxpeak-{1,cuda}*.conda noarch/voxpeak-*.conda
}
