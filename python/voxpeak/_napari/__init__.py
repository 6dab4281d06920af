"""The plugin for napari.

Only `widget` and `plot` need napari and Qt. The other modules take any object with the attributes
of a layer.
"""
