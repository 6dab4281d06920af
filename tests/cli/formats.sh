#!/bin/sh
# FITS, NIfTI, PNG, EM and DeltaVision files, as other programs save them.
exec "$(dirname "$0")/saved.sh" saved_formats.py
