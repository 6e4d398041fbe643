"""The manual's examples that need no PyTorch."""

import numpy as np
import pytest
from support import run_examples
from test_tflite import save_network


@pytest.mark.parametrize("page", ["python.md", "sweeps.md"])
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_network(tmp_path / "model.tflite", np.int8, batch=-1, side=96)
    assert run_examples(page, uses_torch=False)
