#!/usr/bin/env bash
# Usage: windows.sh NATIVE WINDOWS
#
# What differs on Windows in the command, which WINDOWS runs under Wine: paths, large files, binary
# streams and the replacing of outputs. It must write what the command NATIVE writes.
VOXPEAK=$1
read -ra windows <<<"$2"
# shellcheck source=../tests/cli/common.bash
. "$(dirname "$0")/../tests/cli/common.bash"
export LC_ALL=C.UTF-8

odd='Größe 細胞 🔬'
raw=(--shape '6,40,50' --type uint16)

# alike ARGUMENT...: of find, with the list on standard output.
alike() {
    "$VOXPEAK" find --quiet "$@" >native.out
    "${windows[@]}" find --quiet "$@" | cat >windows.out
    [ "$(wc -c <native.out)" -gt 100 ] && cmp native.out windows.out
}

# refused WORDS ARGUMENT...
refused() {
    ! "${windows[@]}" "${@:2}" 2>message || fail "it took: ${*:2}"
    grep -F -- "$1" message || fail "it said: $(cat message)"
    ! grep $'\r' message || fail "its message has a carriage return"
    [ -z "$(find . -name '.voxpeak-*')" ] || fail "it left a draft"
}

# noise SEED BYTES: with every byte that text mode would change.
noise() {
    python3 -c "import random, sys; sys.stdout.buffer.write(random.Random($1).randbytes($2))"
}

test_any_characters_in_a_long_path() {
    local folder
    folder=$(printf "$odd/%.0s" {1..30})
    mkdir -p "$folder"
    noise 1 24000 >"$folder$odd.raw"
    alike "$folder$odd.raw" "${raw[@]}"
    "${windows[@]}" find "${folder//\//\\}$odd.raw" "${raw[@]}" -o "${folder//\//\\}{folder}\\{name}.csv"
    cmp native.out "$folder$odd/$odd.csv"
    refused "$odd.tif: cannot read: No such file" info "$odd.tif"
}

test_a_drive_and_wildcards() {
    noise 1 24000 >a.raw
    noise 2 24000 >"$odd.raw"
    "$VOXPEAK" find a.raw "$odd.raw" "${raw[@]}" -o native.csv
    "${windows[@]}" find '*.raw' "${raw[@]}" -o "Z:${PWD//\//\\}\\windows.csv"
    cmp native.csv windows.csv
}

test_every_format_of_list() {
    noise 1 24000 >in.raw
    for format in csv tsv npy star; do
        alike in.raw "${raw[@]}" --refine parabola --spacing 0.3,0.1,0.1 --format $format
    done
}

test_images_that_it_writes_and_reads() {
    noise 1 24000 >in.raw
    for format in tif mrc npy; do
        "$VOXPEAK" find in.raw "${raw[@]}" -o /dev/null --dense native.$format
        "${windows[@]}" find in.raw "${raw[@]}" -o NUL --dense "$odd.$format" --preview "$odd.png"
        [ $format = tif ] || cmp native.$format "$odd.$format"
        alike "$odd.$format"
        "$VOXPEAK" find --quiet native.$format | cmp - windows.out
    done
    alike "$odd.png"
    gzip "$odd.mrc"
    alike "$odd.mrc.gz"
}

test_a_folder_of_planes() {
    mkdir "$odd"
    for plane in 1 2 3 10 9 8 7 6 5 4; do
        noise $plane 4000 >plane.raw
        "$VOXPEAK" find plane.raw --shape 40,50 --type uint16 -o /dev/null --dense "$odd/ż$plane.tif"
    done
    alike "$odd"
    "${windows[@]}" find --quiet "$odd\\" | cmp - native.out
    refused 'among the planes' find "$odd" -o NUL --dense "$odd\\ż11.tif"
}

test_a_zarr_store() {
    mkdir -p "$odd.zarr/"{0,1}
    echo '{"zarr_format": 2, "shape": [80, 100], "chunks": [40, 50], "dtype": "<u2", "order": "C",
        "compressor": {"id": "gzip"}, "filters": null, "fill_value": 0, "dimension_separator": "/"}' \
        >"$odd.zarr/.zarray"
    for chunk in 0/0 0/1 1/1; do
        noise "1${chunk/\//}" 4000 | gzip >"$odd.zarr/$chunk"
    done
    alike "$odd.zarr"
}

