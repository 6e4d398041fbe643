"""The PyTorch front end and the torch.compile backend, on small modules."""

import ml_dtypes
import numpy as np
import pytest
import torch
from support import assert_matches, run_examples
from torch import nn

import npu


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Conv2d(3, 8, 3, padding=1), nn.BatchNorm2d(8), nn.ReLU())
        self.head = nn.Linear(8, 4)
        self.register_buffer("offset", torch.randn(4), persistent=False)
        self.register_buffer("mask", torch.tensor([True, False, True, True]))

    def forward(self, image):
        features = self.layers(image)
        logits = self.head(features.mean((2, 3))) + self.offset
        return torch.where(self.mask, logits, -1.0), features


@pytest.fixture(autouse=True)
def _start_afresh():
    torch.manual_seed(0)
    torch.compiler.reset()


def assert_same(actual, expected, tolerance=1e-4):
    def flatten(values):
        leaves = torch.utils._pytree.tree_leaves(values)
        return [torch.as_tensor(leaf).detach().numpy() for leaf in leaves]

    assert_matches(flatten(actual), flatten(expected), tolerance)


def compile_graphs(module, **options):
    models = []
    options["on_compile"] = models.append
    return torch.compile(module, backend="npu", options=options), models


def get_names(model):
    return {layer["name"] for layer in model.report["layers"]}


def test_module():
    module, image = Block().eval(), torch.randn(2, 3, 8, 8)
    model = npu.compile(module, example_inputs=(image,))
    assert_same(model(image.numpy()), module(image))
    assert_same(model(image.to(memory_format=torch.channels_last).requires_grad_()), module(image))
    assert {"layers.0", "head"} <= get_names(model)
    with pytest.raises(npu.Error, match="'image'"):
        model(image[:1])
    with pytest.raises(npu.Error, match="needs example_inputs"):
        npu.compile(module)


def test_module_keeps_the_weights_that_it_was_compiled_with():
    module, x = nn.Linear(4, 4), torch.randn(1, 4)
    expected = module(x)
    model = npu.compile(module, example_inputs=x)
    module.weight.data.zero_()
    assert_same(model(x), expected)


def test_bf16():
    module, x = nn.Linear(16, 8).bfloat16(), torch.randn(2, 16).bfloat16()
    (result,) = npu.compile(module, example_inputs=[x])(x)
    assert result.dtype == ml_dtypes.bfloat16
    assert_same(result.astype(np.float32), module(x).float(), tolerance=1e-2)
    assert torch.compile(module, backend="npu")(x).dtype == torch.bfloat16


