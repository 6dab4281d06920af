#!/usr/bin/env bash
# Each kind of output, read back by the software that users open it with.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

# read_back CHECK MODULE...: runs that function of read_back.py, in a Python that has the modules.
# One named by $VOXPEAK_TEST_PYTHON must have them.
read_back() {
    local arguments=(-B "$source/tests/cli/read_back.py" "$VOXPEAK" "$1") python modules
    shift
    [ -z "${VOXPEAK_TEST_PYTHON:-}" ] || exec "$VOXPEAK_TEST_PYTHON" "${arguments[@]}"
    modules=$(IFS=, && echo "$*")
    for python in python3 /usr/bin/python3; do
        ! "$python" -c "import $modules" 2>/dev/null || exec "$python" "${arguments[@]}"
    done
    skip "there is no python3 with $modules"
}

test_tables_in_pandas() { read_back tables pandas; }
test_numbers_have_the_digits_that_they_need() { read_back digits numpy; }
test_axes_of_points_for_napari() { needs tiff expat && read_back napari_axes pandas tifffile mrcfile; }
test_lists_in_numpy() { read_back npy_lists numpy; }
test_lists_in_starfile() { read_back star_lists starfile; }
test_dense_images_in_numpy() { read_back dense_npy numpy; }
test_dense_images_in_mrcfile() { read_back dense_mrc mrcfile; }
test_dense_images_in_tifffile() { needs tiff && read_back dense_tiff tifffile; }
test_previews_in_pillow() { needs png && read_back previews numpy PIL; }

run_tests
