# rattler-build build --recipe release/conda
context:
  version: 1.1.0

recipe:
  name: voxpeak
  version: ${{ version }}

source:
  path: ../..

build:
  number: 0
  skip: not linux

outputs:
  - package:
      name: libvoxpeak
    build:
      script:
        - autoreconf --install
        # conda-forge has no nifti_clib.
        - >-
          ./configure --prefix="$PREFIX" --disable-static --enable-openmp --without-cuda
          --with-{tiff,expat,zlib,zstd,libdeflate,png,jansson,blosc,hdf5,lzf,lz4,cfitsio}
          --without-nifti
        - make -j"$CPU_COUNT" install
        - rm "$PREFIX"/lib/libvoxpeak*.la
    requirements:
      build:
        - ${{ compiler('c') }}
        - ${{ stdlib('c') }}
        - autoconf
        - automake
        - libtool
        - make
        - pkg-config
      host:
        - blosc
        - cfitsio
        - expat
        - hdf5 * nompi_*
        - jansson
        - libdeflate
        - libgomp
        - liblzf
        - libpng
        - libtiff
        - lz4-c
        - zlib
        - zstd
      run_exports:
        - ${{ pin_subpackage('libvoxpeak', upper_bound='x') }}
    tests:
      - script:
          - voxpeak demo
          - test "$(voxpeak --version)" = "voxpeak ${{ version }}"
          - cmake -S "$PREFIX/share/doc/voxpeak/examples" -B examples -DCMAKE_PREFIX_PATH="$PREFIX"
          - cmake --build examples
          - examples/search_file
        requirements:
          run:
            - ${{ compiler('c') }}
            - ${{ stdlib('c') }}
            - cmake
            - make
    about:
      summary: Local maxima in images and volumes (C libraries and command)

  - package:
      name: libvoxpeak-cuda
    build:
      script:
        env:
          ARCHITECTURES: ${{ env.get('VOXPEAK_CUDA_ARCH', default='auto') }}
        content:
          - autoreconf --install
          - >-
            ./configure --prefix="$PREFIX" --disable-static --with-cuda="$BUILD_PREFIX"
            --with-cuda-arch="$ARCHITECTURES"
          - make -j"$CPU_COUNT" lib/voxpeak-cuda.la
          - install -D -t "$PREFIX/lib/voxpeak" lib/.libs/voxpeak-cuda.so
    requirements:
      build:
        - ${{ compiler('c') }}
        - ${{ compiler('cxx') }}
        - ${{ compiler('cuda') }}
        - ${{ stdlib('c') }}
        - autoconf
        - automake
        - libtool
        - make
        - pkg-config
      run:
        - ${{ pin_subpackage('libvoxpeak', exact=True) }}
      # The CUDA runtime is linked statically, so the module needs only the driver.
      ignore_run_exports:
        by_name: [cuda-version]
    tests:
      - script:
          - voxpeak info | grep -E '^cuda:0 .*(driver|NVIDIA)'
    about:
      summary: Local maxima in images and volumes (CUDA module)
      license: MIT AND LicenseRef-NVIDIA-End-User-License-Agreement

  - package:
      name: voxpeak
    build:
      noarch: python
      # With no hook, the package has no libraries of its own and uses those of libvoxpeak, which
      # has the command too.
      script:
        - sed -i '/^\[project.scripts\]/,/^$/d; s|, "python/_voxpeak_command.py"||' pyproject.toml
        - HATCH_BUILD_NO_HOOKS=true python -m pip install --no-deps --no-build-isolation .
    requirements:
      host:
        - hatchling >=1.27
        - pip
        - python 3.10.*
      run:
        - libvoxpeak ==${{ version }}
        - numpy >=1.24
        - python >=3.10
    tests:
      - python:
          imports: [voxpeak]
      - script:
          - voxpeak demo
          - python -c 'import voxpeak; assert len(voxpeak.find_peaks("voxpeak-demo/volume.npy", top=3)) == 3'
    about:
      summary: Local maxima in images and volumes, with the same results on CPUs and CUDA GPUs

about:
  license: MIT
  license_file: LICENSE
