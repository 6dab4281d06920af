#!/bin/sh
# The axes of TIFF files and folders, as tifffile, ImageJ and OME describe them.
exec "$(dirname "$0")/saved.sh" saved_tiff_axes.py
