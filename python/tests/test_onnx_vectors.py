"""The convolution and pooling vectors of the onnx package."""

import re
import warnings

import numpy as np
import onnx
import pytest
from onnx.backend.test.loader import load_model_tests

import npu

with warnings.catch_warnings(action="ignore"):
    CASES = {
        case.name: case
        for case in load_model_tests(kind="node")
        if len(case.model.graph.node) == 1
        and re.search("Conv|Pool|Unpool", case.model.graph.node[0].op_type)
    }

REFUSALS = {
    "test_maxunpool": r"(?i)max_?unpool",
    "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True": "disagree",
}


def find_refusal(name):
    return next((reason for start, reason in REFUSALS.items() if name.startswith(start)), None)


def test_nine_in_ten_run():
    assert sum(map(bool, map(find_refusal, CASES))) <= 0.1 * len(CASES)


@pytest.mark.filterwarnings("ignore::npu.CompileWarning")
@pytest.mark.parametrize("name", CASES)
def test_vector(name, tmp_path):
    case, path = CASES[name], tmp_path / "model.onnx"
    onnx.save(case.model, path)
    if reason := find_refusal(name):
        with pytest.raises(npu.Error, match=reason):
            npu.compile(path)
        return
    model = npu.compile(path)
    for inputs, outputs in case.data_sets:
        for result, expected in zip(model(*inputs), outputs, strict=True):
            # Some vectors are written to four digits, for which their own tolerance allows.
            contract = 1e-2 if expected.dtype == np.float16 else 1e-4
            is_real = expected.dtype.kind == "f"
            np.testing.assert_allclose(
                result,
                expected,
                rtol=is_real * case.rtol,
                atol=is_real * contract * np.abs(expected).max(initial=0),
                strict=True,
            )
