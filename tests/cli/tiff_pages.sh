#!/bin/sh
# The pages of TIFF files: their types, compressions and layouts, whole and damaged.
exec "$(dirname "$0")/saved.sh" saved_tiff_pages.py
