"""Exports of a problem with units take and give those of its [units]."""

import json

import numpy as np
import onnxruntime
import pytest
from readers import by_c, by_onnx, by_safetensors, evaluate, export, pinnate, read_vtu

PLATE = """fields = ["T"]
equations = ["laplacian(T) = 0"]
conditions = ["T = 20[degC] + 1[K/(mm*cm)]*x*y on boundary"]
[domain]
x = [0, "4[cm]"]
y = ["10[mm]", "30[mm]"]
[units]
x = "mm"
y = "cm"
T = "degC"
[training]
method = "{}"
"""


@pytest.mark.parametrize("method", ["local", "least-squares"])
def test_units(method, tmp_path):
    (tmp_path / "plate.toml").write_text(PLATE.format(method))
    project = tmp_path / "plate.pinnate"
    pinnate("solve", tmp_path / "plate.toml", "--out", project, "--library", "none", "--threads", 1)
    points = np.random.default_rng(1).uniform([0, 1], [40, 3], (50, 2))
    wanted = evaluate(project, ["x", "y"], points)
    np.testing.assert_allclose(wanted[:, 0], 20 + points.prod(axis=1), atol=0.1)
    for reader in by_c, by_onnx, by_safetensors:
        np.testing.assert_allclose(reader(project, points, []), wanted, rtol=1e-6)
    metadata = onnxruntime.InferenceSession(export(project, "model.onnx")).get_modelmeta().custom_metadata_map
    assert json.loads(metadata["units"]) == {"x": "mm", "y": "cm", "T": "degC"}
    assert json.loads(metadata["problem"])["ranges"] == [[0, 40], [1, 3]]

    mesh, inputs, fields = read_vtu(export(project, "plate.vtu", "--grid", "x=10:20:3"), ["x", "y"], ["T"])
    np.testing.assert_array_equal(np.unique(mesh.points[:, 0]), [10, 15, 20])
    np.testing.assert_allclose(fields[:, 0], 20 + inputs.prod(axis=1), atol=0.1)
