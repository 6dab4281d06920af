"""A tracer cannot see the library's work, so it must get an error or the right result."""

import pytest
from support import assert_same, noise, without_gpu

import voxpeak

IMAGE = noise((9, 11))
CALLS = {
    "find_peaks": lambda image: voxpeak.find_peaks(image).values,
    "local_max3": voxpeak.local_max3,
    "filter": lambda image: voxpeak.filter(image, "gaussian", 1),
    "sample": lambda image: voxpeak.sample(image, [[1, 2]]),
    "peak_local_max": voxpeak.peak_local_max,
    "top_peaks": lambda image: voxpeak.top_peaks(image, 3)[0],
}
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


def make_fx(**options):
    def trace(torch, module, image):
        from torch.fx.experimental import proxy_tensor

        proxy_tensor.make_fx(module, **options)(image)

    return trace


TRACERS = {
    "jit.trace": lambda torch, module, image: torch.jit.trace(module, image),
    "export": lambda torch, module, image: torch.export.export(module, (image,), strict=False),
    "make_fx": make_fx(),
    "make_fx before dispatch": make_fx(pre_dispatch=True),
    "make_fx of fakes": make_fx(tracing_mode="fake"),
}


@each_call
@pytest.mark.parametrize("tracer", TRACERS)
@pytest.mark.filterwarnings("ignore:.*deprecated")
def test_pytorchs_tracers_are_refused(tracer, call):
    torch = pytest.importorskip("torch")

    class Model(torch.nn.Module):
        def forward(self, image):
            return call(image * 2)

    with pytest.raises(TypeError, match=r"cannot be traced by torch|as in a trace"):
        TRACERS[tracer](torch, Model(), torch.from_numpy(IMAGE))


def test_a_fake_tensor_is_refused():
    torch = pytest.importorskip("torch")
    with torch._subclasses.FakeTensorMode(), pytest.raises(TypeError, match="only stands for"):
        voxpeak.local_max3(torch.zeros(3))


def test_a_mode_that_traces_nothing_is_no_obstacle():
    torch = pytest.importorskip("torch")
    with torch.device("cpu"):
        assert_same(voxpeak.local_max3(torch.from_numpy(IMAGE)), voxpeak.local_max3(IMAGE))


@each_call
@pytest.mark.filterwarnings("ignore")  # of each thing that it cannot compile
def test_torch_compile_runs_the_call_between_its_graphs(call):
    torch = pytest.importorskip("torch")
    torch.compiler.reset()
    compiled = torch.compile(lambda image: call(image * 2) + 1, backend="aot_eager")
    for image in (IMAGE, noise(IMAGE.shape, seed=2)):
        assert_same(compiled(torch.from_numpy(image)), call(image * 2) + 1)


@each_call
def test_jaxs_tracers_are_refused(call):
    jax = pytest.importorskip("jax")
    for traced, image in [(jax.jit(call), IMAGE), (jax.vmap(call), IMAGE[None])]:
        with pytest.raises(TypeError, match="cannot be traced by JAX"):
            traced(image)


def gpu_library(name):
    try:
        voxpeak.find_peaks([0], backend="cuda")
    except ValueError as error:
        without_gpu(str(error))
    return pytest.importorskip(name)


def test_pytorchs_cuda_graphs_are_refused():
    torch = gpu_library("torch")
    image = torch.from_numpy(IMAGE).cuda()
    with torch.cuda.graph(torch.cuda.CUDAGraph()):
        doubled = image * 2
        with pytest.raises(TypeError, match="cannot be traced by a CUDA graph"):
            voxpeak.local_max3(doubled)


def test_cupys_cuda_graphs_are_refused():
    cupy = gpu_library("cupy")
    image = cupy.asarray(IMAGE)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        try:
            with pytest.raises(TypeError, match="cannot be traced by a CUDA graph"):
                voxpeak.local_max3(image)
        finally:
            stream.end_capture()
