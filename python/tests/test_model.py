"""npu.compile and npu.Model, on MLIR."""

import gc
import json
import math
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest
from support import ROOT, npu_command, random_array

import npu

LAYER = ROOT / "examples" / "reference_layer.mlir"


def subtraction(type_):
    return f"""
    func.func @main(%a: tensor<{type_}> loc("left"), %b: tensor<{type_}> loc("right"))
        -> (tensor<{type_}>, tensor<{type_}>) {{
      %c = linalg.sub ins(%a, %b : tensor<{type_}>, tensor<{type_}>) outs(%a : tensor<{type_}>)
          -> tensor<{type_}> loc("difference")
      return %c, %b : tensor<{type_}>, tensor<{type_}>
    }}"""


ON_HOST = """
func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  %y = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i * 7 mod 5)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]} ins(%x : tensor<8xf32>) outs(%x : tensor<8xf32>) {
  ^bb0(%element: f32, %out: f32):
    linalg.yield %element : f32
  } -> tensor<8xf32> loc("shuffle")
  return %y : tensor<8xf32>
}"""


class OnlyDlpack:
    def __init__(self, array):
        self._array = array

    def __dlpack__(self, **options):
        return self._array.__dlpack__(**options)


@pytest.fixture(scope="module")
def model():
    return npu.compile(subtraction("3x4xf32"))


@pytest.mark.parametrize(
    "rearrange",
    [
        lambda x: x,
        np.asfortranarray,
        lambda x: np.repeat(x, 2, axis=1)[:, ::2],
        lambda x: x[::-1].copy()[::-1],
        lambda x: x.astype(">f4"),
        lambda x: np.frombuffer(b"\0" + x.tobytes(), np.float32, offset=1).reshape(3, 4),
        lambda x: list(x),
        memoryview,
        OnlyDlpack,
        lambda x: OnlyDlpack(np.asfortranarray(x)),
    ],
    ids=[
        "c",
        "fortran",
        "strided",
        "reversed",
        "big-endian",
        "unaligned",
        "list",
        "buffer",
        "dlpack",
        "strided-dlpack",
    ],
)
def test_takes_any_array(model, rearrange):
    a, b = random_array((3, 4)), np.broadcast_to(random_array(4, seed=1), (3, 4))
    difference, same = model(rearrange(a), b)
    np.testing.assert_array_equal(difference, a - b, strict=True)
    np.testing.assert_array_equal(same, b, strict=True)


@pytest.mark.parametrize(
    ("type_", "shape", "dtype"),
    [
        ("5xi8", (5,), np.int8),
        ("5xi64", (5,), np.int64),
        ("5xf16", (5,), np.float16),
        ("5xbf16", (5,), ml_dtypes.bfloat16),
        ("f32", (), np.float32),
        ("0x2xf32", (0, 2), np.float32),
    ],
)
def test_types(type_, shape, dtype):
    a, b = random_array(shape, dtype), random_array(shape, dtype, seed=1)
    np.testing.assert_array_equal(npu.compile(subtraction(type_))(a, b)[0], a - b, strict=True)


def test_odd_widths_take_the_next_size():
    a, b = np.array([1, -(2**40)]), np.array([2, 5])
    np.testing.assert_array_equal(npu.compile(subtraction("2xi48"))(a, b)[0], a - b, strict=True)


def test_wrong_inputs_name_the_argument(model):
    good = random_array((3, 4))
    with pytest.raises(npu.Error, match=r"argument 1 \('right'\) .* \(3, 4\), but has \(4, 3\)"):
        model(good, good.T)
    with pytest.raises(npu.Error, match=r"argument 0 \('left'\) .* float32, but has float64"):
        model(good.astype(float), good)
    with pytest.raises(npu.Error, match=r"takes 2 arguments \('left', 'right'\), but got 1"):
        model(good)
    with pytest.raises(npu.Error, match="argument 1 cannot be made an array"):
        model(good, [[1], [1, 2]])


