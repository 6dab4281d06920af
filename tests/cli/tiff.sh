#!/usr/bin/env bash
# TIFF files, made by write_tiff.c, which says what their samples hold.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

writer=$(realpath -m "${VOXPEAK_WRITE_TIFF:-$(dirname "$VOXPEAK")/../tests/cli/write_tiff}")

tiff() {
    needs tiff
    "$writer" in.tif "$@"
}

# holds TYPE FORMULA ARGUMENT...: each voxel of a 3-page stack is FORMULA of v = 1000 z + 21 y + x.
holds() {
    same "$(property in.tif type)" "$1"
    voxels in.tif "${@:3}" >got
    awk "BEGIN { for (z = 0; z < 3; z++) for (y = 0; y < 19; y++) for (x = 0; x < 21; x++) {
        v = 1000 * z + 21 * y + x; print z \",\" y \",\" x \",\" ($2) } }" | cmp - got
}

# has_pages "PAGE..." ARGUMENT...: the planes read are these pages, in this order.
has_pages() {
    same "$(voxels in.tif "${@:2}" | awk -F, 'NR % 399 == 1 { print $NF / 1000 }' | xargs)" "$1"
}

# has_axes "FRAMES CHANNELS SHAPE"
has_axes() {
    same "$(property in.tif frames) $(property in.tif channels) $(property in.tif shape)" "$1"
}

test_strips_and_tiles_in_every_byte_order_and_compression() {
    local mode tile compression
    for mode in wl wb wl8 wb8; do
        for tile in 0 16; do
            for compression in 1 5 8 32773; do
                tiff pages=3 mode=$mode tile=$tile compression=$compression
                holds uint16 v
            done
        done
    done
}

test_every_type_with_its_predictor() {
    local bits
    for bits in 16 32 64; do
        tiff pages=3 mode=wb bits=$bits
        holds uint$bits v
        tiff pages=3 bits=$bits format=2
        holds int$bits "v - 100"
    done
    tiff pages=3 bits=8 compression=5 predictor=2
    holds uint8 "v % 256"
    tiff pages=3 bits=8 format=2
    holds int8 "(v + 28) % 256 - 128"
    for bits in 32 64; do
        tiff pages=3 bits=$bits format=3 compression=8 predictor=3
        holds float$bits "(v - 100) / 8"
    done
}

test_packed_samples() {
    tiff pages=3 bits=12 mode=wb
    holds uint16 v
    tiff pages=3 bits=10 samples=3 tile=16
    holds uint16 "(v + 800) % 1024" --channel 2
    tiff pages=3 bits=1
    holds uint8 "v % 2"
}

test_samples_are_channels() {
    local planar tile
    for planar in 0 1; do
        for tile in 0 16; do
            tiff pages=3 samples=3 planar=$planar tile=$tile
            holds uint16 "v + 400" --channel 1
        done
    done
    refuses 2 "there are 3 channels" find in.tif
    refuses 2 "the file has 3" find in.tif --channel 3
}

test_thumbnails_are_not_planes() {
    tiff pages=3 small=1 small_type=1
    holds uint16 v
    tiff pages=3 small=1
    refuses 1 "planes differ in size" find in.tif
}

test_private_tags_are_quiet() {
    tiff
    same "$("$VOXPEAK" find --quiet in.tif 2>&1 | xargs)" "y,x,value 18,20,398"
}

test_plain_resolution_is_a_spacing_only_if_microscopic() {
    tiff x_resolution=20000 y_resolution=40000 unit=3
    same "$(property in.tif spacing)" 0.25,0.5
    tiff x_resolution=300 y_resolution=300
    same "$(property in.tif spacing)" unknown
}

imagej() {
    printf '%s\n' description=ImageJ=1.54f "$@"
}

test_imagej_hyperstacks() {
    tiff pages=12 "$(imagej images=12 channels=2 slices=3 frames=2)"
    has_axes "2 2 3,19,21"
    has_pages "7 9 11" --frame 1 --channel 1
    has_pages "0 2 4 6 8 10" --channel 0
    tiff pages=12 "$(imagej images=12 channels=2 slices=3 frames=2 order=zct)"
    has_pages "3 4 5" --frame 0 --channel 1
    tiff pages=3 "$(imagej images=3 frames=3)"
    lists "frame,y,x,value 0,18,20,398 1,18,20,1398 2,18,20,2398" in.tif
    tiff pages=3 samples=3 "$(imagej images=9 channels=3 slices=3)"
    has_axes "1 3 3,19,21"
}

