"""The ONNX front end, on small models that are built here."""

import numpy as np
import onnx
import onnx.parser
import pytest
from onnx import numpy_helper
from support import assert_matches, npu_command, random_array, run_onnx_runtime

import npu

NETWORK = """
network (float[batch,3,rows,8] image) => (float[batch,n] logits, float[batch,4,r,c] features) {
    [stem] features = Conv<auto_pad="SAME_LOWER", strides=[2,2]>(image, weights)
    smooth = AveragePool<kernel_shape=[2,2], pads=[0,0,1,1]>(features)
    pooled = GlobalAveragePool(smooth)
    sizes = Shape(pooled)
    batch = Gather(sizes, zero)
    flat_sizes = Concat<axis=0>(batch, rest)
    flat = Reshape(pooled, flat_sizes)
    logits = Softmax(flat)
}"""
CONSTANTS = {"weights": random_array((4, 3, 3, 3)), "zero": np.array([0]), "rest": np.array([-1])}


def build(text, opset=21, **constants):
    model = onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["": {opset}]> {text}')
    model.graph.initializer.extend(numpy_helper.from_array(v, k) for k, v in constants.items())
    return model


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.onnx"


def check(path, *inputs):
    model = npu.compile(path)
    assert_matches(model(*inputs), run_onnx_runtime(path, *inputs))
    return model


def test_dynamic_sizes_and_names(path):
    onnx.save(build(NETWORK, **CONSTANTS), path)
    model = check(path, random_array((2, 3, 9, 8)))
    assert {"stem", "pooled"} <= {layer["name"] for layer in model.report["layers"]}
    assert list(path.parent.iterdir()) == [path]
    with pytest.raises(npu.Error, match=r"'image'.* \(\?, 3, \?, 8\), but has \(1, 4, 8, 8\)"):
        model(random_array((1, 4, 8, 8)))
    assert "give it with --input or --input-shape" in npu_command("run", path).stderr


