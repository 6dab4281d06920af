#!/bin/sh
# What the headers call a compile error is one.
# CC and VOXPEAK_NVCC are the compilers, with their flags; the second may be empty.
work=$(mktemp -d) || exit
trap 'rm -r "$work"' EXIT

compile_c() {
    $CC -std=c11 -I"${srcdir:?}/include" -fsyntax-only -x c -
}

compile_cuda() {
    cat >"$work/wrong.cu"
    $VOXPEAK_NVCC -std=c++17 -I"$srcdir/include" -ptx -o "$work/wrong.ptx" "$work/wrong.cu"
}

# refuses NAME LANGUAGE WORDS...: the input fails to compile, with each of WORDS.
refuses() {
    name="$1 is a compile error" language=$2
    shift 2
    if [ "$language" = cuda ] && [ -z "$VOXPEAK_NVCC" ]; then
        echo "ok - $name # SKIP built without CUDA"
        return
    fi
    verdict=ok
    ! "compile_$language" >"$work/log" 2>&1 || verdict="not ok"
    for words; do
        grep -q "$words" "$work/log" || verdict="not ok"
    done
    [ "$verdict" = ok ] || sed 's/^/# /' "$work/log"
    echo "$verdict - $name"
}

echo "1..6"
refuses "a field that does not exist" c no_such_field <<'END'
#include <voxpeak/export.h>
double read_field(vxp_cursor at) { return VXP_AT(at, 0, vxp_peak, no_such_field); }
END

refuses "a struct of fields" c negative <<'END'
#include <voxpeak/export.h>
vxp_int3 read_fields(vxp_cursor at) { return VXP_AT(at, 0, vxp_peak, voxel); }
END

refuses "a small array of fields" c negative <<'END'
#include <voxpeak/cursor.h>
typedef struct point { float xy[2]; } point;
float read_y(vxp_cursor at) { return VXP_AT(at, 0, point, xy)[1]; }
END

for fields in "VXP_FIELD(point, key, VXP_F32)" \
    "VXP_FIELD(point, key, VXP_F32), VXP_FIELD(point, more, VXP_F32), VXP_FIELD(point, xy, VXP_F32)"; do
    refuses "a cursor with the schema $fields" cuda "must list every member" <<END
#include <voxpeak/layout.h>
struct point { float key, more, xy[2]; };
template <> inline constexpr vxp_schema vxp::schema_of<point> = VXP_SCHEMA(point, $fields);
__global__ void copy(vxp::cursor<point, VXP_LAYOUT_SOA> at) { at[0] = at[1]; }
END
done

refuses "a constant that does not fit" cuda "is too large" "is not the" <<'END'
#include <voxpeak/cuda/constant.cuh>
__constant__ float two[2], one;
bool upload(const float (&three)[3]) { return vxp::upload_constant(two, three).ok(); }
bool upload(int number) { return vxp::upload_constant(one, number).ok(); }
END
