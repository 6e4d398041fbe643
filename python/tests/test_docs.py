"""The manual's examples that need no PyTorch."""

import numpy as np
from support import run_examples
from test_tflite import save_network


def test_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_network(tmp_path / "model.tflite", np.int8, batch=-1, side=96)
    assert run_examples("python.md", uses_torch=False)
