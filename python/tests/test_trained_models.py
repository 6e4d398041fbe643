"""Each .tflite and .onnx file of a folder, through `npu run`. They are too large to commit."""

import copy
import json
import os
from pathlib import Path

import numpy as np
import pytest
import support
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools import flatbuffer_utils
from support import assert_matches, host_share, npu_command, random_array

Op = schema.BuiltinOperator

FOLDER = Path(os.environ.get("NPU_MODELS", support.ROOT.parent / "shared" / "models"))
MODELS = sorted(path for path in FOLDER.glob("original/*") if path.suffix in (".tflite", ".onnx"))


def get_input(path):
    """Returns the real input that lies beside the model if it fits, and else random data."""
    if path.suffix == ".onnx":
        (value,) = support.load_onnx_runtime(path).get_inputs()
        shape, dtype = tuple(value.shape), np.float32
    else:
        (details,) = support.load_litert(path).get_input_details()
        shape, dtype = tuple(details["shape"]), details["dtype"]
    real = FOLDER / f"{path.stem}.input.npy"
    if real.exists() and (array := np.load(real)).dtype == dtype and array.shape == shape:
        return array
    return random_array(shape, dtype)


def dequantize_weights(model, op):
    """LiteRT quantises the input of a float convolution with int8 weights as it runs."""
    weights = model.subgraphs[0].tensors[op.inputs[1]]
    buffer, scales = model.buffers[weights.buffer], weights.quantization.scale
    reals = buffer.data.view(np.int8).reshape(len(scales), -1) * scales[:, None]
    buffer.data = reals.astype(np.float32).ravel().view(np.uint8)
    weights.type, weights.quantization = schema.TensorType.FLOAT32, None
    return [op]


def use_convolution(model, op):
    """LiteRT's int8 FULLY_CONNECTED rounds once, where its CONV_2D and the converter do twice."""
    tensors = model.subgraphs[0].tensors

    def add_image(index, channels):
        tensor = copy.copy(tensors[index])
        tensor.shape, tensor.shapeSignature = [tensor.shape[0], 1, 1, channels], None
        tensors.append(tensor)
        return len(tensors) - 1

    def make(code, inputs, output, kind, options):
        model.operatorCodes.append(schema.OperatorCodeT(code, builtinCode=code))
        return schema.OperatorT(len(model.operatorCodes) - 1, inputs, [output], kind, options)

    def reshape(source, result):
        options = schema.ReshapeOptionsT(list(tensors[result].shape))
        return make(Op.RESHAPE, [source], result, schema.BuiltinOptions.ReshapeOptions, options)

    (value, weights, bias), (result,) = op.inputs, op.outputs
    results, depth = tensors[weights].shape
    image, features = add_image(value, depth), add_image(result, results)
    options = schema.Conv2DOptionsT(0, 1, 1, op.builtinOptions.fusedActivationFunction)
    inputs = [image, add_image(weights, depth), bias]
    convolution = make(Op.CONV_2D, inputs, features, schema.BuiltinOptions.Conv2DOptions, options)
    return [reshape(value, image), convolution, reshape(features, result)]


def save_reference(path, destination):
    """Saves the model with the two ops replaced that LiteRT and the converter read differently."""
    model = schema.ModelT.InitFromPackedBuf(path.read_bytes())
    graph, types = model.subgraphs[0], schema.TensorType
    rewrites = {
        (schema.Conv2DOptionsT, types.FLOAT32, types.INT8): dequantize_weights,
        (schema.FullyConnectedOptionsT, types.INT8, types.INT8): use_convolution,
    }
    operators = []
    for op in graph.operators:
        key = (type(op.builtinOptions), *(graph.tensors[index].type for index in op.inputs[:2]))
        operators += rewrites[key](model, op) if key in rewrites else [op]
    graph.operators = operators
    destination.write_bytes(flatbuffer_utils.convert_object_to_bytearray(model))
    return destination


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.name)
def test_matches_its_runtime(path, tmp_path):
    array = get_input(path)
    np.save(tmp_path / "input.npy", array)
    if path.suffix == ".onnx":
        expected = support.run_onnx_runtime(path, array)
    else:
        expected = support.run_litert(save_reference(path, tmp_path / path.name), array)
    outputs = [tmp_path / f"{index}.npy" for index in range(len(expected))]

    flags = [f"--input={tmp_path}/input.npy", *(f"--output={output}" for output in outputs)]
    result = npu_command("run", path, "--report=-", *flags)
    assert result.returncode == 0, result.stderr
    assert host_share(json.loads(result.stdout)) <= 0.02
    assert_matches(list(map(np.load, outputs)), expected)