class Function(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


LAYERS = {
    "transposed": lambda: nn.ConvTranspose2d(4, 2, 3, 2, 1, 1),
    "transposed depthwise": lambda: nn.ConvTranspose2d(4, 4, 4, 2, 1, groups=4),
    "transposed depthwise cropped": lambda: nn.ConvTranspose2d(4, 4, 2, 3, 2, 2, groups=4),
    "transposed after padding": lambda: nn.Sequential(
        nn.ZeroPad2d(1), nn.ConvTranspose2d(4, 6, 3, 2, 1, groups=2)
    ),
    "depthwise 3-D": lambda: nn.Sequential(
        nn.Unflatten(1, (2, 2)), nn.Conv3d(2, 2, 3, (1, 2, 1), 1, groups=2)
    ),
    "negative padding": lambda: nn.ConstantPad2d((-1, 2, 1, -2), 3.0),
    "adaptive max": lambda: nn.AdaptiveMaxPool2d((5, 4)),
    "same padding": lambda: nn.Conv2d(4, 4, 3, padding="same", dilation=2, groups=2),
    "reflection": lambda: nn.Conv2d(4, 4, 3, padding=1, padding_mode="reflect"),
    "max ceil": lambda: nn.MaxPool2d(3, 2, ceil_mode=True),
    "max ceil padded": lambda: nn.MaxPool2d(2, 2, 1, ceil_mode=True),
    "average ceil": lambda: nn.AvgPool2d(3, 2, ceil_mode=True),
    "average ceil padded": lambda: nn.AvgPool2d(3, 2, 1, ceil_mode=True),
    "average unpadded": lambda: nn.AvgPool2d(3, 2, 1, ceil_mode=True, count_include_pad=False),
    "adaptive": lambda: nn.AdaptiveAvgPool2d(3),
    "bilinear": lambda: nn.Upsample(scale_factor=2, mode="bilinear"),
    "nearest": lambda: nn.Upsample(scale_factor=1.5),
    "shuffle": lambda: nn.PixelShuffle(2),
    "group norm": lambda: nn.GroupNorm(2, 4),
    "roll": lambda: Function(lambda x: (x.roll((10, -8), (2, 3)), x.roll(7, -1), x.roll(5))),
    "argmax": lambda: Function(lambda x: x.argmax(1)),
}


@pytest.mark.filterwarnings("ignore::npu.CompileWarning")
@pytest.mark.parametrize("name", LAYERS)
def test_layers(name):
    module, x = LAYERS[name]().eval(), torch.randn(1, 4, 8, 7)
    assert_same(npu.compile(module, example_inputs=x)(x), module(x))


def test_nan_propagates():
    def function(x):
        y = x.flip(0)
        return torch.maximum(x, y), torch.minimum(x, y), x.clamp(-1, 1), x == x, torch.fmax(x, y)

    x = torch.tensor([torch.nan, -2.0, 0.5, 3.0])
    assert_same(npu.compile(Function(function), example_inputs=x)(x), function(x))


def make_ties(shape):
    """Has equal maxima, windows with several NaN, and windows that are all -inf."""
    x = torch.randn(shape).round()
    x[torch.rand(shape) < 0.15] = torch.nan
    x[:, 0] = -torch.inf
    return x


F = nn.functional
INDICES = {
    "argmax": lambda x: (x.argmax(1), x.argmax(), x.argmin(-1, keepdim=True), x.half().argmin(2)),
    "max": lambda x: (x.max(2), x.min(1, keepdim=True), x.double().max(-1)),
    "pool 1-D": lambda x: F.max_pool1d(x[0], 3, 2, 1, return_indices=True),
    "pool": lambda x: F.max_pool2d(x, 3, 2, 1, return_indices=True),
    "pool ceil": lambda x: F.max_pool2d(x, (3, 2), ceil_mode=True, return_indices=True),
    "pool dilated": lambda x: F.max_pool2d(x, 3, 1, 1, 2, return_indices=True),
    "pool 3-D": lambda x: F.max_pool3d(x[None], (1, 2, 3), return_indices=True),
    "pool of uint8": lambda x: F.max_pool2d((x > 0).byte() * 200, 2, return_indices=True),
    "adaptive even": lambda x: F.adaptive_max_pool2d(x, (2, 1), True),
    "adaptive": lambda x: F.adaptive_max_pool2d(x, (3, 4), True),
    "adaptive 3-D": lambda x: F.adaptive_max_pool3d(x, (4, 3, 2), True),
}


@pytest.mark.filterwarnings("ignore::npu.CompileWarning")
@pytest.mark.parametrize("name", INDICES)
def test_indices_of_extremes(name):
    module, x = Function(INDICES[name]), make_ties((2, 4, 8, 7))
    assert_same(npu.compile(module, example_inputs=x)(x), module(x))


def test_first_nan_of_a_reduction_in_many_tiles():
    x = torch.randn(300_000)
    x[[170_001, 170_002, 290_000]] = torch.nan
    model = npu.compile(Function(torch.argmax), "micro", example_inputs=x, host_fallback=False)
    assert model(x) == (170_001,)


def stride(x):
    return x.as_strided((2, 3), (1, 2), 1)


@pytest.mark.filterwarnings("ignore::npu.CompileWarning")
@pytest.mark.parametrize("function", [stride, lambda x: stride(x + 1), torch.enable_grad()(stride)])
def test_as_strided_needs_a_dense_argument(function):
    x = torch.randn(4, 4)
    model = npu.compile(Function(function), example_inputs=x.t())
    for run in (model, torch.compile(function, backend="npu")):
        assert_same(run(x), function(x))
        for other in (x.t(), torch.randn(5, 4)[1:]):
            with pytest.raises(npu.Error, match=r"must be contiguous.*as_strided.*\.clone"):
                run(other)


@pytest.mark.filterwarnings("ignore::npu.CompileWarning")
def test_strides_that_do_not_matter():
    def function(x):
        return stride(x.clone(memory_format=torch.contiguous_format)), x.unfold(0, 2, 1)

    x = torch.randn(4, 4).t()
    assert_same(npu.compile(Function(function), example_inputs=x)(x), function(x))


def test_unsigned():
    x = torch.arange(256, dtype=torch.uint8).flip(0).reshape(1, 1, 16, 16).roll(1, 2)
    module = Function(lambda x: (x / 255, x > 100, x.amax(2), nn.functional.max_pool2d(x, 2)))
    assert_same(npu.compile(module, example_inputs=x)(x), module(x))


@pytest.mark.parametrize(
    ("module", "message"),
    [
        (nn.BatchNorm1d(4), r"updates '\w+' as it runs.*\.eval\(\)"),
        (nn.Sequential(nn.Dropout()), r"layer '0' is random.*\.eval\(\)"),
        (Function(lambda x: x.add_(1)), "changes its argument 'x'"),
        (Function(lambda x: x if x.sum() > 0 else -x), "cannot export 'Function'"),
        (Function(torch.linalg.inv), "side effect"),
        (Function(lambda x: x.cumsum(0).sort()[0]), "in layer 'cumsum'"),
    ],
)
def test_refusals(module, message):
    with pytest.raises(npu.Error, match=message):
        npu.compile(module, example_inputs=torch.randn(4, 4))


def test_backend_with_changing_shapes():
    module = Block().eval()
    compiled, models = compile_graphs(module, target="micro")
    for shape in [(1, 3, 8, 8), (2, 3, 8, 8), (3, 3, 6, 10), (3, 3, 6, 10)]:
        image = torch.randn(shape)
        assert_same(compiled(image), module(image))
    assert len(models) == 3
    assert models[0].report["target"]["name"] == "micro"
    assert {"layers.0", "head"} <= get_names(models[0])
    with pytest.raises(npu.Error, match="takes 1 argument"):
        models[0]()


def test_backend_follows_the_weights():
    first, second, image = Block().eval(), Block().eval(), torch.randn(1, 3, 8, 8)
    compiled = [torch.compile(module, backend="npu") for module in (first, second)]
    assert_same([run(image) for run in compiled], [first(image), second(image)])
    first.head.weight.data.mul_(2)
    second.layers[1].running_mean.numpy()[:] = 1
    assert_same([run(image) for run in compiled], [first(image), second(image)])


def test_backend_with_a_graph_break():
    def function(x, scale):
        y = x * scale
        return {"result": y + 1 if y.sum() > 0 else y - 1, "rows": x.shape[0] + 1}

    compiled = torch.compile(function, backend="npu")
    for x, scale in [(torch.ones(3), 2.0), (-torch.ones(5), 3.0), (torch.ones(6), 4.0)]:
        assert_same(compiled(x, scale), function(x, scale))


VIEWS = {
    "of an argument": lambda x: (x[1:, ::2], x.t(), x.float(), x + 1),
    "of each other": lambda x: ((y := x + 1)[1], y, y.t()[2:], y.clone()),
    "of a hidden tensor": lambda x: ((y := x * 2)[:3], y[2:]),
    "broadcast": lambda x: (x.sum(0).expand(3, -1),),
}


@pytest.mark.filterwarnings("ignore::npu.CompileWarning")
@pytest.mark.parametrize("name", VIEWS)
def test_backend_gives_views(name):
    def write_to_each(function, rows, start):
        base = torch.arange(60.0).view(10, 6)
        results = function(base[start : start + rows])
        for index, result in enumerate((*results, base)):
            result[-1] += index + 1
        return base, results, [result.stride() for result in results]

    compiled = torch.compile(VIEWS[name], backend="npu")
    for place in [(4, 2), (4, 0), (5, 3)]:
        assert_same(write_to_each(compiled, *place), write_to_each(VIEWS[name], *place), 0)


def test_backend_gives_views_of_a_buffer():
    module = Block().eval()
    module.forward = lambda x: (module.offset[1:], module.head(x))
    view, logits = torch.compile(module, backend="npu")(torch.randn(1, 8))
    view.fill_(7)
    assert module.offset[1:].tolist() == [7, 7, 7]
    assert logits.relu_().min() >= 0


def test_backend_follows_the_strides_of_an_argument():
    def function(x):
        y = x + 1
        y.reshape(-1).add_(1)
        return y, y.permute(1, 2, 0).view(-1)

    x = torch.randn(3, 4, 2).permute(2, 0, 1)
    assert_same(torch.compile(function, backend="npu")(x), function(x))


def test_backend_with_dynamic_numbers():
    compiled = torch.compile(lambda x, k: (x * k, x.shape[0] * 2), backend="npu", dynamic=True)
    for size, factor in [(3, 2.0), (5, 3.0)]:
        product, count = compiled(torch.ones(size), factor)
        assert (product.tolist(), type(count), count) == ([factor] * size, int, 2 * size)


def test_backend_does_not_train():
    image = torch.randn(2, 3, 8, 8)
    with pytest.raises(npu.Error, match=r"\.eval\(\)"):
        torch.compile(Block(), backend="npu")(image)
    logits, _ = torch.compile(Block().eval(), backend="npu")(image)
    with pytest.raises(npu.Error, match="no gradients"):
        logits.sum().backward()


def test_examples_of_the_manual():
    assert run_examples("front-ends.md", uses_torch=True)


@pytest.mark.parametrize("mode", ["default", "reduce-overhead", "max-autotune"])
def test_backend_takes_a_mode(mode):
    module, x = nn.Linear(4, 3).eval(), torch.randn(2, 4)
    assert_same(torch.compile(module, backend="npu", mode=mode)(x), module(x))


def test_backend_refuses_an_unknown_mode():
    with pytest.raises(Exception, match="the mode 'micro' is none of default"):
        torch.compile(nn.ReLU(), backend="npu", mode="micro")(torch.randn(2))


@pytest.mark.parametrize("outside", [torch.enable_grad, torch.no_grad, torch.inference_mode])
def test_results_need_a_gradient_where_eager_ones_do(outside):
    layer, x = nn.Linear(4, 3).eval(), torch.randn(2, 4)

    def function(x):
        with torch.no_grad():
            frozen = layer(x)
        return frozen, layer(x) + 1, (layer(x) * 2).detach(), x * 2

    with outside():
        actual, expected = torch.compile(function, backend="npu")(x), function(x)
    assert_same(actual, expected)
    assert [each.requires_grad for each in actual] == [each.requires_grad for each in expected]


def test_backend_keeps_a_change_of_the_grad_mode():
    def function(x):
        torch.set_grad_enabled(False)
        return x + 1

    with torch.enable_grad():
        result = torch.compile(function, backend="npu")(torch.ones(2, requires_grad=True))
        assert (result.requires_grad, torch.is_grad_enabled()) == (False, False)


def test_bf16_through_dlpack():
    class OnlyDlpack:
        def __dlpack__(self, **options):
            return x.__dlpack__(**options)

    x = torch.arange(6, dtype=torch.bfloat16).reshape(2, 3).T
    type_ = "tensor<3x2xbf16>"
    model = npu.compile(f"func.func @main(%x: {type_}) -> {type_} {{ return %x : {type_} }}")
    assert model(OnlyDlpack())[0].tolist() == x.tolist()
