#!/bin/sh
# Zarr and OME-Zarr stores, as zarr-python writes them.
exec "$(dirname "$0")/saved.sh" saved_zarr.py