test_descriptions_as_editors_leave_them() {
    local lead ending text
    for lead in '' $'\xef\xbb\xbf' $'\n  '; do
        for ending in $'\r' $'\r\n' $' \n\t'; do
            printf -v text "%s$ending" ImageJ=1.54f 'channels = 2' slices=3 unit=um spacing=0.3
            tiff pages=6 x_resolution=4 y_resolution=4 "description=$lead$text"
            has_axes "1 2 3,19,21"
            same "$(property in.tif spacing)" 0.3,0.25,0.25
            printf -v text "%s$ending" '{' '"shape" : [' 2, 3, 19, 21 '],' '"axes":' '"TZYX"' '}'
            tiff pages=6 "description=$lead$text"
            has_axes "2 1 3,19,21"
        done
    done
    tiff pages=6 'description={"shape": [null, 3, 19, 21], "axes": "TZYX"}'
    refuses 1 "does not fit its pages" info in.tif
}

test_imagej_spacing() {
    tiff pages=2 x_resolution=4 y_resolution=8 "$(imagej slices=2 'unit=\u00B5m' spacing=-0.3)"
    same "$(property in.tif spacing)" 0.3,0.125,0.25
    tiff pages=2 x_resolution=4 y_resolution=8 "$(imagej slices=2 unit=nm)"
    same "$(property in.tif spacing)" unknown,0.000125,0.00025
    lists "z,y,x,value 1,18,20,1398" in.tif
    tiff x_resolution=500000 y_resolution=500000 unit=1 "$(imagej unit=micron)"
    same "$(property in.tif spacing)" unknown
}

test_imagej_leaves_out_a_step_of_1() {
    tiff pages=2 x_resolution=4 y_resolution=8 "$(imagej slices=2 unit=micron loop=false)"
    same "$(property in.tif spacing)" 1,0.125,0.25
    tiff pages=2 x_resolution=50000 y_resolution=50000 "$(imagej slices=2 unit=cm loop=false)"
    same "$(property in.tif spacing)" unknown,0.2,0.2
}

test_imagej_signed_values_are_those_that_it_shows() {
    tiff pages=3 "$(imagej slices=3 cf=0 c0=-32768.0 c1=1.0)"
    holds int16 "v - 32768"
}

test_imagej_unit_beside_a_resolution_in_centimetres() {
    local case unit resolution size
    for case in "um 50000 0.2" "um 500 20" "micron 50000 0.2" "micron 5 0.2"; do
        read -r unit resolution size <<<"$case"
        tiff pages=2 x_resolution="$resolution" y_resolution="$resolution" unit=3 \
            "$(imagej slices=2 unit="$unit" spacing=3)"
        same "$(property in.tif spacing)" "3,$size,$size"
    done
}

test_units_spelt_out() {
    local case
    for case in Microns=0.25 micrometres=0.25 Nanometer=0.00025 Angstroms=2.5e-05 Mm=unknown; do
        tiff x_resolution=4 y_resolution=4 "$(imagej unit="${case%=*}")"
        same "$(property in.tif spacing | cut -d, -f1)" "${case#*=}"
    done
}

test_imagej_descriptions_that_do_not_fit() {
    tiff pages=5 "$(imagej images=6 channels=2 slices=3)"
    refuses 1 "lists 6 planes, but the file has 5" find in.tif
    tiff "$(imagej images=2 slices=2)"
    refuses 1 "lists 2 planes, but the file has 1" find in.tif
    tiff "$(imagej slices=9000000000 frames=9000000000)"
    refuses 1 "more than the file can hold" find in.tif
    tiff "$(imagej slices=two)"
    refuses 1 "slices=two" find in.tif
}

