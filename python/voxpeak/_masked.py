"""NumPy's masked arrays."""

from typing import Any

import numpy as np

from ._maps import broadcasts
from ._views import as_numpy, flags_of


def with_own_mask(image: Any, mask: Any) -> Any:
    present = ~np.ma.getmaskarray(image)
    if mask is None:
        return present
    flags = as_numpy(flags_of(mask, "mask"))
    fits = broadcasts(flags.shape, image.shape)
    return np.logical_and(present, flags) if fits else flags  # for the library to refuse


def with_holes(image: Any) -> Any:
    """As a filter reads it, with NaN for the masked voxels, whose values it would spread."""
    if image.dtype.kind not in "biuf":
        return image  # for the library to refuse
    # Wide types stay wide, so that the library can tell whether float32 resolves their values.
    kind = np.float32 if np.can_cast(image.dtype, np.float32) else np.float64
    with np.errstate(over="ignore"):
        return np.where(np.ma.getmaskarray(image), kind("nan"), np.asarray(image, kind))