@pytest.mark.filterwarnings("ignore::npu.CompileWarning")
@pytest.mark.parametrize(
    ("op", "types", "function"),
    [
        ("arith.truncf", ("f64", "f16"), lambda a: a),
        ("arith.truncf", ("f32", "f16"), lambda a: a),
        ("arith.truncf", ("f64", "bf16"), lambda a: a),
        ("arith.extf", ("f16", "f64"), lambda a: a),
        ("arith.sitofp", ("i64", "f16"), lambda a: a),
        ("arith.uitofp", ("i64", "bf16"), lambda a: a),
        ("arith.fptosi", ("f16", "i64"), lambda a: a),
        ("arith.remf", ("f64", "f64", "f64"), np.fmod),
        ("arith.remf", ("f16", "f16", "f16"), np.fmod),
        ("math.fpowi", ("f32", "i32", "f32"), np.power),
        ("math.fpowi", ("f64", "i32", "f64"), np.power),
        ("math.erfc", ("f64", "f64"), np.vectorize(math.erfc)),
    ],
)
def test_ops_that_may_call_a_routine(op, types, function):
    dtypes = {"f64": np.float64, "f32": np.float32, "f16": np.float16, "i64": np.int64}
    dtypes |= {"i32": np.int32, "bf16": ml_dtypes.bfloat16}
    *operands, result = (f"tensor<3x{type_}>" for type_ in types)
    names = ["%a", "%b"][: len(operands)]
    model = npu.compile(f"""
    func.func @main({", ".join(map(": ".join, zip(names, operands, strict=True)))}) -> {result} {{
      %r = "{op}"({", ".join(names)}) : ({", ".join(operands)}) -> {result}
      return %r : {result}
    }}""")
    values = [[1.5, 2.25, 7], [2, 3, 4]]
    inputs = [np.array(each).astype(dtypes[t]) for each, t in zip(values, types[:-1], strict=False)]
    expected = function(*inputs).astype(dtypes[types[-1]])
    np.testing.assert_allclose(model(*inputs)[0].astype(float), expected.astype(float), atol=1e-6)


def test_results_outlive_later_calls_and_the_model():
    model = npu.compile(subtraction("4xi32"))
    ones = np.ones(4, np.int32)
    first, _ = model(3 * ones, ones)
    model(ones, ones)
    del model
    gc.collect()
    first += 1
    np.testing.assert_array_equal(first, 3 * ones)


def test_dynamic_sizes_come_from_the_inputs():
    model = npu.compile(subtraction("?x4xf32"))
    with pytest.raises(npu.Error, match=r"'left'.* \(\?, 4\); call the model first"):
        _ = model.report
    for batch in (2, 7, 2):
        a = random_array((batch, 4))
        np.testing.assert_array_equal(model(2 * a, a)[0], a, strict=True)
        assert model.report["dram_write_bytes"] == 2 * a.nbytes


@pytest.mark.parametrize("shapes", [[(5, 4), (5, 4)], {"right": (5, 4), "left": (5, 4)}])
def test_input_shapes(shapes):
    model = npu.compile(subtraction("?x4xf32"), input_shapes=shapes)
    assert model.report["dram_write_bytes"] == 2 * 5 * 4 * 4


def test_report_is_the_commands(tmp_path):
    npu_command("run", LAYER, "--target=micro", "--buffers=1", f"--report={tmp_path}/r.json")
    expected = json.loads((tmp_path / "r.json").read_text())
    for timing_only in (False, True):
        report = npu.compile(LAYER, "micro", buffers=1, timing_only=timing_only).report
        assert report["compile_seconds"] > 0
        seconds = {key: expected[key] for key in ("compile_seconds", "run_seconds")}
        assert report | seconds == expected


def test_schedule_options():
    tiles = {"h": 28, "w": 28, "ci": 16, "co": 32}
    tiled = npu.compile(LAYER, tile=tiles, layout="nhwc", timing_only=True).report
    assert tiled["layers"][0]["tiles"].items() >= {"h": 28, "w": 28}.items()
    unchained = npu.compile(LAYER, max_chain=1, fuse=False, timing_only=True).report
    assert unchained["chains"] == unchained["descriptors"]


