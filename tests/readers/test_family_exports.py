"""A library as one model: the readers agree, and meet closed forms. A member's own run exports as it evaluates."""

import ctypes
import json
import subprocess
import zipfile

import numpy as np
import onnxruntime
import pytest
import safetensors
from readers import by_c, by_onnx, by_safetensors, evaluate, export, from_manual, pinnate, read_vtu

TOLERANCE = 5e-3

# Two materials, in units far from 1, and a title that would end a comment.
WALL = """title = "Wall */ #error @_eval ??/"
fields = ["T"]
equations = ["diff(if(x < 0.01, a, b)*T_x, x) = 0"]
conditions = ["T = 300 at x = 0", "b*T_n = q at x = 0.03"]
[domain]
x = [0, 0.03]
[parameters]
a = { value = 1, range = [0.02, 50], scale = "log" }
b = { value = 1, range = [0.5, 5] }
q = { value = 2e3, range = [1e3, 4e3] }
fixed = 7
twice = "2*q"
[quantities]
rise = "T - 300 at x = 0.03"
"""

RING = """fields = ["u"]
equations = ["k*laplacian(u) = -4"]
conditions = ["u = (1 - x^2 - y^2)/k + log(x^2 + y^2) on boundary"]
[domain]
x = [-1, 1]
y = [-1, 1]
shape = "disk(0, 0, 1) - disk(0, 0, r)"
[parameters]
r = { value = 0.4, range = [0.3, 0.5] }
k = { value = 1, range = [0.5, 2] }
[quantities]
side = "u at x = 0.7, y = 0"
"""

SLAB = """fields = ["u", "v"]
equations = ["laplacian(u) = 2*c", "laplacian(v) = 0"]
conditions = ["u = c*x^2 + y on boundary", "v = 1000*x*y on boundary"]
[domain]
x = [0, "L"]
y = [0, 1]
[parameters]
L = { value = 1.5, range = [1, 2] }
c = { value = 0.5, range = [-1, 1] }
"""

# Its source is switched off at a time that is a parameter.
BAR = """fields = ["u"]
equations = ["u_t = k*u_xx + if(t < off, 1, 0)*sin(x)"]
conditions = ["u = sin(x) at t = 0", "u = 0 on boundary"]
[domain]
x = [0, "pi"]
t = [0, 2]
[parameters]
k = { value = 1, range = [0.5, 2] }
off = { value = 1, range = [0.6, 1.2] }
[quantities]
middle = "u at x = pi/2, t = 2"
"""

# No input or output is in SI.
ROD = """fields = ["T"]
equations = ["T_t = a*T_xx"]
conditions = ["T = 20[degC] + 1[K]*sin(x/1[mm]) at t = 0", "T = 20[degC] on boundary"]
[domain]
x = [0, "pi*1[mm]"]
t = [0, "2[min]"]
[parameters]
a = { value = "1[mm^2/min]", range = ["0.5[mm^2/min]", "2[mm^2/min]"] }
[quantities]
middle = "T - 20[degC] at x = pi/2*1[mm], t = 30[s]"
[units]
x = "mm"
t = "min"
T = "degC"
middle = "mK"
"""


def wall(at, a, b, q):
    x = at[:, 0]
    return 300 + q * (np.minimum(x, 0.01) / a + np.maximum(x - 0.01, 0) / b)[:, None]


def ring(at, _, k):
    squares = (at**2).sum(axis=1, keepdims=True)
    return (1 - squares) / k + np.log(squares)


def slab(at, _, c):
    return np.column_stack([c * at[:, 0] ** 2 + at[:, 1], 1000 * at[:, 0] * at[:, 1]])


def bar(at, k, off, t):
    return np.sin(at) * (1 / k + (1 - 1 / k) * np.exp(-k * min(t, off))) * np.exp(-k * max(t - off, 0))


def rod(at, a, t):
    return 20 + np.sin(at) * np.exp(-a * t)


# The problem, its fields at some points, its quantities, and the measure of its domain.
FAMILIES = {
    "wall": (WALL, wall, lambda *p: wall(np.array([[0.03]]), *p)[0] - 300, lambda *_: 0.03),
    "ring": (RING, ring, lambda *p: ring(np.array([[0.7, 0]]), *p)[0], lambda r, _: np.pi * (1 - r * r)),
    "slab": (SLAB, slab, lambda *_: [], lambda length, _: length),
    "bar": (BAR, bar, lambda k, off, _: bar(np.array([np.pi / 2]), k, off, 2), lambda *_: np.pi),
    "rod": (ROD, rod, lambda a, _: 1000 * np.exp(-a / 2), lambda *_: np.pi),
}