# ome NAME: an OME-TIFF file, in/first.ome.tif, whose second plane is in the file of that name.
ome() {
    python3 - "$1" <<'PYTHON'
import struct, sys
text = (
    "<?xml version='1.0' encoding='UTF-8'?><OME UUID='urn:uuid:1' "
    "xmlns='http://www.openmicroscopy.org/Schemas/OME/2016-06'><Image ID='Image:0'><Pixels "
    "DimensionOrder='XYZCT' Type='uint8' SizeX='50' SizeY='40' SizeZ='2' SizeC='1' SizeT='1'>"
    "<TiffData FirstZ='0' PlaneCount='1'><UUID FileName='first.ome.tif'>urn:uuid:1</UUID></TiffData>"
    f"<TiffData FirstZ='1' PlaneCount='1'><UUID FileName='{sys.argv[1]}'>urn:uuid:2</UUID></TiffData>"
    "</Pixels></Image></OME>\0"
).encode()
tags = [(256, 4, 1, 50), (257, 4, 1, 40), (258, 3, 1, 8), (262, 3, 1, 1), (270, 2, len(text), 2200)]
tags += [(273, 4, 1, 200), (279, 4, 1, 2000)]
head = struct.pack("<2sHIH", b"II", 42, 8, len(tags)) + b"".join(struct.pack("<HHII", *tag) for tag in tags)
open("in/first.ome.tif", "wb").write(head.ljust(200, b"\0") + bytes(i * i % 251 for i in range(2000)) + text)
PYTHON
}

test_names_in_a_file_stay_in_its_folder() {
    mkdir in
    noise 1 2000 >plane.raw
    "$VOXPEAK" find plane.raw --shape 40,50 --type uint8 -o /dev/null --dense other.tif
    cp other.tif "in/$odd.tif"
    ome "$odd.tif"
    alike in/first.ome.tif
    for name in '..\other.tif' "Z:$PWD/other.tif" 'Z:other.tif' "$PWD/other.tif" "\\\\?\\Z:${PWD//\//\\}\\other.tif"; do
        ome "$name"
        refused 'leads out of its folder' find 'in\first.ome.tif'
    done
}

test_a_file_past_4_gib() {
    python3 - <<'PYTHON'
import random
header = b"{'descr': '|u1', 'fortran_order': False, 'shape': (2100, 2, 1024, 1024)}".ljust(117) + b"\n"
with open("large.npy", "wb") as file:
    file.write(b"\x93NUMPY\1\0\x76\0" + header)
    file.seek(128 + (2 * 2099 << 20))
    file.write(random.Random(1).randbytes(4000))
    file.truncate(128 + (2 * 2100 << 20))
PYTHON
    alike large.npy --axes TZYX --frame 2099 --threshold 100
}

test_outputs_are_replaced_whole_or_not_at_all() {
    noise 1 24000 >in.raw
    echo old >out.csv
    refused 'cannot read' find in.raw "${raw[@]}" --mask missing.tif -o out.csv
    refused 'two outputs' find in.raw "${raw[@]}" -o same.npy --dense SAME.npy
    [ "$(cat out.csv)" = old ]
    alike in.raw "${raw[@]}"
    "${windows[@]}" find in.raw "${raw[@]}" -o out.csv
    cmp native.out out.csv
    "$VOXPEAK" find in.raw "${raw[@]}" -o /dev/null --dense in.npy
    cp in.npy kept.npy
    refused 'would replace an input' find in.npy -o '.\IN.NPY'
    cmp in.npy kept.npy
}

test_ctrl_c_leaves_no_draft() {
    truncate --size 64G endless.raw
    echo old >out.csv
    # A job in the background would ignore the signal.
    env --default-signal=INT "${windows[@]}" find endless.raw --shape 65536,1024,1024 --type uint8 \
        --threshold 1 --memory 256M -o out.csv &
    until compgen -G '.voxpeak-*'; do
        kill -0 $!
        sleep 0.1
    done
    kill -INT $!
    wait $! || true # Wine gives the status 0
    ! compgen -G '.voxpeak-*' || fail "it left a draft"
    [ "$(cat out.csv)" = old ]
}

test_a_gpu_means_wsl() {
    noise 1 24000 >in.raw
    refused WSL find in.raw "${raw[@]}" --backend cuda
}

test_the_demo() {
    "$VOXPEAK" demo native
    "${windows[@]}" demo "$odd"
    cmp native/peaks.csv "$odd/peaks.csv"
}

run_tests