def test_targets(tmp_path):
    (tmp_path / "mine.json").write_text('{"lanes": 16}')
    keys = {"lanes": np.int64(16), "dma_pow2_extents": np.False_}
    for target in (tmp_path / "mine.json", str(tmp_path / "mine.json"), keys):
        assert npu.compile(LAYER, target, timing_only=True).report["target"]["lanes"] == 16


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "huge"}, "the target 'huge' is none of edge"),
        ({"target": {"lane": 4}}, "unknown key 'lane'; the nearest is 'lanes'"),
        ({"buffers": 0}, "buffers must be from 1"),
        ({"buffers": 1.5}, "buffers must be from 1 .* but is 1.5"),
        ({"host_fallback": "false"}, "host_fallback must be True or False, but is 'false'"),
        ({"tile": (4, 4)}, r"\(4"),
        ({"target": {"lanes": {4}}}, "is neither a number nor a flag"),
        ({"layout": "hwcn"}, "hwcn"),
        ({"entry": "other"}, "there is no public function @other"),
        ({"input_shapes": (3, 4)}, "3 is no shape"),
        ({"input_shapes": {"middle": (3, 4)}}, "no argument 'middle'"),
        ({"example_inputs": [np.zeros(1)]}, "example_inputs is for PyTorch"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(npu.Error, match=message):
        npu.compile(subtraction("3x4xf32"), **options)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("absent.mlir", "cannot read 'absent.mlir'"),
        ("func.func @main() {", r"<text>:1:\d+: error"),
        (b"ML\xefR\xff", "error"),
        (b"", "no public function"),
        ("", "no public function"),
        (42, "cannot compile an object of type int"),
    ],
)
def test_bad_sources(source, message, capfd):
    with pytest.raises(npu.Error, match=message):
        npu.compile(source)
    assert capfd.readouterr() == ("", "")


def test_entry():
    two = subtraction("2xi8") + subtraction("3xi8").replace("@main", "@other")
    ones = np.ones(3, np.int8)
    assert npu.compile(two, entry="other")(ones, ones)[0].tolist() == [0, 0, 0]
    with pytest.raises(npu.Error, match="choose one"):
        npu.compile(two)


def test_hand_written_program():
    assert npu.compile(ROOT / "examples" / "pingpong.mlir").report["cycles"] > 0


def test_timing_only_takes_elided_weights():
    source = """func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
      %w = arith.constant dense_resource<__elided__> : tensor<8xf32>
      %y = arith.mulf %x, %w : tensor<8xf32>
      return %y : tensor<8xf32>
    }"""
    with pytest.raises(npu.Error, match="__elided__"):
        npu.compile(source)
    model = npu.compile(source, timing_only=True)
    assert model.report["dram_read_bytes"] == 64
    with pytest.raises(npu.Error, match="timing only"):
        model(random_array(8))


def test_host_fallback_is_a_warning():
    with pytest.warns(npu.CompileWarning, match="in layer 'shuffle'.* runs on the host") as caught:
        npu.compile(ON_HOST)
    assert [warning.filename for warning in caught] == [__file__]
    with pytest.raises(npu.Error, match=r"in layer 'shuffle'.* cannot run on the NPU"):
        npu.compile(ON_HOST, host_fallback=False)


def test_threads_share_a_model():
    model = npu.compile(subtraction("?x64xi32"))

    def check(seed):
        a = random_array((1 + seed % 3, 64), np.int32, seed)
        np.testing.assert_array_equal(model(a + a, a)[0], a)
        return model.report["cycles"]

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(check, range(300)))


def test_each_thread_gets_its_own_error():
    model = npu.compile(subtraction("2xi4"))

    def check(value):
        with pytest.raises(npu.Error) as caught:
            model(np.int8([0, value]), np.int8([0, 0]))
        assert re.findall(r"element 1 of argument 0 is (\d+)", str(caught.value)) == [str(value)]

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(check, 50 * list(range(16, 128))))


def test_an_error_of_a_run_quotes_the_source():
    with pytest.raises(npu.Error, match=r"<text>:2:\d+: error: .*\n *func.func @main"):
        npu.compile(subtraction("2xi4"))(np.int8([0, 99]), np.int8([0, 0]))


def test_other_threads_run_during_a_call():
    size = 1024
    model = npu.compile(f"""
    func.func @main(%a: tensor<{size}x{size}xf32>) -> tensor<{size}x{size}xf32> {{
      %c = linalg.matmul ins(%a, %a : tensor<{size}x{size}xf32>, tensor<{size}x{size}xf32>)
          outs(%a : tensor<{size}x{size}xf32>) -> tensor<{size}x{size}xf32>
      return %c : tensor<{size}x{size}xf32>
    }}""")
    thread = threading.Thread(target=model, args=[random_array((size, size))])
    turns = 0
    thread.start()
    while thread.is_alive():
        time.sleep(1e-4)
        turns += 1
    assert turns > 5
