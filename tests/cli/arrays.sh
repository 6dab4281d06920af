#!/bin/sh
# NumPy and MRC files, as NumPy and mrcfile save them.
exec "$(dirname "$0")/saved.sh" saved_arrays.py
