#!/bin/sh
# HDF5 files as h5py saves them, also in the layouts of Imaris and BigDataViewer.
exec "$(dirname "$0")/saved.sh" saved_hdf5.py
