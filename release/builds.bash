# shellcheck shell=bash
# The steps that build with this machine's own tools.

apt_install() {
    DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -y -qq \
        --no-install-recommends --no-upgrade "$@"
}

# build ARGUMENT...: builds the tarball in the current folder.
build() {
    unpack source
    source/configure --enable-werror --without-cuda "$@"
    make
}

# examples PREFIX COMPILER...: builds and runs the installed examples, and the README's.
examples() {
    CC=${*:2} PKG_CONFIG="pkg-config --define-prefix" PKG_CONFIG_PATH=$1/lib/pkgconfig \
        sh source/examples/check.sh "$1/share/doc/voxpeak/examples" source/README.md
}

step_distcheck() {
    unpack source
    source/configure --without-cuda
    make distcheck DISTCHECK_CONFIGURE_FLAGS="--enable-werror --without-cuda CFLAGS=-O2"
}

step_install() {
    local prefix=$PWD/prefix stage=$PWD/stage moved=$PWD/moved
    build --prefix="$prefix" CFLAGS=-O0
    make install DESTDIR="$stage"
    [ ! -e "$prefix" ] || fail "make install wrote outside DESTDIR"
    make installcheck DESTDIR="$stage"

    # With the build's own library gone too, only the moved one is there to be found.
    mv "$stage$prefix" "$moved"
    make clean
    says "=> $moved/.*libvoxpeak" ldd "$moved/bin/voxpeak"
    examples "$moved" cc
    examples "$moved" cc -static
    refuses 'not a dynamic executable' ldd ./readme

    mkdir "$moved/lib/voxpeak"
    echo 'int other;' | cc -shared -x c -o "$moved/lib/voxpeak/voxpeak-cuda.so" -
    says "$moved/.*/voxpeak-cuda.so is not voxpeak's" "$moved/bin/voxpeak" info
    rm "$moved/lib/voxpeak/voxpeak-cuda.so"

    mv "$moved" "$stage$prefix"
    make uninstall DESTDIR="$stage"
    ! (cd "$stage$prefix" && find . ! -type d -o -name '*voxpeak*') | grep . ||
        fail "make uninstall left these"
}

# Fedora's and Ubuntu's flags together. Debian's own are in the packages.
step_hardening() {
    local flags="-O2 -flto=auto -fstack-protector-strong -fstack-clash-protection -fcf-protection"
    flags+=" -fno-omit-frame-pointer -fexceptions -Wformat -Werror=format-security"
    build --disable-static CC=gcc CPPFLAGS=-D_FORTIFY_SOURCE=3 CFLAGS="$flags" \
        LDFLAGS=-Wl,-z,relro,-z,now,-z,noexecstack,--as-needed
    make check
    says BIND_NOW readelf --dynamic lib/.libs/libvoxpeak.so
    says __stack_chk_fail nm --dynamic --undefined-only lib/.libs/libvoxpeak.so
}

step_clang() {
    build --disable-static --enable-openmp CC=clang CXX=clang++
    make check
}

step_minimal() {
    build --disable-openmp --disable-shared --without-{tiff,expat,zlib,zstd,libdeflate,png} \
        --without-{jansson,blosc,hdf5,lzf,lz4,cfitsio,nifti} CFLAGS=-O2
    make check
    nm lib/.libs/libvoxpeak.a >symbols
    ! grep -E ' U (GOMP|omp)_' symbols || fail "the library calls OpenMP"
}

# The comparison with the baseline passes and fails when it should, and old callers keep working.
step_abi() {
    unpack source
    sed -i '/^struct vxp_context {/a long private_field;' source/lib/runtime/context.h
    grep -q private_field source/lib/runtime/context.h
    source/configure --without-cuda --disable-static CFLAGS='-g -O0'
    make tests/check-voxpeak
    cp tests/.libs/check-voxpeak old-caller
    make abi-check

    sed -i '/vxp_context_trim;/d' source/abi/voxpeak.map
    refuses 'Removed function' make abi-check

    tar -xf "${work:?}"/run/tarball/voxpeak-*.tar.gz --strip-components=1 -C source --touch \
        --wildcards '*/abi/voxpeak.map'
    local sized struct
    sized=$(grep -hoP '\bsizeof\(\Kvxp_\w+(?=\))' source/include/voxpeak/*.h)
    for struct in $sized; do
        sed -i "s/^} $struct;/uint64_t later_field;\n&/" source/include/voxpeak/*.h
    done
    make abi/current.xml
    for struct in $sized; do
        refuses "struct $struct.* changed" make abi-check
    done
    # Not the suite `sized_structs`: what it takes for unknown fields, this library knows.
    LD_LIBRARY_PATH=$PWD/lib/.libs VOXPEAK_TEST_TARGET=portable \
        VOXPEAK_TEST_SUITE='*examples,*arguments,reader/*failure*,sized_structs/*first_release*' ./old-caller
}
