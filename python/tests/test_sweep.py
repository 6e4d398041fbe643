"""`npu.sweep` and `npu sweep`."""

import csv
import pickle
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from support import ROOT, npu_command
from test_tflite import save_network

import npu
from npu import _sweep, _sweep_command

LAYER = ROOT / "examples" / "reference_layer.mlir"
AXES = {"sram_bytes": [2080, 32768, 131072], "dram_bytes_per_cycle": [2, 10]}


@pytest.fixture(scope="module")
def rows():
    return npu.sweep(LAYER, **AXES)


def test_rows_are_in_order_and_have_the_same_keys(rows):
    assert [(row["sram_bytes"], row["dram_bytes_per_cycle"]) for row in rows] == [
        (sram, bandwidth) for sram in AXES["sram_bytes"] for bandwidth in (2, 10)
    ]
    assert {tuple(row) for row in rows} == {tuple(rows[-1])}
    assert list(rows[0])[:3] == [*AXES, "cycles"]
    assert pickle.loads(pickle.dumps(rows)).axes == list(AXES)


def test_a_point_that_does_not_fit_has_its_reason(rows):
    assert [row["error"] is None for row in rows] == [False] * 2 + [True] * 4
    assert rows[0]["cycles"] is None
    assert "sram_bytes" in rows[0]["error"]
    assert "\n" not in rows[0]["error"]
    impossible, _ = npu.sweep(LAYER, lanes=[0, 32])
    assert "lanes" in impossible["error"]


def test_rows_equal_full_runs(tmp_path):
    path = tmp_path / "model.tflite"
    save_network(path, np.int8, batch=-1, side=32)
    options = {"input_shapes": [(2, 32, 32, 3)], "max_chain": 2}
    axes = {"sram_bytes": np.geomspace(4096, 16384, 2).round(), "dma_pow2_extents": [False, True]}
    micro = npu.compile(path, "micro", timing_only=True).report["target"]
    for row in npu.sweep(path, "micro", **options, **axes):
        model = npu.compile(path, micro | {key: row.pop(key) for key in axes}, **options)
        model(np.zeros((2, 32, 32, 3), np.int8))
        assert row.pop("error") is None
        assert row == {key: model.report[key] for key in row}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sram_byte": [1]}, "unknown key 'sram_byte'; the nearest is 'sram_bytes'"),
        ({"name": ["mine"]}, "'name'"),
        ({"lanes": [0]}, "every point of the sweep failed; at lanes=0: .*'lanes' is 0"),
        ({"lanes": []}, "the axis 'lanes' has no values"),
        ({"lanes": [1.5]}, "the axis 'lanes' has the value 1.5, which must be an integer"),
        ({"lanes": "16"}, "has the value '16'"),
        ({"dma_pow2_extents": [1]}, "must be true or false"),
        ({"lanes": range(10**15)}, "more than 100000 points"),
        ({"lanes": [16], "layout": "whcn"}, "whcn"),
        ({"lanes": [16], "tile": "q=3"}, "q"),
        ({"lanes": [16], "entry": "absent"}, "absent"),
    ],
)
def test_what_is_wrong_for_every_point_is_an_error(options, message):
    with pytest.raises(npu.Error, match=message):
        npu.sweep(LAYER, **options)


def test_processes_take_batches(rows, monkeypatch):
    monkeypatch.setattr(_sweep, "_MAX_BYTES_SENT", 1)
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        assert npu.sweep(LAYER, executor=executor, **AXES) == rows


def test_dask_cluster(rows):
    from distributed import Client

    cluster = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with Client(**cluster, dashboard_address=None, worker_dashboard_address=None) as client:
        assert npu.sweep(LAYER, executor=client.get_executor(), **AXES) == rows


def test_pareto_front():
    table = [(1, 9, 50), (2, 9, 50), (3, 9, 20), (3, 5, 20), (3, 1, 10), (4, 9, 21), (3, 9, 20)]
    keys = ("lanes", "submit_cycles", "cycles")
    rows = [dict(zip(keys, values, strict=True), error=None) for values in table]
    rows.append({"lanes": 0, "submit_cycles": 9, "cycles": None, "error": "too small"})
    assert npu.Sweep(rows, keys[:2]).pareto() == [rows[index] for index in (0, 2, 4, 6)]
    assert npu.Sweep(rows[-1:], keys[:2]).pareto() == []


def test_plot_marks_the_front_and_the_misfits(rows):
    lines = {line.get_label(): line for line in rows.plot().axes[0].lines}
    assert list(lines["10"].get_ydata()) == [rows[3]["cycles"], rows[5]["cycles"]]
    assert list(lines["Pareto front"].get_ydata()) == [row["cycles"] for row in rows.pareto()]
    assert list(lines["does not fit"].get_xdata()) == [2080, 2080]
    assert npu.Sweep(rows[:1], list(AXES)).plot()._repr_png_().startswith(b"\x89PNG")


def test_names_stay_text_in_csv(tmp_path):
    rows = npu.sweep(LAYER, sram_bytes=[2080, 131072])
    rows[0]["error"] = '=1+1,"é"'
    rows.save_csv(tmp_path / "rows.csv")
    row, _ = csv.DictReader((tmp_path / "rows.csv").read_text("utf-8").splitlines())
    assert (row["sram_bytes"], row["cycles"], row["error"]) == ("2080", "", '\'=1+1,"é"')


def test_command(rows, tmp_path):
    axes = ["sram_bytes=2080,32K:128K:96K", "dram_bytes_per_cycle=2,10"]
    result = npu_command("sweep", LAYER, *axes, "--csv=rows.csv", "--plot=rows.svg", cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert f"{rows[-1]['cycles']:,}" in result.stdout.splitlines()[-1]
    assert (tmp_path / "rows.csv").read_bytes() == rows.to_csv().encode()
    assert "Pareto front" in (tmp_path / "rows.svg").read_text()


def test_values_take_units_and_fractions():
    texts = ["sram_bytes=64KB,64kB,64KiB,1.5M,512B, 0.5MB:1M:256K", "dma_even_strides=False,true"]
    assert [list(values) for values in _sweep_command._parse_axes(texts).values()] == [
        [65536, 65536, 65536, 1572864, 512, 524288, 786432, 1048576],
        [False, True],
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "required: KEY=VALUES"),
        (["lanes"], "in the axis 'lanes': '' is no value"),
        (["lanes=8:4:1"], "'8:4:1' is no range"),
        (["lanes=8", "lanes=4"], "the axis 'lanes' is given twice"),
        (["submit_cycles=1,000"], "'000' starts with a zero; a comma separates values"),
        (["sram_bytes=1.2M"], "'1.2M' is no whole number; the nearest is 1258291"),
        (["sram_bytes=1K,2K"], "every point of the sweep failed; at sram_bytes=2048: "),
        (["lanes=8", "--target="], "--target is empty"),
        (["lanes=8", "--buffers=1", "--buffers=2"], "--buffers is given twice"),
        (["lanes=8", "--plot", "--fuse=false"], "--plot: expected one argument"),
        (["buffers=1,2"], "'buffers' is no key of the target"),
        (["lanes=8", "--plot=plot.txt"], "cannot tell the format of 'plot.txt'"),
        (["lanes=8", "--plot=absent/plot.png"], "cannot write 'absent/plot.png'"),
    ],
)
def test_bad_commands_write_nothing(arguments, message, tmp_path):
    result = npu_command("sweep", LAYER, *arguments, "--csv=rows.csv", cwd=tmp_path)
    assert result.returncode == 1
    assert result.stderr.startswith("error: ")
    assert message in result.stderr
    assert not list(tmp_path.iterdir())
