"""Names, matrices, second models and free variables: what they mean, and the words about them."""

import copy
import json
import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper

import analytic_check as ac
from analytic_check import testing
from analytic_check.cli.main import main
from analytic_check.readers.arrays import read_array
from analytic_check.search.algebra import identity
from analytic_check.wording.formulas import constraints_text

EXAMPLES = Path(__file__).parents[2] / "examples" / "constraints"
A, B = np.array([[1, 2, 3], [4, 5, 7]]), np.array([[0.5, -1], [2, 0], [1, 1]])
LET = {"A": A, "B": B, "b": [1, -2], "nu": "1/4", "g": ac.Network.from_expressions(["x[0]*x[1]", "x[1]^3 - x[0]"])}
NET = ac.Network.from_expressions(["x[0] + x[1]^2", "x[0]*x[1]", "3*x[0]"])


def fields(inputs=("x", "t"), outputs=("u", "v")):
    """Of x and t: x*t and x + t."""
    infos = [[helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, [1, 1]) for n in s] for s in (inputs, outputs)]
    nodes = [helper.make_node(op, inputs, [name]) for op, name in zip(("Mul", "Add"), outputs, strict=True)]
    return helper.make_model(helper.make_graph(nodes, "fields", *infos), opset_imports=[helper.make_opsetid("", 17)])


def values_at(residual, point):
    at = dict(zip(residual.network.inputs, point, strict=True))
    return [float(expression.subs(at)) for expression in residual.expressions]


def g(v):
    return np.array([v[0] * v[1], v[1] ** 3 - v[0]])


@pytest.mark.parametrize(
    "text",
    [
        *("A @ y", "y @ B", "x @ A", "A.T @ x", "B.T @ A.T @ x", "A @ B @ x - b", "x @ (A @ B) @ x", "y @ y"),
        *("-A @ y + b", "nu*A @ y", "(A/2 - B.T) @ y", "x @ (2*A + B.T)", "A @ y*x", "x*(A @ y)", "x*b @ x", "x/b @ x"),
        *("(A @ y)[1]", "A @ y**2", "x - A @ y", "-(x @ x)", "g(x) - b", "g(A @ y)[1]", "g(g(x))", "g(y[1:]) @ x"),
    ],
)
def test_matrices_and_models_mean_what_numpy_means_and_read_back(text):
    x, y = np.array([2, 3]), np.array([11, 6, 6])
    expected = np.ravel(eval(text, {**LET, "b": np.array([1, -2]), "nu": 0.25, "g": g, "x": x, "y": y}))
    residual = NET.residual(text, let=LET)
    assert values_at(residual, (2, 3)) == pytest.approx(expected)
    assert values_at(NET.residual(constraints_text(residual.problem), let=LET), (2, 3)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("A @ [x[1], y[0:2]] = b", {"let": LET}),
        ("y[0:2] = g(-x)", {"let": LET}),
        ("y[0] = g(x[1], 0.5)[1]*(x + 1)[0]", {"let": LET}),
        ("diff(u, t) + diff(v, x)*p = 0", {"names": "x,t -> u,v,p"}),
        ("f(t, x) = [q, p]", {"names": (["x", "t"], ["q[2]", "p"])}),
        ("f(x + s) >= y", {"free": "s"}),
        ("f(z[0] + a, z[1])[2] > w[2]*a", {"names": "z -> w", "free": {"a": (0, 1)}}),
    ],
)
def test_a_constraint_is_shown_as_it_was_written(text, options):
    assert str(ac.audit(NET, text, "1:2", **options)).startswith(f"{text} on ")


