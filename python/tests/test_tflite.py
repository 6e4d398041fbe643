"""The TFLite front end, on small models that are built here."""

import json

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools import flatbuffer_utils
from support import assert_matches, npu_command, random_array, run_litert

import npu

Op = schema.BuiltinOperator


class Builder:
    def __init__(self):
        self.graph = schema.SubGraphT(tensors=[], operators=[], name="main")
        self.model = schema.ModelT(
            version=3, operatorCodes=[], subgraphs=[self.graph], buffers=[schema.BufferT()]
        )

    def tensor(self, name, shape, dtype, scale=None, zero_point=0, data=None):
        """A size of -1 is dynamic, and is declared as 1."""
        tensor = schema.TensorT(name=name, shape=[abs(size) for size in shape])
        tensor.type = getattr(schema.TensorType, np.dtype(dtype).name.upper())
        if -1 in shape:
            tensor.shapeSignature = list(shape)
        if scale:
            tensor.quantization = schema.QuantizationParametersT(
                scale=[scale], zeroPoint=[zero_point]
            )
        if data is not None:
            tensor.buffer = len(self.model.buffers)
            self.model.buffers.append(schema.BufferT(data=np.frombuffer(data.tobytes(), np.uint8)))
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def constant(self, name, data, scale=None):
        return self.tensor(name, data.shape, data.dtype, scale, data=data)

    def op(self, code, inputs, output, options=None, custom=None):
        operator = schema.OperatorT(len(self.model.operatorCodes), inputs, [output])
        if options:
            operator.builtinOptions = options
            operator.builtinOptionsType = getattr(
                schema.BuiltinOptions, type(options).__name__.removesuffix("T")
            )
        self.model.operatorCodes.append(
            schema.OperatorCodeT(min(code, 127), custom, builtinCode=code)
        )
        self.graph.operators.append(operator)
        return output

    def save(self, path, inputs, outputs):
        self.graph.inputs, self.graph.outputs = inputs, outputs
        path.write_bytes(flatbuffer_utils.convert_object_to_bytearray(self.model))
        return path


def save_network(path, dtype=np.float32, batch=1, side=8):
    """A strided convolution with SAME padding, and a pool."""
    is_quantized = dtype == np.int8
    input_scale, weight_scale, bias_scale, scale = (
        (0.02, 0.01, 0.0002, 0.1) if is_quantized else [None] * 4
    )
    half = side // 2 if side > 0 else -1
    b = Builder()
    image = b.tensor("image", (batch, side, side, 3), dtype, input_scale, -3)
    weights = b.constant("weights", random_array((4, 3, 3, 3), dtype), weight_scale)
    bias = b.constant("bias", np.arange(4, dtype=np.int32 if is_quantized else dtype), bias_scale)
    stem = b.op(
        Op.CONV_2D,
        [image, weights, bias],
        b.tensor("stem", (batch, half, half, 4), dtype, scale, 5),
        schema.Conv2DOptionsT(schema.Padding.SAME, strideW=2, strideH=2),
    )
    pooled = b.op(
        Op.MAX_POOL_2D,
        [stem],
        b.tensor("pooled", (batch, half, half, 4), dtype, scale, 5),
        schema.Pool2DOptionsT(schema.Padding.SAME, 1, 1, 2, 2),
    )
    return b.save(path, [image], [pooled, stem])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.tflite"


@pytest.mark.parametrize("dtype", [np.float32, np.int8])
def test_matches_litert(path, dtype):
    model = npu.compile(save_network(path, dtype))
    image = random_array((1, 8, 8, 3), dtype)
    assert_matches(model(image), run_litert(path, image))
    assert {"stem", "pooled"} <= {layer["name"] for layer in model.report["layers"]}
    assert list(path.parent.iterdir()) == [path]
    with pytest.raises(npu.Error, match="'image'"):
        model(image[0])


def test_dynamic_batch_needs_neither_the_file_nor_the_folder_later(path, monkeypatch):
    images = [random_array((batch, 8, 8, 3), np.int8) for batch in (3, 1)]
    expected = [run_litert(save_network(path, np.int8, batch=-1), image) for image in images]
    with monkeypatch.context() as patch:
        patch.chdir(path.parent)
        model = npu.compile(path.name)
    path.unlink()
    macs = model.report["macs"]
    for image, results in zip(images, expected, strict=True):
        assert_matches(model(image), results)
        assert model.report["macs"] == len(image) * macs


@pytest.mark.parametrize("shape", [(1, 9, 6, 3), (2, 12, 7, 3)])
def test_dynamic_image(path, shape):
    image = random_array(shape)
    model = npu.compile(save_network(path, batch=-1, side=-1))
    assert_matches(model(image), run_litert(path, image))


