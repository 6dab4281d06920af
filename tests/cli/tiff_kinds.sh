#!/bin/sh
# OME-TIFF over several files and series, and the TIFF files of Zeiss, MetaMorph and ScanImage.
exec "$(dirname "$0")/saved.sh" saved_tiff_kinds.py