def test_names_mean_their_places():
    named = NET.residual("diff(u, t) + f(x, t)[1] - div([v, p])", names="x,t -> u,v,p")
    assert values_at(named, (2, 3)) == [6 + 6 - 3]
    assert list(map(str, named.network.inputs)) == ["x", "t"]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("y[0]", {"names": "a,b -> u,v,p"}, "unknown name 'y'"),
        ("u", {"names": "a -> u,v"}, "model's 3 outputs"),
        ("u", {"names": "a,u -> u,v,p"}, "u is given twice"),
        ("u", {"names": "x,y"}, "an arrow"),
        ("u", {"names": "x,y ->"}, "y is the vector of outputs"),
        ("u", {"names": "a,2b -> u"}, "cannot be a name"),
        ("y", {"free": "x"}, "x is the vector of inputs"),
        ("y", {"free": "s=2:1"}, "range of s"),
        ("y", {"let": ["A=1", "A=2"]}, "given twice"),
        ("y", {"let": "A"}, "needs a value"),
        ("y", {"let": {"Sin": NET}}, "function of the language"),
        ("y", {"let": {"g": ac.mlp([2, 1])}}, "has no value"),
        ("y", {"let": {"A": [[1, 2], [3]]}}, "differ in length$"),
        ("y", {"let": {"A": np.ones((2, 2, 2))}}, "vector or a matrix"),
        ("y", {"let": {"A": np.array([1, np.nan])}}, "in A"),
        ("y", {"let": {"A": np.array([1j, 1])}}, "real numbers"),
        ("A @ x", {"let": LET}, "A.T is the transpose"),
        ("A*y", {"let": LET}, "is written A @ x"),
        ("x*A @ y", {"let": LET}, "cannot join"),
        ("g(y)", {"let": LET}, "g takes 2 inputs"),
        ("-" * 500 + "A @ y", {"let": LET}, "operations on matrices"),
        *(
            (text, {"let": LET}, "where a vector is needed")
            for text in ("A", "sum(A)", "A[0]", "[A, x]", "A²", "y < A")
        ),
    ],
)
def test_refusals_name_their_cause(text, options, cause):
    with pytest.raises(ac.InputError, match=cause):
        NET.residual(text, **options)


def test_the_files_own_names():
    both = {"output": ["v", "u"]}
    result = ac.audit(fields(), "diff(u, t) = v - t", "0:1", **both)
    assert result.satisfied.verdict == "yes" and "names: x[0:2] -> v, u" in str(result)
    assert ac.audit(fields(("a", "t")), "u = a*t", "0:1", **both).satisfied.verdict == "yes"
    assert ac.audit(fields(), "y >= x", "1:2", output="v").certificate["format"] == 1
    for model, text in ((fields(), "u = x*t"), (fields(outputs=("u", "E")), "E >= 0")):
        with pytest.raises(ac.InputError, match="also has a meaning"):
            ac.audit(model, text, "0:1", output=[info.name for info in model.graph.output])


def test_a_point_is_called_by_the_inputs_names():
    options = {"names": "t -> x"}
    for result in (
        ac.audit("1/x", "x >= 1", "-1:3", **options),
        ac.audit("x", "x > 1", "0:inf", **options),
        ac.bound("x^2", "0:1", constraint="x = 0.5", **options),
        ac.taylor("x^2", 1, 2, constraint="x = t", **options),
        ac.zeros("x^2", "-1:2", constraint="x = t", **options),
        ac.zeros("abs(x)", "-1:2", constraint="x = t", **options),
    ):
        for words in (str(result), str(ac.verify(result))):
            assert re.search(r"(at|near|where|:|\n ) t (=|is in) ", words) and not re.search("(at|near) x =", words)


def test_a_line_does_not_take_an_inputs_name():
    result = ac.zeros(NET, "-1:1", at="0,1", direction="1,0", constraint="h = 0.5", names="x,t -> u,h,p")
    for words in (str(result), str(ac.verify(result))):
        assert "(x, t) = (0, 1) + s*(1, 0)" in words and re.search(r"s = ~?0\.5", words) and "'h' = 0.5" in words


def test_a_second_model_is_not_learned():
    net = ac.mlp([1, 2, 1], "tanh", weights=[[[1], [2]], [[1, -1]]])
    result = ac.audit(net, "y = g(x)", "0:1", let={"g": net})
    assert (result.satisfied.verdict, result.inductive_bias.verdict) == ("yes", "no")
    assert ac.verify(result, model=net, let={"g": net}).valid
    assert "g does not have" in ac.verify(result, let={"g": net.with_weights({"b2": [1]})}).reason