def test_command_takes_a_batch_of_one(path, tmp_path):
    onnx.save(build(NETWORK.replace("rows", "8"), **CONSTANTS), path)
    result = npu_command("run", path, "--check", "--output=a.npy", "--output=b.npy", cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert np.load(tmp_path / "a.npy").shape == (1, 4)


def test_old_opset_with_initializers_as_inputs(path):
    inputs = "image, float[4,3,3,3] weights, int64[1] zero, int64[1] rest)"
    model = build(NETWORK.replace("image)", inputs), opset=7, **CONSTANTS)
    model.ir_version = 3
    onnx.save(model, path)
    check(path, random_array((1, 3, 8, 8)))


def test_external_data(path):
    options = {"save_as_external_data": True, "location": "weights.bin", "size_threshold": 100}
    onnx.save(build(NETWORK, **CONSTANTS), path, **options)
    check(path, random_array((1, 3, 8, 8)))
    (path.parent / "weights.bin").unlink()
    with pytest.raises(npu.Error, match=r"external data.*weights\.bin"):
        npu.compile(path)


def test_convert_saves_a_model_that_runs(path, tmp_path):
    onnx.save(build(NETWORK, **CONSTANTS), path)
    saved, image = tmp_path / "mon modèle \udce9.mlirbc", random_array((2, 3, 9, 8))
    result = npu_command("convert", path, "--input-shape=2x3x9x8", "-o", saved)
    assert (result.returncode, result.stderr) == (0, "")
    assert_matches(npu.compile(saved)(image), run_onnx_runtime(path, image))


def test_large_weights(path):
    constants = {"w": random_array((100, 90)), "v": random_array((90, 100), seed=1)}
    text = "g (float[2,100] x) => (float[2,100] y) { h = MatMul(x, w) y = MatMul(h, v) }"
    onnx.save(build(text, **constants), path)
    check(path, random_array((2, 100)))


def test_needs_no_pytorch(path, tmp_path, monkeypatch):
    (tmp_path / "torch.py").write_text("raise SystemExit('PyTorch was imported')")
    monkeypatch.syspath_prepend(tmp_path)
    onnx.save(build("g (float[4] x) => (float[4] y) { y = Relu(x) }"), path)
    check(path, random_array(4))


@pytest.mark.parametrize(
    ("result", "body"),
    [
        (
            "float",
            """real = DequantizeLinear(x, scale, middle)
            filters = DequantizeLinear<axis=0>(weights, scales, middles)
            y = Conv<pads=[1,0,0,1]>(real, filters)""",
        ),
        (
            "float",
            """real = DequantizeLinear(x, scale, middle)
            filters = DequantizeLinear(weights, scale, middle)
            y = Conv<pads=[1,0,0,1]>(real, filters)""",
        ),
        (
            "float",
            """real = DequantizeLinear(x, scale, middle)
            pads = Constant<value_ints=[0,0,1,0,0,0,0,1]>()
            padded = Pad(real, pads, step)
            filters = DequantizeLinear(weights, scale, middle)
            y = Conv(padded, filters)""",
        ),
        (
            "float",
            """real = DequantizeLinear(x, scale, middle)
            filters = DequantizeLinear<axis=0>(weights, scales)
            start = DequantizeLinear<axis=0>(bias, scales)
            y = Conv<pads=[1,0,0,1]>(real, filters, start)""",
        ),
        (
            "uint8",
            """y = QLinearConv<pads=[1,0,0,1]>(
                x, scale, middle, weights, scales, middles, step, middle, bias)""",
        ),
        ("int32", "y = ConvInteger<pads=[1,0,0,1]>(x, weights, middle, middle)"),
    ],
    ids=["per-channel", "per-tensor", "padded", "symmetric", "QLinearConv", "ConvInteger"],
)
def test_quantized_convolution(path, result, body):
    text = f"g (uint8[1,3,6,6] x) => ({result}[1,4,5,5] y) {{ {body} }}"
    constants = {
        "scale": np.array(0.1, np.float32),
        "step": np.array(13.7, np.float32),
        "bias": np.int32([1000, -5000, 300, 9000]),
        "middle": np.array(130, np.uint8),
        "weights": random_array((4, 3, 3, 3), np.uint8),
        "scales": np.float32([0.1, 0.2, 0.3, 0.4]),
        "middles": np.uint8([100, 128, 150, 200]),
    }
    onnx.save(build(text, **constants), path)
    check(path, random_array((1, 3, 6, 6), np.uint8))


def test_bias_of_a_quantized_convolution_is_not_rounded(path):
    text = """g (int8[1,80,2,2] x) => (float[1,1,2,2] y) {
        real = DequantizeLinear(x, scale, zero)
        filters = DequantizeLinear(weights, scale, zero)
        y = Conv(real, filters, bias) }"""
    constants = {"scale": np.array(2, np.float32), "zero": np.array(0, np.int8)}
    weights = random_array((1, 80, 1, 1), np.int8)
    onnx.save(build(text, weights=weights, bias=np.float32([1.25]), **constants), path)
    (result,) = npu.compile(path)(np.zeros((1, 80, 2, 2), np.int8))
    assert (result == 1.25).all()


def test_quantized_convolution_runs_on_integers(path):
    text = """g (uint8[1,32,8,8] x) => (uint8[1,32,8,8] y) {
        y = QLinearConv(x, scale, middle, weights, scale, middle, step, middle) }"""
    constants = {"scale": np.float32(0.5), "step": np.float32(256), "middle": np.uint8(130)}
    onnx.save(build(text, weights=random_array((32, 32, 1, 1), np.uint8), **constants), path)
    report = check(path, random_array((1, 32, 8, 8), np.uint8)).report
    assert report["ideal_matrix_cycles"] == report["macs"] / 1024


def test_function_with_constant_operands(path):
    text = "g (float[3,4] x) => (float[3,4] y) { y = RMSNormalization(x, scale) }"
    onnx.save(build(text, opset=23, scale=random_array(4)), path)
    check(path, random_array((3, 4)))


# These are what torch-mlir alone refuses or gets wrong, and the test vectors leave out.
@pytest.mark.filterwarnings("ignore::npu.CompileWarning")
@pytest.mark.parametrize(
    ("dtype", "results", "body"),
    [
        (np.float32, "float y", "y = AveragePool<kernel_shape=[3,3], strides=[2,2], ceil_mode=1, "
                                "count_include_pad=1, pads=[0,1,1,0]>(x)"),
        (np.float32, "float y, int64 i", "y, i = MaxPool<kernel_shape=[2,3], pads=[1,0,0,2]>(x)"),
        (np.float32, "float y", "y = ConvTranspose<group=2, strides=[2,3], pads=[2,0,0,1]>(x,w,b)"),
        (np.float32, "float y", "n = Constant<value_ints=[0,0,1,0,0,0,2,1]>() p = Pad(x, n) "
                                "s = Constant<value_ints=[2,2,1,1]>() v = Expand(w, s) "
                                "y = ConvTranspose<strides=[2,2]>(p, v)"),
        (np.float32, "float y", "a = Constant<value_ints=[2]>() v = Unsqueeze(w, a) "
                                "s = Constant<value_ints=[2,2,2,4,7]>() c = Concat<axis=2>(v, v) "
                                "r = Reshape(x, s) y = Conv<group=2>(r, c, b)"),
        (np.float32, "float y", "r = Relu(x) y = LpNormalization<axis=1>(r)"),
        (np.float32, "float y", 'c = Concat<axis=1>(x, x, x, x) '
                                'y = DepthToSpace<blocksize=2, mode="CRD">(c)'),
        (np.float32, "float y", "f = Flatten(x) y = Gemm<alpha=0.5, transB=1>(f, f)"),
        (np.float32, "float y", "s = Constant<value_ints=[-1,100]>() "
                                "e = Constant<value_ints=[-100,1]>() "
                                "a = Constant<value_ints=[2,3]>() d = Neg(a) y = Slice(x,s,e,a,d)"),
        (np.float32, "float y, float z", 'n = Constant<value_ints=[0,0,2,0,0,0,1,3]>() '
                                         'y = Pad<mode="wrap">(x, n) m = Neg(n) z = Pad(x, m)'),
        (np.float32, "float y, float z, float c, float s, bool e",
         "n = Sqrt(x) y = Max(n, x) z = Min(x, n) s = Sign(n) e = Equal(n, n) "
         "l = Constant<value_float=0.5>() h = Constant<value_float=1.0>() c = Clip(n, l, h)"),
        (np.float32, "uint8 y", "s = Constant<value_float=0.01>() y = QuantizeLinear(x, s)"),
        (np.float32, "float y", "z = Constant<value=uint8[2]{7,200}>() q = QuantizeLinear(x, b, z) "
                                "r = DequantizeLinear<axis=-3>(q, b, z) y = Relu(r)"),
        (np.float32, "float y", "z = Constant<value=int16[2]{-7,900}>() q = QuantizeLinear(x,b,z) "
                                "y = DequantizeLinear(q, b, z)"),
        (np.int8, "float y", "s = Constant<value_float=-0.5>() r = DequantizeLinear(x, s) "
                             "y = Relu(r)"),
        (np.uint8, "int32 y", "f = Flatten(x) t = Transpose(f) y = MatMulInteger(f, t)"),
        (np.uint8, "uint8 y", "y = MaxPool<kernel_shape=[2,2]>(x)"),
        (np.uint8, "uint8 y, int64 i", "y = ReduceMax(x) i = ArgMax<axis=2>(x)"),
    ],
)  # fmt: skip
def test_rewrites(path, dtype, results, body):
    element = "float" if dtype == np.float32 else np.dtype(dtype).name
    constants = {"w": random_array((2, 1, 3, 3)), "b": random_array(2)}
    model = build(f"g ({element}[2,2,7,8] x) => ({results}) {{ {body} }}", **constants)
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    onnx.save(model, path)
    check(path, random_array((2, 2, 7, 8), dtype))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("[last] y = Sharpen(x)", r"last.*Sharpen"),
        ("[last] y = Det(x)", r"in layer 'last' \(Det\): torch-mlir lowers this op wrongly"),
        ("y = RandomUniformLike(x)", "it is random"),
        ("t = Constant<value=bool{1}>() y = Dropout(x, , t)", "it is random"),
        ("y = RNN<clip=1.0>(x, x, x)", "would leave out its clip"),
        ("n = Constant<value=int32[2]{4,3}>() y = GRU(x, x, x, , n)", "its sequence_lens"),
        ("y = SoftmaxCrossEntropyLoss(x, x, x)", "wrongly with weights"),
        (
            'y = Resize<coordinate_transformation_mode="half_pixel_symmetric">(x)',
            "symmetric wrongly",
        ),
        ("y = MaxPool<kernel_shape=[2]>(x)", r"in layer 'y' \(MaxPool\)"),
    ],
)
def test_refusals(path, body, message, capfd):
    onnx.save(build(f"g (float[4,4] x) => (float[4,4] y) {{ {body} }}"), path)
    with pytest.raises(npu.Error, match=message):
        npu.compile(path)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("opset", "body", "message"),
    [
        (onnx.defs.onnx_opset_version(), 'SpaceToDepth<blocksize=2, mode="CRD">(x)', "its mode"),
        (8, "Scan(x)", "Scan needs opset 9"),
    ],
)
def test_refusals_of_other_opsets(path, opset, body, message):
    onnx.save(build(f"g (float[1,2,4,4] x) => (float y) {{ y = {body} }}", opset), path)
    with pytest.raises(npu.Error, match=message):
        npu.compile(path)


@pytest.mark.parametrize("fraction", [0, 0.3, 0.9])
def test_truncated(path, fraction):
    contents = build(NETWORK, **CONSTANTS).SerializeToString()
    path.write_bytes(contents[: int(fraction * len(contents))])
    with pytest.raises(npu.Error, match="not an ONNX model"):
        npu.compile(path)


@pytest.mark.parametrize("side", [64, 256])
@pytest.mark.parametrize("node", ["GlobalAveragePool(x)", "ReduceMean(x, axes)"])
def test_mean_of_f16_whose_sum_overflows(path, node, side):
    text = f"mean (float16[1,1,{side},{side}] x) => (float16[1,1,1,1] y) {{ y = {node} }}"
    onnx.save(build(text, axes=np.array([2, 3])), path)
    (mean,) = npu.compile(path)(np.full((1, 1, side, side), 30, np.float16))
    assert mean.item() == 30