# by_hand WIDTH HEIGHT COMPRESSION DESCRIPTION VALUE...: one directory, the description, and 16-bit
# values, of which the directory's one strip has the first two.
by_hand() {
    needs tiff
    local big_endian=1 entry tag type count value
    local entries=("256 4 1 $1" "257 4 1 $2" "258 3 1 $((16 << 16))" "259 3 1 $(($3 << 16))"
        "262 3 1 $((1 << 16))" "270 2 $((${#4} + 1)) 110" "273 4 1 $((111 + ${#4}))" "279 4 1 4")
    printf 'MM\0*\0\0\0\10\0\10'
    for entry in "${entries[@]}"; do
        read -r tag type count value <<<"$entry"
        integers 2 "$tag" "$type"
        integers 4 "$count" "$value"
    done
    printf '\0\0\0\0%s\0' "$4"
    integers 2 "${@:5}"
}

test_imagej_planes_after_one_directory() {
    by_hand 2 1 1 $'ImageJ=1.54f\nimages=4\nchannels=2\nslices=2\n' 1 2 3 4 5 6 7 258 >in.tif
    same "$(voxels in.tif --channel 1 | xargs)" "0,0,0,3 0,0,1,4 1,0,0,7 1,0,1,258"
    truncate -s -1 in.tif
    refuses 1 truncated find in.tif --channel 0
}

# ome_tiff PAGES ATTRIBUTES [CONTENT [MORE]]
ome_tiff() {
    needs expat
    tiff pages="$1" "description=<?xml version='1.0'?><OME xmlns='urn:ome' UUID='urn:uuid:1'>
        <Image><Pixels SizeX='21' SizeY='19' $2>${3:-}</Pixels></Image>${4:-}</OME>"
}

test_ome_in_every_dimension_order() {
    local sizes="SizeZ='3' SizeC='2' SizeT='2'" case
    for case in "ZCT 3 4 5" "ZTC 6 7 8" "CZT 1 3 5" "CTZ 1 5 9" "TZC 6 8 10" "TCZ 2 6 10"; do
        ome_tiff 12 "$sizes DimensionOrder='XY${case:0:3}'" "<TiffData/>"
        has_axes "2 2 3,19,21"
        has_pages "${case:4}" --frame 0 --channel 1
    done
}

three_planes="SizeZ='3' SizeC='1' SizeT='1' DimensionOrder='XYZCT'"

test_ome_planes_in_any_directories() {
    ome_tiff 4 "$three_planes" "<TiffData IFD='3'><UUID FileName='renamed.tif'>urn:uuid:1</UUID>
        </TiffData><TiffData IFD='0' FirstZ='1' PlaneCount='2'/>"
    has_pages "3 0 1" 2>warning
    grep -q "reading the 3 planes that the OME-XML lists, of 4 pages" warning
}

test_ome_spacing() {
    ome_tiff 3 "$three_planes PhysicalSizeX='0.1' PhysicalSizeY='0.2' PhysicalSizeYUnit='µm'
        PhysicalSizeZ='300' PhysicalSizeZUnit='nm'"
    same "$(property in.tif spacing)" 0.3,0.2,0.1
}

# positions ROOT_ATTRIBUTES FILE...: 3 pages, and an image in each FILE, with its name as its UUID.
positions() {
    needs expat
    local file images='' size=0
    for file in "${@:2}"; do
        size=$((size + 1))
        images+="<Image><Pixels SizeX='21' SizeY='19' $three_planes PhysicalSizeX='$size'
            PhysicalSizeY='1'><TiffData><UUID FileName='$file'>$file</UUID></TiffData></Pixels></Image>"
    done
    tiff pages=3 "description=<OME $1>$images</OME>"
}

test_ome_with_a_file_for_each_position() {
    positions "" a.tif in.tif c.tif
    has_pages "0 1 2"
    same "$(property "$PWD/in.tif" spacing)" unknown,1,2
    positions "UUID='c.tif'" a.tif in.tif c.tif
    same "$(property in.tif spacing)" unknown,1,3
    positions "" a.tif b.tif
    refuses 1 "all planes in other files" find in.tif
    positions "" a.tif in.tif in.tif
    same "$(property in.tif spacing 2>warning)" unknown,1,2
    grep -q "reading series 1 of 3" warning
}