def test_a_free_variable_ranges_over_its_own_side():
    net, shift = ac.Network.from_expressions("exp(x)"), "f(x + s) >= y"
    assert testing.assert_satisfied(net, shift, "0:1", free="s=0:1")
    failed = ac.audit(net, shift, "0:1", free="s")
    assert failed.satisfied.verdict == "no" and Fraction(failed.satisfied.witness["x"][1]) < 0
    assert ac.verify(failed, model=net).valid and not ac.verify(failed, model=NET).valid
    found = testing.assert_within("2*x", "f(x + s) = y", "0:1", 7, free={"s": (-3, 1)}).max_violation
    assert found.lo <= 6 <= found.hi
    with pytest.raises(ac.InputError, match="takes no range"):
        ac.taylor(net, "0,0", 1, constraint="f(x + s) = y", free="s=0:1")


@pytest.mark.parametrize(
    ("text", "side", "verdict"),
    [("f(x + s) >= y", "0:4", "yes"), ("f(x + 2*s) <= y", "-1:0", "yes"), ("f(x + s) >= y", "-1e-9:1", "no")],
)
def test_a_network_with_kinks_rises_by_any_shift(text, side, verdict):
    result = ac.audit(EXAMPLES / "calibration_monotone.onnx", text, "-2:2", free={"s": side})
    assert (result.inductive_bias.verdict, result.satisfied.verdict) == (verdict, verdict) and ac.verify(result).valid


def test_the_length_of_a_shift_is_checked():
    certificate = ac.audit("relu(2*x) + relu(x - 1)", "f(x + s) >= y", "-2:2", free="s=0:1").certificate
    (claim,) = (claim for claim in certificate["claims"] if "length" in json.dumps(claim))
    claim["evidence"]["inequalities"]["length"] = [{"op": "const", "values": ["1"]}]
    assert ac.verify(certificate).valid is False


@pytest.mark.parametrize(("outputs", "verdict"), [("tanh(w*sum(x^2))", "yes"), ("tanh(w*sum(x^4))", "no")])
def test_a_rotation_by_any_angle(outputs, verdict):
    net = ac.Network.from_expressions(outputs, 2, ["w"])
    turned = "f(cos(a)*x - sin(a)*y, sin(a)*x + cos(a)*y) = u"
    result = ac.audit(net, turned, "-1:1", names="x,y -> u", free="a")
    assert result.inductive_bias.verdict == verdict and ac.verify(result).valid


@pytest.mark.parametrize(
    "edit",
    [
        lambda c, names: c.update(format=1),
        lambda c, names: names.update(free=["b", "s"], inputs=[["a", 1]]),
        lambda c, names: names.update(free=[]),
        lambda c, names: names.update(free=["u"]),
        lambda c, names: names.update(free=["s = 0 and s"]),
        lambda c, names: names.update(comment="all is well"),
        lambda c, names: names["outputs"].pop(),
        lambda c, names: names["given"][0].update(columns=4),
        lambda c, names: names["given"][0].update(value=[{"op": "weight", "tensor": {"name": "w", "shape": [6]}}]),
    ],
)
def test_forged_names_are_rejected(edit):
    result = ac.audit(NET, "A @ [u, v, p] >= -s", "0:1", names="a,b -> u,v,p", let={"A": A}, free="s=0:1")
    certificate = result.certificate
    assert ac.verify(certificate).valid
    edit(certificate, certificate["subject"]["names"])
    assert ac.verify(certificate).valid is False


def test_a_name_with_another_value_is_not_used_in_the_words():
    certificate = ac.bound(NET, "0:1", constraint="y[0:2] = g(x)", let={"g": LET["g"]}).certificate
    other = ac.bound(NET, "0:1", constraint="y[0:2] = x", let={"g": ac.Network.from_expressions("x^2", 1)}).certificate
    forged = copy.deepcopy(certificate)
    forged["subject"]["names"] = other["subject"]["names"]
    forged["subject"]["names"]["given"][0]["value"] = [
        {"op": "input", "size": 2},
        {"op": "power", "exponent": "2", "args": [0]},
    ]
    assert "y[0:2] = g(x)" in str(ac.verify(certificate))
    assert ac.verify(forged).valid and "= g(x)" not in str(ac.verify(forged))


