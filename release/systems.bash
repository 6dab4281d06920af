# shellcheck shell=bash
# The steps for other systems. They cross-compile here, and keep what they fetch in the cache.

cache=${work:?}/cache

# library NAME HOST CC PREFIX: Debian's source of Check or Jansson, as a static library.
library() {
    [ ! -f "$4/lib/lib$1.a" ] || return 0
    local apt=$cache/apt
    if [ ! -d "$apt" ]; then
        mkdir -p "$apt.new/lists/partial"
        echo "deb-src $(debian_mirror) $(debian_suite) main" >"$apt.new/sources.list"
        apt_with "$apt.new" update
        mv "$apt.new" "$apt"
    fi
    mkdir "$1"
    (
        cd "$1" || exit
        apt_with "$apt" source --download-only "$1"
        tar -xf "$1"_*.orig.tar.gz --strip-components=1
        [ -f configure ] || autoreconf --install
        ./configure --quiet --host="$2" --prefix="$4" --disable-{shared,subunit} CC="$3" \
            CFLAGS='-O1 -fPIC' hw_cv_func_{,v}snprintf_c99=yes
        [ ! -d lib ] || make -s -C lib
        make -s -C src install
        make -s install-data-am
    )
    # With its .la file, Libtool would keep it out of a DLL.
    rm -r "$1" "$4/lib/lib$1.la"
}

# apt_with FOLDER ARGUMENT...: with the list of sources in FOLDER, and not this machine's.
apt_with() {
    apt-get -qq -o Dir::Etc::SourceList="$1/sources.list" -o Dir::Etc::SourceParts=- \
        -o Dir::State::Lists="$1/lists" -o Dir::Cache="$1" -o APT::Sandbox::User=root "${@:2}"
}

# conda_packages PLATFORM PACKAGE...: from conda-forge, into $cache/PLATFORM.
conda_packages() {
    command -v micromamba >/dev/null || fail "this step needs micromamba"
    [ -f "$cache/$1/done" ] || CONDA_OVERRIDE_WIN=10 CONDA_OVERRIDE_OSX=11 micromamba create --yes \
        --quiet --prefix "$cache/$1" --platform "$1" --override-channels -c conda-forge "${@:2}"
    touch "$cache/$1/done"
}

# The command for this machine, which the others must agree with.
step_native() {
    apt_install ccache
    build --disable-shared --without-{hdf5,cfitsio,nifti} CC='ccache gcc' CFLAGS=-O0
}

# cross HOST CC ARGUMENT...: configures in the current folder. With relative paths, ccache finds what
# an earlier run compiled.
cross() {
    [ -d source ] || unpack source
    source/configure --host="$1" CC="ccache $2" --enable-werror --disable-static CFLAGS=-O2 "${@:3}"
}

