#!/bin/sh
# What the shared library and the CUDA module offer to, and take from, the dynamic linker.
library=$VOXPEAK_LIBRARY_DIR/libvoxpeak.so
io=$VOXPEAK_LIBRARY_DIR/libvoxpeak-io.so
module=$VOXPEAK_LIBRARY_DIR/voxpeak-cuda.so

# symbols FILE OPTION
symbols() {
    $NM -D "$2" "$1" | awk '$2 != "A" { sub(/@.*/, "", $NF); print $NF }' | sort
}

unversioned() {
    $NM -D --defined-only "$1" | awk '$2 != "A" && $3 !~ /@VOXPEAK_/ { print $3 }'
}

# declared -l|-L: in the headers that do, or do not, belong to the library of files.
declared() {
    grep "$1" voxpeak-io "${srcdir:?}"/include/voxpeak/*.h | xargs cat | tr '\n' ' ' |
        grep -o 'VXP_API [a-z][^(;]*(' | grep -o 'vxp_[a-z0-9_]*($' | tr -d '(' | sort
}

# expect FILE NAME FOUND EXPECTED
expect() {
    if [ ! -f "$1" ]; then
        echo "ok - $2 # SKIP ${1##*/} is not built"
    elif [ "$3" = "$4" ]; then
        echo "ok - $2"
    else
        printf '%s\n%s\n' "$3" "$4" | sort | uniq -u | sed 's/^/# differs in: /'
        echo "not ok - $2"
    fi
}

echo "1..10"
expect "$library" "the library exports the vxp_ functions of its headers and nothing else" \
    "$(symbols "$library" --defined-only)" "$(declared -L)"
expect "$library" "each of them has a version" "$(unversioned "$library")" ""
expect "$io" "the library of files exports the functions of its headers and nothing else" \
    "$(symbols "$io" --defined-only)" "$(declared -l)"
expect "$io" "each of those has a version" "$(unversioned "$io")" ""
loud='_*(v?printf(_chk)?|puts|perror|std(out|err)|exit|abort|assert_fail)'
expect "$library" "the library calls nothing that prints, exits or aborts" \
    "$(symbols "$library" --undefined-only | grep -Ex "$loud|_*(v?fprintf(_chk)?|fputs)")" ""
expect "$io" "nor does the library of files" "$(symbols "$io" --undefined-only | grep -Ex "$loud")" ""
expect "$library" "the library needs none of the formats' libraries" \
    "$(readelf -d "$library" | grep NEEDED | grep -Ei 'tiff|png|hdf5|libz|expat|jansson|-io')" ""
# Another library may have loaded an older libgomp first, as the wheels of PyTorch 2.6 do.
expect "$library" "the library needs nothing newer than OpenMP 4.5" \
    "$($NM -D --undefined-only "$library" | grep -E '@G?OMP_([5-9]|[0-9]{2})')" ""
expect "$module" "the module exports one symbol" \
    "$(symbols "$module" --defined-only)" vxp_cuda_backend
expect "$module" "the module needs no symbol of the library" \
    "$(symbols "$module" --undefined-only | grep '^vxp_')" ""
