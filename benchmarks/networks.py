"""Builds networks as TOSA with seeded weights, and gives their bounds on a target."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil, frexp, prod, sqrt
from typing import Any, Literal

import numpy as np

Shape = tuple[int, ...]
DTYPES = {"i8": "int8", "i32": "int32", "f16": "float16", "bf16": "float16", "f32": "float32"}
WEIGHT_RMS = ACTIVATION_RMS = 40  # of int8 values; keeps deep networks away from saturation


@dataclass(frozen=True)
class Value:
    name: str
    shape: Shape
    element: str
    zero_point: int = 0

    @property
    def type(self) -> str:
        return f"tensor<{'x'.join(map(str, self.shape))}x{self.element}>"


@dataclass
class Layer:
    """A convolution or pool with its elementwise tail; sizes are in elements."""

    mode: str
    outputs: int
    reduction: int
    weights: int
    activations: int


@dataclass(frozen=True)
class Step:
    """What a layer computes, for writing it in another format. Windows have "same" padding."""

    kind: Literal["conv2d", "depthwise_conv2d", "max_pool", "mean", "add"]
    inputs: tuple[Value, ...]
    result: Value
    size: int = 1
    stride: int = 1
    relu: bool = False


@dataclass(frozen=True)
class Bounds:
    """The roofline binds every schedule. The layerwise figures bind those that run one layer at a
    time through DRAM, even with endless SRAM, full lanes and perfect overlap."""

    roofline_cycles: int
    roofline_bytes: int
    layerwise_cycles: int
    layerwise_bytes: int


def dense(*values: int) -> str:
    return f"array<i64: {', '.join(map(str, values))}>"


class Network:
    """Builds one NHWC function in the form that TFLite's converter gives."""

    def __init__(self, element: str, shape: Shape) -> None:
        self.element, self.quantized = element, element == "i8"
        self.input = Value("%input", shape, element)
        self.layers: list[Layer] = []
        self.steps: list[Step] = []
        self._lines: list[str] = []
        self._random = np.random.default_rng(0)

    def conv(self, x: Value, channels: int, k: int, stride: int = 1, relu: bool = True) -> Value:
        return self._convolve("conv2d", x, (channels, k, k, x.shape[3]), channels, stride, relu)

    def depthwise(self, x: Value, k: int, stride: int = 1) -> Value:
        return self._convolve(
            "depthwise_conv2d", x, (k, k, x.shape[3], 1), x.shape[3], stride, True
        )

    def max_pool(self, source: Value, k: int, stride: int) -> Value:
        x, size, pad = self._same_padding(source, k, stride)
        attrs = f"kernel = {dense(k, k)}, stride = {dense(stride, stride)}, pad = {pad}"
        y = self._op("max_pool2d", [x], (*size, x.shape[3]), x.element, attrs, x.zero_point)
        self._record("window", x, y, k * k, 0)
        self.steps.append(Step("max_pool", (source,), y, k, stride))
        return y

    def classifier(self, x: Value, classes: int) -> Value:
        n, h, w, c = x.shape
        zero = self._constant([x.zero_point], x.element)
        attrs = f"kernel = {dense(h, w)}, stride = {dense(1, 1)}, pad = {dense(0, 0, 0, 0)}, "
        attrs += f"acc_type = {'i32' if self.quantized else 'f32'}"
        y = self._op("avg_pool2d", [x, zero, zero], (n, 1, 1, c), x.element, attrs, x.zero_point)
        self._record("window", x, y, h * w, 0)
        self.steps.append(Step("mean", (x,), y))
        return self.conv(y, classes, 1, relu=False)

    def add(self, a: Value, b: Value, relu: bool) -> Value:
        self.layers[-1].activations += prod(a.shape)
        terms = [self._rescale(v, [1024.0], "i32", 0) if self.quantized else v for v in (a, b)]
        y = self._finish(self._op("add", terms, a.shape, terms[0].element), [0.75 / 1024], relu)
        self.steps.append(Step("add", (a, b), y, relu=relu))
        return y

    def take_text(self, result: Value) -> str:
        """Returns the function, and lets go of its lines, which hold the weights."""
        lines, self._lines = self._lines, []
        head = f"func.func @main(%input: {self.input.type}) -> {result.type} {{"
        return "\n  ".join([head, *lines, f"return {result.name} : {result.type}"]) + "\n}\n"

    def bounds(self, result: Value, target: dict[str, Any]) -> Bounds:
        width, bandwidth = np.dtype(DTYPES[self.element]).itemsize, target["dram_bytes_per_cycle"]
        compute = [
            layer.outputs
            * layer.reduction
            * width
            / target["lanes"]
            / target[f"{layer.mode}_bytes"]
            for layer in self.layers
        ]
        moved = [(layer.weights + layer.activations) * width for layer in self.layers]
        weights = sum(layer.weights for layer in self.layers)
        compulsory = (weights + prod(self.input.shape) + prod(result.shape)) * width
        return Bounds(
            roofline_cycles=ceil(max(sum(compute), compulsory / bandwidth)),
            roofline_bytes=compulsory,
            layerwise_cycles=ceil(
                sum(max(c, m / bandwidth) for c, m in zip(compute, moved, strict=True))
            ),
            layerwise_bytes=sum(moved),
        )

    def _convolve(
        self,
        op: Literal["conv2d", "depthwise_conv2d"],
        source: Value,
        kernel: Shape,
        channels: int,
        stride: int,
        relu: bool,
    ) -> Value:
        x, size, pad = self._same_padding(source, kernel[1], stride)
        reduction, wide = prod(kernel) // channels, "i32" if self.quantized else self.element
        weights, bias = self._random.standard_normal(kernel), self._random.standard_normal(channels)
        gain = sqrt((2 if relu else 0.5) / reduction)
        if self.quantized:
            weights, bias = (
                np.clip(weights * WEIGHT_RMS, -127, 127),
                bias * WEIGHT_RMS * ACTIVATION_RMS,
            )
        else:
            weights, bias = weights * gain, bias / 10
        operands = [x, self._constant(weights, self.element), self._constant(bias, wide)]
        operands += [self._constant([zero], self.element) for zero in (x.zero_point, 0)]
        attrs = f"stride = {dense(stride, stride)}, dilation = {dense(1, 1)}, pad = {pad}, "
        attrs += f"acc_type = {'i32' if self.quantized else 'f32'}"
        y = self._op(op, operands, (*size, channels), wide, attrs)
        self._record("dot" if op == "conv2d" else "window", x, y, reduction, prod(kernel))
        scales = gain / WEIGHT_RMS * self._random.uniform(0.8, 1.2, channels)
        y = self._finish(y, list(scales), relu)
        self.steps.append(Step(op, (source,), y, kernel[1], stride, relu))
        return y

    def _record(self, mode: str, x: Value, y: Value, reduction: int, weights: int) -> None:
        read = min(prod(x.shape), prod(y.shape[:3]) * reduction) if mode == "dot" else prod(x.shape)
        self.layers.append(Layer(mode, prod(y.shape), reduction, weights, read + prod(y.shape)))

    def _finish(self, x: Value, scales: list[float], relu: bool) -> Value:
        if self.quantized:  # with a zero point of -128, saturation is the ReLU
            return self._rescale(x, scales, "i8", -128 if relu else 0)
        attrs = f"min_val = 0.0 : {x.element}, max_val = 6.0 : {x.element}"
        return self._op("clamp", [x], x.shape, x.element, attrs) if relu else x

    def _rescale(self, x: Value, scales: list[float], element: str, zero_point: int) -> Value:
        parts = [frexp(scale) for scale in scales]
        operands = [
            x,
            self._constant([int(fraction * 2**31) for fraction, _ in parts], "i32"),
            self._constant([31 - exponent for _, exponent in parts], "i8"),
            self._constant([x.zero_point], x.element),
            self._constant([zero_point], element),
        ]
        attrs = "scale32 = true, rounding_mode = DOUBLE_ROUND, input_unsigned = false, "
        attrs += f"output_unsigned = false, per_channel = {str(len(scales) > 1).lower()}"
        return self._op("rescale", operands, x.shape, element, attrs, zero_point)

    def _same_padding(self, x: Value, k: int, stride: int) -> tuple[Value, Shape, str]:
        n, h, w, c = x.shape
        size = (n, ceil(h / stride), ceil(w / stride))
        dh, dw = (size[1] - 1) * stride + k - h, (size[2] - 1) * stride + k - w
        if min(dh, dw) < 0:  # TOSA wants the windows to cover the input exactly
            x = self._slice(x, (n, h + min(dh, 0), w + min(dw, 0), c))
        dh, dw = max(dh, 0), max(dw, 0)
        return x, size, dense(dh // 2, dh - dh // 2, dw // 2, dw - dw // 2)

    def _slice(self, x: Value, shape: Shape) -> Value:
        kind = "!tosa.shape<4>"
        start, size = (
            self._emit(
                f"tosa.const_shape {{values = dense<{list(v)}> : tensor<4xindex>}} : () -> {kind}"
            )
            for v in ((0, 0, 0, 0), shape)
        )
        result = Value("", shape, x.element).type
        name = self._emit(
            f"tosa.slice {x.name}, {start}, {size} : ({x.type}, {kind}, {kind}) -> {result}"
        )
        return Value(name, shape, x.element, x.zero_point)

    def _constant(self, values: Any, element: str) -> Value:
        array = np.asarray(values).astype(DTYPES[element])
        if element == "bf16":
            array = (np.asarray(values, np.float32).view(np.uint32) >> 16).astype(np.uint16)
        kind, data = Value("", array.shape, element).type, array.tobytes().hex().upper()
        name = self._emit(
            f'"tosa.const"() <{{values = dense<"0x{data}"> : {kind}}}> : () -> {kind}'
        )
        return Value(name, array.shape, element)

    def _op(
        self, op: str, args: list[Value], shape: Shape, element: str, attrs: str = "", zero: int = 0
    ) -> Value:
        names, types = ", ".join(v.name for v in args), ", ".join(v.type for v in args)
        name = self._emit(
            f"tosa.{op} {names} {{{attrs}}} : ({types}) -> {Value('', shape, element).type}"
        )
        return Value(name, shape, element, zero)

    def _emit(self, operation: str) -> str:
        name = f"%{len(self._lines)}"
        self._lines.append(f"{name} = {operation}")
        return name


def resnet(net: Network, depths: Shape, bottleneck: bool, width: int = 64) -> Value:
    x = net.max_pool(net.conv(net.input, width, 7, 2), 3, 2)
    for stage, depth in enumerate(depths):
        inner = width << stage
        outer = inner * 4 if bottleneck else inner
        for block in range(depth):
            stride = 2 if stage and not block else 1
            skip = (
                x
                if stride == 1 and x.shape[3] == outer
                else net.conv(x, outer, 1, stride, relu=False)
            )
            y = net.conv(net.conv(x, inner, 1) if bottleneck else x, inner, 3, stride)
            x = net.add(net.conv(y, outer, 1 if bottleneck else 3, relu=False), skip, relu=True)
    return net.classifier(x, 1000)


def mobilenet_v1(net: Network, divisor: int = 1, classes: int = 1000) -> Value:
    x = net.conv(net.input, 32 // divisor, 3, 2)
    for channels, depth, stride in (
        (64, 1, 1),
        (128, 2, 2),
        (256, 2, 2),
        (512, 6, 2),
        (1024, 2, 2),
    ):
        for block in range(depth):
            x = net.conv(net.depthwise(x, 3, 1 if block else stride), channels // divisor, 1)
    return net.classifier(x, classes)


def inverted_residuals(net: Network, stem: int, stages: list[Shape]) -> Value:
    x = net.conv(net.input, stem, 3, 2)
    for expansion, channels, depth, stride, k in stages:
        for block in range(depth):
            y = net.conv(x, x.shape[3] * expansion, 1) if expansion > 1 else x
            y = net.conv(net.depthwise(y, k, 1 if block else stride), channels, 1, relu=False)
            x = net.add(y, x, relu=False) if block else y
    return net.classifier(net.conv(x, 1280, 1), 1000)


MOBILENET_V2: list[Shape] = [
    (1, 16, 1, 1, 3), (6, 24, 2, 2, 3), (6, 32, 3, 2, 3), (6, 64, 4, 2, 3),
    (6, 96, 3, 1, 3), (6, 160, 3, 2, 3), (6, 320, 1, 1, 3),
]  # fmt: skip
NETWORKS: dict[str, Callable[[Network], Value]] = {
    "MobileNetV1": mobilenet_v1,
    "MobileNetV2": lambda net: inverted_residuals(net, 32, MOBILENET_V2),
    "ResNet-18": lambda net: resnet(net, (2, 2, 2, 2), bottleneck=False),
    "ResNet-50": lambda net: resnet(net, (3, 4, 6, 3), bottleneck=True),
}


def deep_mobilenet_v2(net: Network, factor: int) -> Value:
    """MobileNetV2 with `factor` times the blocks in each stage."""
    stages: list[Shape] = [(e, c, depth * factor, s, k) for e, c, depth, s, k in MOBILENET_V2]
    return inverted_residuals(net, 32, stages)
