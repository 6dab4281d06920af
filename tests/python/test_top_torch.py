"""top_peaks for PyTorch's tensors, and as its operator."""

import io
import subprocess
import sys

import numpy as np
import pytest
from support import without_gpu

import voxpeak

torch = pytest.importorskip("torch")
pytest.importorskip("voxpeak.torch")
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and not torch.cuda.is_available():
        without_gpu("PyTorch has no GPU")
    return request.param


on_gpu = pytest.mark.parametrize("device", ["cuda"], indirect=True)


def distinct(shape, device, dtype=torch.float32, seed=1):
    """Positive values, no two equal even in 16 bits."""
    count = torch.Size(shape).numel()
    bits = 1024 + torch.randperm(count, generator=torch.Generator().manual_seed(seed))
    return (
        (bits.short().view(dtype) if dtype.itemsize == 2 else bits.to(dtype))
        .reshape(shape)
        .to(device)
    )


def by_pooling(maps, k, radius=1):
    pooled = torch.nn.functional.max_pool2d(maps, 2 * radius + 1, 1, radius)
    values, indices = maps.masked_fill(pooled != maps, -torch.inf).flatten(1).topk(k)
    return values, torch.stack(torch.unravel_index(indices, maps.shape[1:]), -1).float()


def assert_equal(found, expected):
    torch.testing.assert_close(tuple(found), tuple(expected), rtol=0, atol=0)


class Decoder(torch.nn.Module):
    def forward(self, maps):
        options = {"across": 1, "threshold": 0.5, "refine": "parabola"}
        values, positions = voxpeak.torch.top_peaks(maps * 2, 5, **options)
        return values + 1, positions * 4


@pytest.mark.parametrize("dtype", ["float32", "float64", "float16", "bfloat16"])
@pytest.mark.parametrize("radius", [0, 1, 3])
def test_it_equals_max_pool2d_and_topk(device, dtype, radius):
    maps = distinct((2, 5, 48, 60), device, getattr(torch, dtype))
    expected = by_pooling(maps, 100, radius)
    for layout in (maps, maps.to(memory_format=torch.channels_last), torch.nn.Parameter(maps)):
        for top_peaks in (voxpeak.top_peaks, voxpeak.torch.top_peaks):
            assert_equal(top_peaks(layout, 100, across=1, radius=radius), expected)


@pytest.mark.parametrize(
    ("dtype", "arguments"),
    [
        ("float32", (4, 2, 1, [1, 1], None, None)),
        ("bfloat16", (90, 2, 0, [2, 1], 0.0, "parabola")),
        ("int16", (2, 1, 2, [1], 1030, "centroid")),
    ],
)
def test_opcheck(device, dtype, arguments):
    maps = distinct((2, 3, 8, 9), device, getattr(torch, dtype))
    maps.requires_grad_(maps.is_floating_point())
    torch.library.opcheck(torch.ops.voxpeak.top_peaks.default, (maps, *arguments))


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize("compiler", ["aot_eager", "inductor"])
def test_it_compiles_into_one_graph(device, compiler, dynamic):
    torch.compiler.reset()
    model = Decoder()
    expected = [model(distinct(shape, device)) for shape in [(2, 3, 8, 9), (4, 2, 10, 7)]]
    compiled = torch.compile(model, fullgraph=True, dynamic=dynamic, backend=compiler)
    assert_equal(compiled(distinct((2, 3, 8, 9), device)), expected[0])
    assert_equal(compiled(distinct((4, 2, 10, 7), device)), expected[1])


def test_pytorch_is_imported_with_the_first_use():
    program = "import voxpeak; voxpeak.torch.top_peaks"
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("strict", [False, True])
def test_it_exports_with_any_batch_and_loads_again(device, strict):
    other = distinct((5, 3, 8, 9), device, seed=2)
    expected = Decoder()(other)
    sizes = ({0: torch.export.Dim("batch")},)
    program = torch.export.export(Decoder(), (other[:2],), dynamic_shapes=sizes, strict=strict)
    file = io.BytesIO()
    torch.export.save(program, file)
    file.seek(0)
    assert_equal(torch.export.load(file).module()(other), expected)


@pytest.mark.parametrize("refine", [None, "centroid"])
def test_gradients_are_those_of_topk(device, refine):
    maps = distinct((2, 3, 4, 5), device).requires_grad_()
    weights = distinct((2, 30), device)
    values, positions = voxpeak.torch.top_peaks(maps, 30, across=1, refine=refine)
    assert values[:, -1].isinf().all() and not positions.requires_grad
    expected = torch.autograd.grad(by_pooling(maps, 30)[0], maps, weights)
    assert_equal(torch.autograd.grad(values, maps, weights), expected)


def test_numpys_scalars_serve_as_options():
    found = voxpeak.torch.top_peaks(
        torch.tensor([1, 0, 3]), np.int64(2), axes=1, threshold=np.uint8(2)
    )
    assert found[1].tolist() == [[2], [-1]]


@pytest.mark.parametrize("place", ["cpu", "meta"])
def test_bad_options_are_refused_while_tracing_too(place):
    maps = torch.zeros(2, 3, 4, device=place)
    with pytest.raises(ValueError, match="the limit is 16384"):
        voxpeak.torch.top_peaks(maps, 16385)
    with pytest.raises(ValueError, match="axes is 2 and across is 2, but maps has only 3"):
        voxpeak.torch.top_peaks(maps, 1, across=2)


@on_gpu
@pytest.mark.parametrize("own_stream", [False, True])
def test_it_queues_behind_other_work_and_does_not_wait(device, own_stream):
    maps, late = (distinct((2, 4, 80, 80), device, seed=seed) for seed in (1, 2))
    expected = by_pooling(late, 10)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream() if own_stream else None):
        voxpeak.top_peaks(maps.clone(), 10, across=1)
        torch.cuda._sleep(500_000_000)
        found = voxpeak.top_peaks(maps.copy_(late), 10, across=1)
        assert not torch.cuda.current_stream().query()
        assert_equal(found, expected)


@on_gpu
@pytest.mark.parametrize("how", [{"backend": "cudagraphs"}, {"mode": "reduce-overhead"}], ids=str)
def test_the_compiler_replays_it_in_its_own_cuda_graph(device, how):
    torch.compiler.reset()
    compiled = torch.compile(
        lambda maps: voxpeak.torch.top_peaks(maps, 5, across=1), fullgraph=True, **how
    )
    for seed in range(4):  # it warms up, records, and then replays
        maps = distinct((2, 8, 80, 80), device, seed=seed)
        assert_equal(compiled(maps), by_pooling(maps, 5))


@on_gpu
@pytest.mark.parametrize("k", [10, 2500])
@pytest.mark.parametrize("layout", ["contiguous_format", "channels_last"])
def test_a_cuda_graph_outlasts_other_calls(device, layout, k):
    maps, late = (distinct((2, 8, 80, 80), device, seed=seed) for seed in (1, 2))
    maps = maps.to(memory_format=getattr(torch, layout))
    voxpeak.release_memory()  # so that the first call is the captured one
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        found = [call(maps, k, across=1) for call in (voxpeak.top_peaks, voxpeak.torch.top_peaks)]
    with torch.cuda.stream(torch.cuda.Stream()):
        voxpeak.top_peaks(late[:, :3], 3000)
    assert voxpeak.find_peaks(late[0, 0], top=1).values.item() == late[0, 0].max()
    voxpeak.release_memory()
    torch.cuda.empty_cache()
    maps.copy_(late)
    graph.replay()
    for each in found:
        assert_equal(each, by_pooling(late, k))
