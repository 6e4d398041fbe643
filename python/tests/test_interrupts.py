"""Ctrl-C ends work within a second and leaves nothing behind, and no handler is touched."""

import _thread
import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from support import run_script
from test_tflite import save_network

import npu

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

# It makes a trip for each number from its argument to 2e10.
COUNTER = """
func.func @main(%x: tensor<i64>) -> tensor<i64> {
  %v = tensor.extract %x[] : tensor<i64>
  %one = arith.constant 1 : i64
  %k = arith.constant 6364136223846793005 : i64
  %n = arith.constant 20000000000 : i64
  %r:2 = scf.while (%i = %v, %a = %v) : (i64, i64) -> (i64, i64) {
    %c = arith.cmpi slt, %i, %n : i64
    scf.condition(%c) %i, %a : i64, i64
  } do {
  ^bb0(%i: i64, %a: i64):
    %j = arith.addi %i, %one : i64
    %m = arith.muli %a, %k : i64
    %b = arith.xori %m, %j : i64
    scf.yield %j, %b : i64, i64
  }
  %t = tensor.from_elements %r#1 : tensor<i64>
  return %t : tensor<i64>
}"""
LAST = 20_000_000_000


def matrix_power(side, count):
    """On `micro`, this takes many seconds to compile for a side of 1024 and a count of 8."""
    type_ = f"tensor<{side}x{side}xf32>"
    products = "".join(
        f"%{i + 1} = linalg.matmul ins(%{i}, %0 : {type_}, {type_}) outs(%0 : {type_}) -> {type_}\n"
        for i in range(count)
    )
    return f"func.func @main(%0: {type_}) -> {type_} {{\n{products}return %{count} : {type_}\n}}"


def find_children(pid):
    found = set()
    for status in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if int(status.read_text().rpartition(")")[2].split()[1]) == pid:
                found.add(int(status.parent.name))
    return found


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def press_ctrl_c():
    os.kill(os.getpid(), signal.SIGINT)


def assert_stops(work, delay=0.5, press=press_ctrl_c):
    children = find_children(os.getpid())
    pressed = []
    timer = threading.Timer(delay, lambda: (pressed.append(time.monotonic()), press()))
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            work()
    finally:
        timer.cancel()
    assert time.monotonic() - pressed[0] < 1
    assert find_children(os.getpid()) <= children
    start = time.process_time()
    time.sleep(0.2)
    assert time.process_time() - start < 0.05


@pytest.mark.parametrize("delay", [0.02, 0.3, 1.5])
def test_stops_a_compilation(delay):
    assert_stops(lambda: npu.compile(matrix_power(1024, 8), "micro"), delay)


@pytest.mark.filterwarnings("ignore::npu.CompileWarning")
@pytest.mark.parametrize("press", [press_ctrl_c, _thread.interrupt_main])
def test_stops_a_loop_whose_trips_the_data_decides(press):
    model = npu.compile(COUNTER)
    # A short call must not make the next one pass for short.
    assert model(np.int64(LAST))[0] == LAST
    assert_stops(lambda: model(np.int64(0)), press=press)
    assert model(np.int64(LAST + 1))[0] == LAST + 1


def test_stops_a_call_on_the_npu():
    model = npu.compile(matrix_power(2048, 8), "large")
    zeros = np.zeros((2048, 2048), np.float32)
    assert_stops(lambda: model(zeros), delay=0.3)
    assert model.report["macs"] == 8 * 2048**3


def test_a_dynamic_model_outlives_an_interrupted_compilation():
    model = npu.compile(matrix_power("?", 8), "micro")
    assert_stops(lambda: model(np.zeros((1024, 1024), np.float32)))
    np.testing.assert_array_equal(model(np.ones((1, 1), np.float32))[0], [[9]])


def test_a_handler_that_returns_stops_nothing():
    calls = []
    previous = signal.signal(signal.SIGINT, lambda *_: calls.append(True))
    try:
        timer = threading.Timer(0.02, press_ctrl_c)
        timer.start()
        (result,) = npu.compile(matrix_power(1, 2))(np.ones((1, 1), np.float32))
        timer.join()
    finally:
        signal.signal(signal.SIGINT, previous)
    assert (result.item(), calls) == (3, [True])


@pytest.mark.parametrize("has_executor", [False, True])
def test_stops_a_sweep(has_executor):
    with ThreadPoolExecutor(2) if has_executor else contextlib.nullcontext() as executor:
        options = {"executor": executor, "submit_cycles": range(100)}
        assert_stops(lambda: npu.sweep(matrix_power(1024, 8), "micro", **options), delay=1.5)


def test_stops_a_converter(tmp_path, monkeypatch):
    save_network(tmp_path / "model.tflite", np.int8)
    (folder := tmp_path / "tmp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    before = find_children(os.getpid())

    def press_when_it_runs():
        while find_children(os.getpid()) <= before:
            time.sleep(0.005)
        press_ctrl_c()

    assert_stops(lambda: npu.compile(tmp_path / "model.tflite"), 0, press_when_it_runs)
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "model.tflite", "--report=report.json"],
        ["convert", "model.tflite", "-o", "model.mlirbc"],
        ["sweep", "model.tflite", "lanes=8,16"],
        ["sweep", "power.mlir", "--target=micro", "lanes=8,16"],
    ],
)
@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_stops_a_command(arguments, kill, tmp_path):
    save_network(tmp_path / "model.tflite", np.int8)
    (tmp_path / "power.mlir").write_text(matrix_power(1024, 8))
    files = set(tmp_path.iterdir())
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "npu", *arguments],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stderr=subprocess.PIPE,
        process_group=0,
    ) as command:
        while not (children := find_children(command.pid)):
            assert command.poll() is None
            time.sleep(0.01)
        time.sleep(0.05)
        kill(command.pid, signal.SIGINT)
        assert command.communicate(timeout=1) == (None, b"")
    assert command.returncode == -signal.SIGINT
    assert not any(map(is_running, children))
    assert set(tmp_path.iterdir()) == files


def test_the_compiler_ends_with_a_caller_that_is_killed():
    script = f"import npu; npu.compile({matrix_power(1024, 8)!r}, 'micro')"
    with subprocess.Popen([sys.executable, "-P", "-c", script]) as caller:
        while not (children := find_children(caller.pid)):
            assert caller.poll() is None
            time.sleep(0.01)
        time.sleep(0.5)
        caller.kill()
    time.sleep(1)
    assert not any(map(is_running, children))


def test_signal_handlers_are_left_alone(tmp_path):
    script = f"""
        import ctypes, signal
        import numpy as np

        def get_state():
            libc, state = ctypes.CDLL(None), []
            for number in range(1, 32):
                action = (ctypes.c_void_p * 32)()
                libc.sigaction(number, None, action)
                state.append(action[0])
            stack = (ctypes.c_void_p * 3)()
            libc.sigaltstack(None, stack)
            return state, stack[0], signal.pthread_sigmask(signal.SIG_BLOCK, ())

        before = get_state()
        import npu

        model = npu.compile({matrix_power(4, 1)!r})
        model(np.ones((4, 4), np.float32))
        model.save_trace("trace.json")
        model.save_page("page.html")
        npu.sweep({matrix_power(4, 1)!r}, lanes=[32]).save_csv("rows.csv")
        print(get_state() == before)
    """
    assert run_script(script, cwd=tmp_path) == "True\n"