@pytest.fixture(scope="module")
def library_of(tmp_path_factory):
    def build(kind):
        folder = tmp_path_factory.getbasetemp() / kind
        if not folder.exists():
            folder.mkdir()
            (folder / "problem.toml").write_text(FAMILIES[kind][0])
            options = ["--tolerance", TOLERANCE, "--trials", 0, "--threads", 1]
            options += ["--iterations", 1] if kind in ("bar", "rod") else []  # or deep networks are trained for it too
            pinnate("pretrain", folder / "problem.toml", "--out", folder / "family.pinnlib", *options)
        return folder / "family.pinnlib"

    return build


def compiled(source):
    flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-O1", "-shared", "-fPIC"]
    subprocess.run(["cc", *flags, source, "-o", source.with_suffix(".so"), "-lm"], check=True)
    return ctypes.CDLL(source.with_suffix(".so"))


def check_readers(library, members):
    """ONNX's outputs and metadata, once the other readers have been seen to agree with them."""
    session = onnxruntime.InferenceSession(export(library, "model.onnx", "--threads", 1))
    metadata = session.get_modelmeta().custom_metadata_map
    inputs = members(np.array(json.loads(metadata["problem"])["ranges"]))
    found = dict(zip((each.name for each in session.get_outputs()), session.run(None, {"inputs": inputs}), strict=True))
    found.setdefault("quantities", np.empty((len(inputs), 0)))
    program = compiled(export(library, "model.c", "--threads", 1))
    assert list((ctypes.c_long * found["cells"].size).in_dll(program, "model_cells")) == list(found["cells"].flat)
    tensors = export(library, "model.safetensors", "--threads", 1)
    for row, member in enumerate(inputs):
        wanted = [found[name][row] for name in ("quantities", "positions", "fields")]
        outputs = [np.zeros_like(each) for each in wanted]
        program.model_eval(member.ctypes, *(each.ctypes for each in outputs))
        for own, other in zip(outputs, wanted, strict=True):
            np.testing.assert_allclose(own, other, atol=1e-9 * np.abs(np.nan_to_num(other)).max(initial=0))
        alone = np.zeros_like(outputs[0])
        program.model_eval(member.ctypes, alone.ctypes, None, None)
        np.testing.assert_array_equal(alone, outputs[0])
        if not np.isnan(wanted[2]).all():
            quantities, nodes, positions, fields = from_manual("evaluate_member")(tensors, member)
            assert np.isnan(np.delete(wanted[1], nodes, axis=0)).all()
            for own, other in (quantities, wanted[0]), (positions, wanted[1][nodes]), (fields, wanted[2][nodes]):
                np.testing.assert_allclose(own, other, atol=1e-9 * np.abs(other).max(initial=0))
    return inputs, found, metadata


def inside_and_outside(ranges):
    """Six at random and two corners, and then three that are outside."""
    along = np.vstack([np.random.default_rng(1).random((6, len(ranges))), np.full((5, len(ranges)), 0.5)])
    along[6:8] = [[0], [1]]
    along[8, 0], along[9, -1], along[10, 0] = -0.001, 1.001, np.nan
    return ranges[:, 0] * (1 - along) + ranges[:, 1] * along


@pytest.mark.parametrize("kind", FAMILIES)
def test_family(kind, library_of):
    _, exact_fields, exact_quantities, measure = FAMILIES[kind]
    inputs, found, metadata = check_readers(library_of(kind), inside_and_outside)
    assert np.isnan(found["fields"][8:]).all()
    assert np.isnan(found["quantities"][[8, 10]]).all()
    accuracy = json.loads(metadata["accuracy"])
    assert metadata["verdict"] == "unchecked"
    assert accuracy["within_tolerance"] == accuracy["members"] == 500
    assert ("positions" in [each["name"] for each in accuracy["errors"]]) == (kind in ("ring", "slab"))
    assert json.loads(metadata["parameters"]) == ({"fixed": 7} if kind == "wall" else {})
    for row, member in enumerate(inputs[:8]):
        positions = found["positions"][row]
        wanted = exact_fields(positions, *member)
        size = 0.3 if kind in ("bar", "rod") else wanted.std(axis=0)  # their variation is that over all times
        assert (np.sqrt(((found["fields"][row] - wanted) ** 2).mean(axis=0)) < 2 * TOLERANCE * size).all()
        np.testing.assert_allclose(found["quantities"][row], exact_quantities(*member), 2 * TOLERANCE, TOLERANCE / 10)
        corners = positions[found["cells"]]
        volumes = np.linalg.det(corners[:, 1:] - corners[:, :1]) / positions.shape[1]
        assert volumes.min() > 0
        assert volumes.sum() == pytest.approx(measure(*member), rel=TOLERANCE)