step_windows() {
    apt_install gcc-mingw-w64-x86-64-posix python3-pip wine wine64
    conda_packages win-64 expat libdeflate libpng libtiff python=3.11 zlib zstd
    local host=x86_64-w64-mingw32 conda=$cache/win-64 own=$cache/windows
    # Before version 14, gcc has no option for the Universal C Runtime.
    mkdir -p "$own"
    $host-gcc-posix -dumpspecs | sed 's/-lmsvcrt/-lucrt/; /^\*cpp:/{n; s/$/ -D_UCRT/}' >"$own/specs"
    local cc="$host-gcc-posix -specs=$own/specs"
    library check $host "$cc" "$own"
    library jansson $host "$cc" "$own"
    # Libtool would not know Microsoft's import libraries by their names.
    cross $host "$cc" --prefix="$PWD/prefix" --with-{tiff,expat,zlib,libdeflate,zstd,png,jansson,check} \
        PKG_CONFIG_LIBDIR="$own/lib/pkgconfig:$conda/Library/lib/pkgconfig" \
        EXPAT_CFLAGS="-I$conda/Library/include" EXPAT_LIBS="-L$conda/Library/lib -lexpat" \
        lt_cv_deplibs_check_method=pass_all
    make install
    make tests/check-voxpeak.exe
    diff <(grep -ohP '^\s+\Kvxp_\w+(?=;)' source/abi/voxpeak{,-io}.map | sort) \
        <($host-objdump -p prefix/bin/libvoxpeak*.dll | grep -oP '^\s+\[ *\d+\] \K[a-z_]\w*$' | sort)
    $host-objdump -d --no-show-raw-insn prefix/bin/*voxpeak* >code.s
    grep -q %zmm code.s
    ! grep -m 9 -E 'vmov(ap[sd]|dqa).*%[yz]mm' code.s || fail "these moves need alignment"

    local dll
    for dll in libgomp-1 libgcc_s_seh-1 libwinpthread-1; do
        cp "$($cc -print-file-name=$dll.dll)" prefix/bin
    done
    cp tests/.libs/check-voxpeak.exe prefix/bin
    # Microsoft's own C runtime is among these, and Wine is told to prefer it to its own.
    cp "$conda"/Library/bin/[!a]*.dll prefix/bin
    [ -d "$own/numpy" ] || python3 -m pip install --quiet --target "$own" --platform win_amd64 \
        --python-version 3.11 --only-binary :all: --no-compile numpy==1.26.4
    needs native
    in_wine
}

in_wine() (
    export LC_ALL=C.UTF-8 WINEPREFIX=$cache/wine WINEDEBUG=-all
    export WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe,winemenubuilder.exe=;ucrtbase=n,b'
    mkdir -p "$WINEPREFIX"
    wineserver --persistent
    trap 'wineserver --kill' EXIT
    wineboot
    local native=$work/run/native/tools/voxpeak windows="wine $PWD/prefix/bin/voxpeak.exe"
    bash "${top:?}/release/windows.sh" "$native" "$windows"
    # Under Wine, Python takes only pipes for its streams.
    : | VOXPEAK_LIBRARY_DIR=prefix/bin PYTHONPATH="source/python;$cache/windows" \
        wine "$cache/win-64/python.exe" -B "$top/release/windows.py" 'prefix\bin\voxpeak.exe' 2>&1 | cat
    bash "$top/release/same-bits.sh" "$native" "$windows"
    wine prefix/bin/check-voxpeak.exe
)

# Nothing here can run the result, so it is not optimised. Arm is built with libomp, and x86-64
# without OpenMP.
step_macos() {
    apt_install ccache llvm python3-pip
    [ -d "$cache/zig" ] || python3 -m pip install --quiet --no-compile --target "$cache/zig" ziglang==0.14.1
    conda_packages osx-arm64 expat libpng libtiff llvm-openmp zlib
    local conda=$cache/osx-arm64
    export ZIG_GLOBAL_CACHE_DIR=$cache/zig/cache
    export AR=llvm-ar RANLIB=llvm-ranlib NM=llvm-nm OBJDUMP=llvm-objdump lt_cv_prog_gnu_ld=no
    library check x86_64-apple-darwin20 "$(zig_for x86_64)" "$cache/macos"
    mkdir arm x86
    (
        cd arm || exit
        cross aarch64-apple-darwin20 "$(zig_for aarch64)" --enable-openmp --with-{tiff,png} \
            PKG_CONFIG_LIBDIR="$conda/lib/pkgconfig" \
            CPPFLAGS="-isystem $conda/include" LDFLAGS="-L$conda/lib" CFLAGS=-O0
        make
        says libomp llvm-objdump --macho --dylibs-used lib/.libs/libvoxpeak.dylib
        are_for_macos ARM64
    )
    (
        cd x86 || exit
        # __builtin_cpu_supports() reads this. Clang's runtime library has it, but zig's does not.
        echo 'unsigned __cpu_model[4] = {0};' >model.c
        "$(zig_for x86_64)" -fvisibility=hidden -c model.c
        llvm-ar rcs --format=darwin libmodel.a model.o
        cross x86_64-apple-darwin20 "$(zig_for x86_64)" --with-check CFLAGS=-O0 \
            LIBS="-L$PWD -lmodel" \
            PKG_CONFIG_LIBDIR="$cache/macos/lib/pkgconfig" CHECK_CFLAGS="-isystem $cache/macos/include"
        make
        make tests/check-voxpeak
        grep -q 'define VXP_HAVE_AVX512' config.h
        are_for_macos X86_64
    )
}

# zig_for PROCESSOR: prints the path of a compiler, which takes OpenMP's flag as Apple's clang does.
zig_for() {
    cat >"$cache/zig/$1-clang" <<SCRIPT
#!/usr/bin/env bash
[[ " \$* " != *" -fopenmp "* ]] || exit 1
[[ " \$* " != *" -mavx512f "* ]] || set -- -mevex512 "\$@" # which clang itself implies
exec "$cache/zig/ziglang/zig" cc -target $1-macos.11.0 "\${@/#-Wp,-fopenmp/-fopenmp}"
SCRIPT
    chmod +x "$cache/zig/$1-clang"
    echo "$cache/zig/$1-clang"
}

# are_for_macos PROCESSOR: they are linked for it, with every symbol found in a library.
are_for_macos() {
    local file
    for file in lib/.libs/libvoxpeak{,-io}.dylib tools/.libs/voxpeak; do
        says "MH_MAGIC_64 +$1 " llvm-objdump --macho --private-header "$file"
        ! llvm-nm -m "$file" | grep 'dynamically looked up' || fail "$file has symbols from nowhere"
    done
    ! llvm-nm --extern-only --defined-only lib/.libs/libvoxpeak{,-io}.dylib | grep ' T ' |
        grep -v ' _vxp_' || fail "these are exported"
}

step_musl() {
    apt_install musl-tools
    local own=$cache/musl
    library check x86_64-linux-musl musl-gcc "$own"
    # Debian has libgomp only for glibc. With two more functions, it works with musl too.
    cp "$(gcc -print-file-name=libgomp.so.1)" "$own/lib"
    musl-gcc -shared -fPIC -x c -o "$own/lib/libmore.so" - <<'SOURCE'
#include <unistd.h>
long __sysconf(int name) { return sysconf(name); }
int pthread_attr_setaffinity_np(void) { return 0; }
SOURCE
    cross x86_64-linux-musl musl-gcc --without-cuda --enable-openmp --with-check \
        PKG_CONFIG_LIBDIR="$own/lib/pkgconfig" LDFLAGS="-L$own/lib -Wl,-rpath,$own/lib" LIBS=-lmore
    make
    make tests/check-voxpeak tests/mock/voxpeak-cuda.la
    says ld-musl readelf --program-headers tools/.libs/voxpeak
    needs native
    bash "$top/release/same-bits.sh" "$work/run/native/tools/voxpeak" tools/voxpeak
    tests/check-voxpeak
}

step_aarch64() {
    apt_install gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
    local host=aarch64-linux-gnu
    library check $host $host-gcc "$cache/aarch64"
    cross $host $host-gcc --without-cuda --disable-shared --enable-static --with-check \
        PKG_CONFIG_LIBDIR="$cache/aarch64/lib/pkgconfig"
    make tools/voxpeak tests/check-voxpeak
    needs native
    export QEMU_LD_PREFIX=/usr/$host
    bash "$top/release/same-bits.sh" "$work/run/native/tools/voxpeak" 'qemu-aarch64 tools/voxpeak'
    count_instructions
    VOXPEAK_TEST_TARGET=portable,neon qemu-aarch64 tests/check-voxpeak
}

# qemu cannot time the kernels. This prints what the whole command takes on the demo's volume with
# each set of them, and fails if NEON's take more.
count_instructions() {
    # A plugin for qemu, whose header Debian does not have. It writes the count to descriptor 3.
    cc -shared -fPIC -x c -o count.so - <<'SOURCE'
#include <stdint.h>
#include <stdio.h>
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t, void *));
void qemu_plugin_register_vcpu_tb_exec_cb(void *block, void (*)(unsigned, void *), int, void *);
void qemu_plugin_register_atexit_cb(uint64_t id, void (*)(uint64_t, void *), void *);
size_t qemu_plugin_tb_n_insns(const void *block);
int qemu_plugin_version = 1;
static size_t count;
static void run(unsigned core, void *length) { count += (size_t)length; }
static void end(uint64_t id, void *nothing) { dprintf(3, "%zu\n", count); }
static void translate(uint64_t id, void *block)
{
    qemu_plugin_register_vcpu_tb_exec_cb(block, run, 0, (void *)qemu_plugin_tb_n_insns(block));
}
int qemu_plugin_install(uint64_t id, const void *about, int argc, char **argv)
{
    qemu_plugin_register_vcpu_tb_trans_cb(id, translate);
    qemu_plugin_register_atexit_cb(id, end, NULL);
    return 0;
}
SOURCE
    "$work/run/native/tools/voxpeak" demo demo
    local search isa counts spots='--dog 1.5 --snr 5'
    printf '%10s %10s  %s\n' portable neon 'thousands of instructions'
    for search in '--threshold 60000' '--radius 1 --ties last' '--radius 3 --ties last' \
        '--radius 10 --ties last' '--gaussian 1.5 --threshold 60000' '--log 1.5 --threshold 60000' \
        "$spots" "$spots --refine gaussian"; do
        counts=()
        for isa in portable neon; do
            # shellcheck disable=SC2086 # several words
            counts+=($(($(VOXPEAK_CPU_ISA=$isa OMP_NUM_THREADS=1 qemu-aarch64 -plugin ./count.so \
                tools/voxpeak find demo/volume.npy $search --quiet -o $isa.npy 3>&1) / 1000)))
        done
        printf '%10d %10d  %s\n' "${counts[@]}" "$search"
        cmp portable.npy neon.npy
        [ "${counts[1]}" -lt "${counts[0]}" ] || fail "NEON takes no fewer"
    done
}