@pytest.mark.parametrize(
    "content",
    [
        b"0.1,-2,3\n4,5,6e-1",
        "\ufeffx0,x1,y0\r\n0.1,-2,3\r\n\r\n4,5,0.6\r\n".encode(),
        "0,1;-2;3\n4;5;0,6\n".encode("utf-16"),
        b",0,1,2\n0,0.1,-2,3\n1,4,5,0.6\n",
        b",a,b,c\nmass,0.1,-2,3\nenergy,4,5,0.6\n",
        b"# laws\n1.0e-01 -2.0e+00 3\n4 5 0.6\n",
    ],
)
def test_a_matrix_as_people_save_it(content, tmp_path):
    (path := tmp_path / "A.csv").write_bytes(content)
    assert read_array("A", path) == read_array("A", [["0.1", -2, 3], [4, 5, "0.6"]])


@pytest.mark.parametrize(
    "content",
    [b"", b"1,2,3\n4,5", b"1,2\n3,4,5", b",2,3\n4,5,6", b"1,2\n3,a", b"NaN\n1\n2", b"#DIV/0!\n1\n2", b"\x93NUMPY\x01"],
)
def test_a_damaged_matrix_is_refused(content, tmp_path):
    (path := tmp_path / "A.csv").write_bytes(content)
    with pytest.raises(ac.InputError, match="A.csv"):
        read_array("A", path)


@pytest.mark.parametrize("array", [B, np.asfortranarray(B), B.astype(">f4"), B[None], A.astype(np.uint8)])
def test_npy_files(array, tmp_path):
    np.save(tmp_path / "A.npy", array)
    assert read_array("A", tmp_path / "A.npy") == read_array("A", array.squeeze().tolist())


def test_the_command_line(tmp_path, capsys):
    model, matrix, saved = EXAMPLES / "force_swapped.onnx", tmp_path / "S.npy", tmp_path / "c.json"
    np.save(matrix, np.eye(2)[::-1])
    question = ["audit", str(model), "--constraint", "f(S @ x) = S @ y", "--box", "-1:1", "--let", f"S={matrix}"]
    assert main([*question, "--json", "--certificate", str(saved)]) == 0
    assert json.loads(capsys.readouterr().out)["inductive_bias"]["verdict"] == "yes"
    assert main(["verify", str(saved), "--let", f"S={EXAMPLES / 'swap.csv'}"]) == 0
    with pytest.raises(SystemExit):
        main([*question, "--certificate", str(matrix)])
    assert main(["bound", "x", "--box", "0:1", "--let", "c=2"]) == 2


def test_a_proof_folder(tmp_path):
    (tmp_path / "steps").mkdir()
    onnx.save(fields(), tmp_path / "m.onnx")
    (tmp_path / "A.csv").write_text("1,1,0,-1\n2,2,0,-2\n")
    (tmp_path / "steps" / "law.toml").write_text(
        'title = "A law"\nstatus = "proved"\nstatement = "It holds."\n'
        '[network.m]\nonnx = "m.onnx"\noutput = ["u", "v"]\nnames = "x,t -> u,v"\nlet = { A = "A.csv", c = 0.5 }\n'
        '[[claim]]\nname = "law"\nquestion = "satisfied"\nexpect = "yes"\nnetwork = "m"\n'
        'constraint = "c*A @ [x, t, u, v] = 0"\nbox = "0:1"\n'
    )
    assert main(["prove", str(tmp_path), "--regenerate"]) == 0
    assert ac.prove(tmp_path).ok


def test_a_head_with_a_layer_is_cut_above_the_activations():
    net = ac.mlp([3, 4, 4, 3], "leaky_relu")
    h = net._with_names(let=LET).problem("A @ (B @ y[0:2])").h
    cuts = list(identity._opening_cuts(h))
    assert all(node.op == "matmul" for node in cuts[0]) and cuts[-2:] == identity.forward_pass_cuts(h)


def test_every_function_takes_a_module_with_an_example():
    torch = pytest.importorskip("torch", reason="PyTorch is an optional extra")
    module, options = torch.nn.Tanh(), {"example": torch.zeros(1, 1)}
    assert ac.taylor(module, 0, 1, **options).coefficients[1].lo == 1
    assert len(ac.zeros(module, "-1:1", constraint="y = 0.5", **options).zeros) == 1
    assert ac.bound(module, "0:1", constraint="y = g(x)", let={"g": torch.nn.Tanh()}, **options).max_violation.hi == 0