@pytest.mark.parametrize("rows", [1, 2])
def test_dynamic_sizes_inside_are_not_the_declared_ones(path, rows):
    b = Builder()
    x, padded = (b.tensor(name, (-1, 3), np.float32) for name in ("x", "padded"))
    b.op(Op.PAD, [x, b.constant("pads", np.int32([[1, 1], [0, 0]]))], padded)
    inputs, mean = [padded, b.constant("axes", np.int32([0]))], b.tensor("mean", (3,), np.float32)
    b.op(Op.MEAN, inputs, mean, schema.ReducerOptionsT())
    array = random_array((rows, 3))
    (result,) = npu.compile(b.save(path, [x], [mean]))(array)
    assert_matches([result], [array.sum(0) / (rows + 2)])


def test_shape_that_data_gives(path):
    b = Builder()
    inputs = [b.tensor("x", (1, 4, 4, 1), np.float32), b.tensor("size", (2,), np.int32)]
    y = b.tensor("y", (1, -1, -1, 1), np.float32)
    b.op(Op.RESIZE_BILINEAR, inputs, y, schema.ResizeBilinearOptionsT())
    with pytest.raises(npu.Error, match="the shape of 'y' depends on the inputs' values"):
        npu.compile(b.save(path, inputs, [y]))


def test_command(path, tmp_path):
    save_network(path, batch=-1)
    image = random_array((2, 8, 8, 3))
    np.save(tmp_path / "x.npy", image)
    flags = ["--input=x.npy", "--output=a.npy", "--output=b.npy", "--check"]
    result = npu_command("run", path, *flags, cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert_matches([np.load(tmp_path / f"{name}.npy") for name in "ab"], run_litert(path, image))

    def count_macs(*flags):
        return json.loads(npu_command("run", path, "--report=-", *flags).stdout)["macs"]

    assert 5 * count_macs() == count_macs("--input-shape=5x8x8x3")


def save_op(path, code, source, result, options=None, constants=()):
    """`source` and `result` are a shape, a dtype, and perhaps a scale and a zero point."""
    b = Builder()
    x = b.tensor("x", *source)
    inputs = [x, *(b.constant("constant", constant) for constant in constants)]
    return b.save(path, [x], [b.op(code, inputs, b.tensor("y", *result), options)])


@pytest.mark.parametrize(
    ("size", "align_corners", "half_pixel_centers"),
    [((14, 12), 0, 0), ((10, 4), 0, 0), ((10, 4), 1, 0), ((10, 4), 0, 1), ((14, 12), 1, 1)],
)
def test_nearest_resize(path, size, align_corners, half_pixel_centers):
    options = schema.ResizeNearestNeighborOptionsT(align_corners, half_pixel_centers)
    source, result = (((-1, *plane, 3), np.int8, 0.5, 3) for plane in ((7, 6), size))
    save_op(path, Op.RESIZE_NEAREST_NEIGHBOR, source, result, options, [np.int32(size)])
    image = random_array((2, 7, 6, 3), np.int8)
    assert_matches(npu.compile(path, host_fallback=False)(image), run_litert(path, image))


POOL = schema.Pool2DOptionsT(schema.Padding.SAME, 1, 1, 2, 2, schema.ActivationFunctionType.RELU6)
HALVES = np.arange(-30, 30, dtype=np.float32).reshape(1, 2, 10, 3) / 2
INTEGERS = random_array(HALVES.shape, np.int8)


# These are what the converter alone gets wrong.
@pytest.mark.parametrize(
    ("code", "x", "dtype", "options"),
    [
        (Op.MAX_POOL_2D, HALVES, np.float32, POOL),
        (Op.AVERAGE_POOL_2D, INTEGERS, np.int8, POOL),
        (Op.CAST, HALVES, np.int32, None),
        (Op.CAST, 16 * abs(HALVES) + 0.75, np.uint8, None),
        (Op.ROUND, HALVES / 2, np.float32, None),
        (Op.ABS, INTEGERS, np.int8, None),
        (Op.LOG_SOFTMAX, 400 * HALVES, np.float32, None),
    ],
)
def test_rewrites(path, code, x, dtype, options):
    scale = (0.1, -7) if dtype == np.int8 else ()
    save_op(path, code, (x.shape, x.dtype, *scale), (x.shape, dtype, *scale), options)
    assert_matches(npu.compile(path)(x), run_litert(path, x))


def test_gelu(path):
    x = np.linspace(-6, 6, 1001, dtype=np.float32)
    save_op(path, Op.GELU, (x.shape, x.dtype), (x.shape, x.dtype), schema.GeluOptionsT())
    assert_matches(npu.compile(path, host_fallback=False)(x), run_litert(path, x), 1e-6)


@pytest.mark.parametrize(
    ("options", "plane"),
    [
        (POOL, (8, 8)),
        (schema.Pool2DOptionsT(schema.Padding.SAME, 1, 1, 3, 3), (8, 8)),
        (schema.Pool2DOptionsT(schema.Padding.VALID, 2, 2, 2, 2), (4, 4)),
        (schema.Pool2DOptionsT(schema.Padding.VALID, 1, 1, 3, 3), (6, 6)),
    ],
)
def test_unsigned_average_rounds_ties_up(path, options, plane):
    x = random_array((1, 8, 8, 16), np.uint8)
    source, result = (((1, *sizes, 16), np.uint8, 0.05, 90) for sizes in ((8, 8), plane))
    save_op(path, Op.AVERAGE_POOL_2D, source, result, options)
    assert_matches(npu.compile(path, host_fallback=False)(x), run_litert(path, x))


def test_unsigned_average_without_a_scale(path):
    tensor = ((1, 4, 4, 1), np.uint8)
    with pytest.raises(npu.Error, match="in layer 'y': AVERAGE_POOL_2D of uint8 needs a scale"):
        npu.compile(save_op(path, Op.AVERAGE_POOL_2D, tensor, tensor, POOL))


@pytest.mark.parametrize(("dtype", "zero_point"), [(np.int8, -7), (np.uint8, 130), (np.int16, 0)])
def test_quantized_sum(path, dtype, zero_point):
    x = random_array((200, 8), dtype)
    source, result = (x.shape, dtype, 0.05, zero_point), ((200,), dtype, 0.2, zero_point)
    save_op(path, Op.SUM, source, result, schema.ReducerOptionsT(), [np.int32([-1])])
    assert_matches(npu.compile(path, host_fallback=False)(x), run_litert(path, x))


def test_quantized_abs_at_ties(path):
    x = np.arange(-128, 128, dtype=np.int8)
    save_op(path, Op.ABS, (x.shape, x.dtype, 0.05, -7), (x.shape, x.dtype, 0.2, -128))
    assert_matches(npu.compile(path, host_fallback=False)(x), run_litert(path, x))


@pytest.mark.parametrize("scale", [1, 2 / 255, 0.99999994, 43.22314])
@pytest.mark.parametrize(("dtype", "zero_point"), [(np.int8, -128), (np.uint8, 200), (np.int16, 0)])
def test_quantize_at_every_tie_and_beside_it(path, dtype, zero_point, scale):
    count = 2 ** np.iinfo(dtype).bits
    ties = (np.arange(-count, count, dtype=np.float32) + 0.5) * np.float32(scale)
    x = (ties.view(np.int32) + np.arange(-2, 3, dtype=np.int32)[:, None]).view(np.float32)
    save_op(path, Op.QUANTIZE, (x.shape, x.dtype), (x.shape, dtype, scale, zero_point))
    assert_matches(npu.compile(path, host_fallback=False)(x), run_litert(path, x))


def test_quantize_saturates(path):
    x = np.float32([1e6, -1e6, 1e38, -1e38, np.inf, -np.inf])
    save_op(path, Op.QUANTIZE, (x.shape, x.dtype), (x.shape, np.int8, 0.02, 3))
    assert_matches(npu.compile(path)(x), [np.int8([127, -128] * 3)])


@pytest.mark.parametrize(
    ("code", "source", "constants", "message"),
    [
        (Op.FLOOR_MOD, ((4,), np.float32), [np.float32([3])], "FLOOR_MOD wrongly"),
        (Op.CAST, ((4,), np.uint8, 0.5, 140), [], "zero point"),
    ],
)
def test_refusals(path, code, source, constants, message):
    save_op(path, code, source, (source[0], np.float32), constants=constants)
    with pytest.raises(npu.Error, match=f"in layer 'y': .*{message}"):
        npu.compile(path)


@pytest.mark.parametrize("fraction", [0, 0.01, 0.1, 0.5, 0.9])
def test_truncated(path, fraction, capfd):
    contents = save_network(path).read_bytes()
    path.write_bytes(contents[: int(fraction * len(contents))])
    with pytest.raises(npu.Error, match=r"model\.tflite"):
        npu.compile(path)
    assert capfd.readouterr() == ("", "")


def test_unsupported_op(path):
    b = Builder()
    x = b.tensor("x", (4,), np.float32)
    y = b.op(Op.CUSTOM, [x], b.tensor("sharpened", (4,), np.float32), custom="Sharpen")
    with pytest.raises(npu.Error, match=r"in layer 'sharpened'.*custom"):
        npu.compile(b.save(path, [x], [y]))
