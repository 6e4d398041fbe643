"""The TFLite front end, on small models that are built here."""

import json

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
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
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"TFL3")
        path.write_bytes(builder.Output())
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
