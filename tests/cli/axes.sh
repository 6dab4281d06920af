#!/bin/sh
# Which axes are planes, channels and frames, in files as other programs save them.
exec "$(dirname "$0")/saved.sh" saved_axes.py
