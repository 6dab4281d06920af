#!/usr/bin/env bash
# Compiles lib/os for Windows, and it and the NEON kernels for Arm, so that neither can rot
# between runs of release/check. It takes config.h from build/, which must be configured.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# Debian lets only one version of libomp be installed, which need not be this compiler's.
headers=(/usr/lib/llvm-*/lib/clang/*/include/omp.h)
cp "${headers[0]}" "$work"

# compile TARGET ARGUMENT...
compile() {
    clang-16 --target="$1" -nostdlibinc -isystem "/usr/$1/include" -std=c11 -fsyntax-only -fopenmp \
        -Wall -Wextra -Wpedantic -Wshadow -Werror -include "$work/$1.h" -Iinclude -Ilib -Icommon \
        -isystem "$work" -DVXP_MODULE_DIR='""' "${@:2}"
}

grep -v '^#define \(VXP_\)\?HAVE_' build/config.h >"$work/x86_64-w64-mingw32.h"
compile x86_64-w64-mingw32 -D_UCRT -include lib/os/windows/libc.h lib/os/*.c lib/os/windows/*.c

grep -v '^#define VXP_HAVE_' build/config.h >"$work/aarch64-linux-gnu.h"
compile aarch64-linux-gnu lib/os/*.c lib/os/posix/*.c
compile aarch64-linux-gnu -DVXP_HAVE_NEON -DVECTOR_BYTES=16 -DWITH_NEON lib/cpu/*/kernels/*.c

# On Windows these would compile, and then misread a path that is not ASCII.
if git grep -nP '(?<![\w>.])(access|f?open|l?stat|mkdir|opendir|realpath|remove|rename|unlink)\(\w' \
    -- {common,lib,tools}/'*.c' ':!lib/os'; then
    echo "Use lib/os/files.h for these." >&2
    exit 1
fi
