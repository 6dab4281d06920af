"""`top_peaks` as a PyTorch operator, which `torch.compile` and `torch.export` can trace.

Importing this module registers it as `torch.ops.voxpeak.top_peaks`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from . import _top
from ._dlpack import Elements
from ._options import PerAxisInt

__all__ = ["top_peaks"]

Pair = tuple[torch.Tensor, torch.Tensor]


def _search(
    maps: torch.Tensor,
    k: int,
    axes: int,
    across: int,
    radius: Sequence[int],
    threshold: float | None,
    refine: _top.Refine | None,
) -> Pair:
    """The operator runs where the tensor lies, whatever VOXPEAK_BACKEND says."""
    return _top.top_peaks(
        maps,
        k,
        axes=axes,
        across=across,
        radius=radius,
        threshold=threshold,
        refine=refine,
        backend="auto" if maps.is_cuda else "cpu",
    )


def _known(number: Any, stand_in: int) -> Any:
    return stand_in if isinstance(number, torch.SymInt | torch.SymFloat) else number


def _shapes(
    maps: torch.Tensor,
    k: int,
    axes: int,
    across: int,
    radius: Sequence[int],
    threshold: float | None,
    refine: _top.Refine | None,
) -> Pair:
    """Refuses what it can while tracing, when sizes may be symbols."""
    request = _top.Request.of(_known(k, 1), axes, across, radius, _known(threshold, 0), refine)
    dtype, ones = str(maps.dtype).removeprefix("torch."), (1,) * maps.ndim
    _top.plan(request, Elements(None, 0, dtype, ones, ones, None))
    places = (*maps.shape[: -(across + axes)], k)
    return maps.new_empty(places), maps.new_empty((*places, across + axes), dtype=torch.float32)


def _remember(ctx: Any, inputs: tuple[Any, ...], output: Pair) -> None:
    maps, *ctx.options, refine = inputs
    ctx.shape, ctx.is_refined = maps.shape, refine is not None
    ctx.mark_non_differentiable(output[1])
    ctx.save_for_backward(maps if ctx.is_refined else output[1])


def _backward(ctx: Any, gradient: torch.Tensor, _: torch.Tensor) -> tuple[Any, ...]:
    """Each value's gradient goes to its voxel, which a refined position no longer tells."""
    (saved,) = ctx.saved_tensors
    voxels = (_operator(saved.detach(), *ctx.options, None)[1] if ctx.is_refined else saved).long()
    leading = gradient.ndim - 1
    index, count = torch.zeros_like(voxels[..., 0]), 1
    for axis, side in enumerate(ctx.shape[leading:]):
        index, count = index * side + voxels[..., axis], count * side
    # Unused places go to one more voxel, which is dropped.
    flat = gradient.new_zeros((*ctx.shape[:leading], count + 1))
    flat = flat.scatter(-1, torch.where(voxels[..., 0] < 0, count, index), gradient)
    return flat[..., :count].reshape(ctx.shape), None, None, None, None, None, None


# torch.library.custom_op would do the same, in wrappers that add a fifth to a call's time.
_NAME = "voxpeak::top_peaks"
torch.library.define(
    _NAME,
    "(Tensor maps, SymInt k, int axes, int across, int[] radius, Scalar? threshold, str? refine)"
    " -> (Tensor, Tensor)",
    tags=[torch.Tag.pt2_compliant_tag],
)
torch.library.impl(_NAME, "default", _search)
torch.library.register_fake(_NAME, _shapes)
torch.library.register_autograd(_NAME, _backward, setup_context=_remember)
_operator = torch.ops.voxpeak.top_peaks.default


def top_peaks(
    maps: torch.Tensor,
    k: int,
    *,
    axes: int = 2,
    across: int = 0,
    radius: PerAxisInt = 1,
    threshold: float | None = None,
    refine: _top.Refine | None = None,
) -> Pair:
    """`voxpeak.top_peaks`, as an operator. Gradients flow through `values`, as with `topk`."""
    radii = list(radius) if isinstance(radius, (tuple, list)) else [radius] * min(axes, 3)
    if isinstance(threshold, np.generic):  # which an operator does not take for a number
        threshold = threshold.item()
    values, positions = _operator(maps, k, axes, across, radii, threshold, refine)
    return values, positions