test_ome_that_cannot_be_read_whole() {
    ome_tiff 2 "$three_planes"
    refuses 1 "lists 3 planes, but the file has 2" find in.tif
    ome_tiff 3 "$three_planes" "<TiffData IFD='0' PlaneCount='2'/>"
    refuses 1 "plane 2 of the OME-XML is not in the file" find in.tif
    ome_tiff 3 "$three_planes" "<TiffData><UUID>urn:uuid:2</UUID></TiffData>"
    refuses 1 "in other files" find in.tif
    ome_tiff 6 "$three_planes" "" "<Image><Pixels SizeX='21' SizeY='19' $three_planes/></Image>"
    refuses 1 "where the planes of series 1 are" find in.tif --series 1
    ome_tiff 3 "$three_planes" "" "<ModuloAlongZ/>"
    refuses 1 "a further axis" find in.tif
    ome_tiff 3 "$three_planes" "<TiffData>"
    refuses 1 "OME-XML is corrupt" find in.tif
}

test_arrays_saved_by_tifffile() {
    tiff pages=6 'description={"shape": [2, 1, 3, 19, 21], "axes": "CTZYX"}'
    has_axes "1 2 3,19,21"
    has_pages "3 4 5" --channel 1
    tiff pages=3 'description={"shape": [3, 19, 21], "axes": "TYX"}'
    has_axes "3 1 19,21"
    tiff pages=3 'description={"shape": [1, 3, 19, 21]}'
    has_axes "1 1 3,19,21"
    tiff pages=3 'description={"shape": [19, 21]}'
    has_axes "1 1 3,19,21"
    tiff pages=2 samples=3 planar=1 'description={"shape": [2, 3, 19, 21], "axes": "CZYX"}'
    has_axes "1 2 3,19,21"
    has_pages "1 1.4 1.8" --channel 1
    tiff pages=6 'description={"shape": [2, 3, 19, 21]}'
    refuses 1 "axes QQQQ" find in.tif
    tiff pages=3 'description={"shape": [3, 19, 21], "axes": "YXC"}'
    refuses 1 "the pages of this YXC array are not its planes" find in.tif
    tiff pages=3 'description={"shape": [3, 19, 21], "axes": "YYX"}'
    refuses 1 "axes YYX" find in.tif
}

test_what_is_not_read_is_refused_by_name() {
    tiff pages=2 private_tag=34412
    refuses 1 "Zeiss LSM" find in.tif
    tiff pages=2 private_tag=33629
    refuses 1 "MetaMorph" find in.tif
    tiff bits=24
    refuses 1 "samples of 24 bits" find in.tif
    by_hand 2 1 34712 "JPEG 2000" 1 2 >in.tif
    refuses 1 "compression" find in.tif
    by_hand 2 1 34676 "OpenCV's floats" 1 2 >in.tif
    refuses 1 "logarithmic colours" find in.tif
}

test_a_header_that_claims_too_much() {
    local compression
    for compression in 1 5 8; do
        by_hand 2000000 2000000 $compression "a boast" 1 2 >in.tif
        refuses 1 "truncated or corrupt" find in.tif
    done
}

test_a_piece_too_large_to_decode() {
    by_hand 1000000000 1 5 "one long row" 1 2 >in.tif
    integers 1 0 16 0 0 | dd of=in.tif bs=1 seek=102 conv=notrunc
    truncate -s 2M in.tif
    refuses 1 "rows of more than 1 GiB" find in.tif
}

test_corrupt_pixels_keep_the_old_output() {
    tiff compression=8
    printf 'garbage!' | dd of=in.tif bs=1 seek=12 conv=notrunc
    echo precious >old.csv
    refuses 1 "truncated or corrupt" find in.tif -o old.csv
    same "$(cat old.csv)$(compgen -G '.voxpeak*')" precious
}

test_a_file_cut_short_is_never_a_shorter_stack() {
    tiff pages=3 bits=8 "$(imagej images=3 frames=3)"
    local length
    for ((length = $(stat -c %s in.tif) - 1; length > 0; length -= 41)); do
        head -c $length in.tif >cut.tif
        refuses 1 "cut.tif: " find cut.tif
    done
}

test_a_bare_mark_is_refused_with_or_without_libtiff() {
    printf 'II*\0' >in.tif
    if (needs tiff); then
        refuses 1 "truncated or corrupt" find in.tif
    else
        refuses 1 "built without libtiff" find in.tif
    fi
}

run_tests