def test_two_bases_with_a_gap(tmp_path):
    entries, counts = {}, []
    for index, lengths in enumerate(["1.2, range = [1, 1.4]", "1.8, range = [1.6, 2]"]):
        (tmp_path / "problem.toml").write_text(SLAB.replace("1.5, range = [1, 2]", lengths))
        options = ["--tolerance", TOLERANCE, "--trials", 0, "--threads", 1]
        pinnate("pretrain", tmp_path / "problem.toml", "--out", tmp_path / f"{index}.pinnlib", *options)
        with zipfile.ZipFile(tmp_path / f"{index}.pinnlib") as part:
            entries |= {name.replace("reduced/0", f"reduced/{index}"): part.read(name) for name in part.namelist()}
        counts += json.loads(entries["library.json"])["reduced"]
    entries["library.json"] = json.dumps(json.loads(entries["library.json"]) | {"reduced": counts})
    entries["sources/0.toml"] = SLAB
    with zipfile.ZipFile(tmp_path / "both.pinnlib", "w") as both:
        for name, content in entries.items():
            both.writestr(name, content)
    members = np.array([[1.1, 0.3], [1.9, -0.8], [1.5, 0]])
    _, found, metadata = check_readers(tmp_path / "both.pinnlib", lambda _: members)
    assert json.loads(metadata["problem"])["ranges"] == [[1, 2], [-1, 1]]
    assert np.isnan(found["fields"][2]).all()
    for member, positions, fields in zip(members[:2], found["positions"], found["fields"], strict=False):
        corners = positions[found["cells"]]
        corners = corners[~np.isnan(corners).all(axis=(1, 2))]
        assert np.linalg.det(corners[:, 1:] - corners[:, :1]).sum() / 2 == pytest.approx(member[0], rel=TOLERANCE)
        wanted = slab(positions, *member)
        assert (np.nanmax(np.abs(fields - wanted), axis=0) < TOLERANCE * np.nanstd(wanted, axis=0)).all()


def test_header(library_of):
    source = export(library_of("wall"), "a wall.h", "--threads", 1).with_name("user.c")
    source.write_text("""#include "a wall.h"
double rise(const double *inputs) {
    double found[a_wall_quantity_count];
    a_wall_eval(inputs, found, 0, 0);
    return found[0];
}
""")
    rise = compiled(source).rise
    rise.restype = ctypes.c_double
    assert rise(np.array([0.1, 2, 2e3]).ctypes) == pytest.approx(220, rel=TOLERANCE)


@pytest.mark.parametrize(
    ("kind", "settings", "names"),
    [("ring", ["r=0.47", "k=0.6"], "xy"), ("slab", ["L=1.9"], "xy"), ("bar", ["k=1.7"], "xt")],
)
def test_run_of_a_member(kind, settings, names, library_of):
    library = library_of(kind)
    project = library.with_name("member.pinnate")
    options = ["--library", library, "--tolerance", TOLERANCE, "--out", project, "--json"]
    options += [word for setting in settings for word in ("--set", setting)]
    report = json.loads(pinnate("solve", library.with_name("problem.toml"), *options))
    assert report["strategy"] == "reduced-basis"
    points = np.random.default_rng(2).random((100, 2))
    if kind == "ring":
        points[:20, 0], points[20:40, 0] = 1e-9, 1 - 1e-9
        turned = (0.47 + 0.53 * points[:, 0]) * np.exp(2j * np.pi * points[:, 1])
        points = np.column_stack([turned.real, turned.imag])
        reopened = evaluate(project, names, [[0.7, 0]])[0, 0]
        assert reopened == pytest.approx(report["quantities"]["side"]["value"], abs=1e-9)
        exact = ring(points, 0.47, 0.6)
    else:
        points *= [1.9, 1] if kind == "slab" else [np.pi, 2]
        exact = slab(points, 1.9, 0.5) if kind == "slab" else np.array([bar(x[:1], 1.7, 1, x[1]) for x in points])
    wanted = evaluate(project, names, points)
    assert ((wanted - exact).std(axis=0) < 2 * TOLERANCE * exact.std(axis=0)).all()
    for reader in by_safetensors, by_onnx, by_c:
        misses = np.abs(reader(project, points, []) - wanted) / wanted.std(axis=0)
        print(f"{kind}, {reader.__name__}: {misses.max():.1e}")
        assert misses.max() < 1e-8
    with safetensors.safe_open(project.with_name("model.safetensors"), "numpy") as file:
        assert file.metadata()["version"] == ("2" if kind == "bar" else "3")  # its mesh stands still
    _, inputs, values = read_vtu(export(project, "a.vtu", "--grid", 12), names, "uv"[: wanted.shape[1]])
    np.testing.assert_allclose(values, evaluate(project, names, inputs), atol=1e-8 * np.abs(values).max())
