"""Random ONNX networks whose truth is built in."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

import analytic_check as ac


class Graph:
    """Operations are methods: `g.Tanh(a)`. Arrays become literals, and `weight` makes a learned tensor."""

    def __init__(self, seed, inputs=2):
        self.random, self.inputs = np.random.default_rng(seed), inputs
        self.nodes, self.tensors = [], []

    def __getattr__(self, op):
        def add(*args, **attributes):
            names = [arg if isinstance(arg, str) else self.literal(arg) for arg in args]
            self.nodes.append(helper.make_node(op, names, [f"/{op}_{len(self.nodes)}_output_0"], **attributes))
            return self.nodes[-1].output[0]

        return add

    def literal(self, values):
        return self.Constant(value=numpy_helper.from_array(np.asarray(values)))

    def weight(self, *shape, values=None):
        values = self.random.normal(0, 1 / np.sqrt(shape[0]), shape) if shape else values
        self.tensors.append(numpy_helper.from_array(values, f"layer{len(self.tensors)}.weight"))
        return self.tensors[-1].name

    def column(self, value, index):
        return self.Gather(value, np.array([index]), axis=1)

    def mlp(self, sizes, activation="Tanh", bias=True, through=lambda weight: weight):
        """A function that applies the same random layers to any value."""
        pairs = zip(sizes, sizes[1:], strict=False)
        layers = [(through(self.weight(a, b)), bias and self.weight(b)) for a, b in pairs]

        def apply(value):
            for depth, (matrix, shift) in enumerate(layers):
                value = self.MatMul(getattr(self, activation)(value) if depth else value, matrix)
                value = self.Add(value, shift) if shift else value
            return value

        return apply

    def network(self, output, folder):
        x = helper.make_tensor_value_info("x", TensorProto.DOUBLE, ["batch", self.inputs])
        y = helper.make_tensor_value_info(output, TensorProto.DOUBLE, None)
        graph = helper.make_graph(self.nodes, "random", [x], [y], self.tensors)
        onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)]), folder / "random.onnx")
        return ac.load(folder / "random.onnx")


def _with_slope(g, activation, z):
    if activation == "Tanh":
        return (a := g.Tanh(z)), g.Sub(1.0, g.Mul(a, a))
    if activation == "Sigmoid":
        return (a := g.Sigmoid(z)), g.Mul(a, g.Sub(1.0, a))
    if activation == "Swish":
        return (a := g.Mul(z, s := g.Sigmoid(z))), g.Add(a, g.Mul(s, g.Sub(1.0, a)))
    return getattr(g, activation)(z), {"Sin": g.Cos, "Softplus": g.Sigmoid}[activation](z)


def stream_function(g, widths, activation="Tanh", error=0.0):
    """The rotated gradient of a scalar network, by a pass back that shares its tensors. `error` scales the slopes."""
    value, passed = "x", []
    for a, b in zip([2, *widths], widths, strict=False):
        matrix = g.weight(a, b)
        value, slope = _with_slope(g, activation, g.Add(g.MatMul(value, matrix), g.weight(b)))
        passed.append((matrix, g.Mul(slope, 1 + error * np.eye(1, b)) if error else slope))
    gradient = g.weight(widths[-1])
    for matrix, slope in reversed(passed):
        gradient = g.MatMul(g.Mul(gradient, slope), g.Transpose(matrix))
    return g.Concat(g.column(gradient, 1), g.Neg(g.column(gradient, 0)), axis=1)


def forward_stream_function(g, widths, activation="Tanh"):
    """The same field, by carrying both derivatives forwards."""
    value, tangents = "x", list(np.eye(2)[:, None])
    for a, b in zip([2, *widths], widths, strict=False):
        matrix = g.weight(a, b)
        value, slope = _with_slope(g, activation, g.Add(g.MatMul(value, matrix), g.weight(b)))
        tangents = [g.Mul(g.MatMul(tangent, matrix), slope) for tangent in tangents]
    last = g.weight(widths[-1], 1)
    return g.Concat(g.MatMul(tangents[1], last), g.Neg(g.MatMul(tangents[0], last)), axis=1)


def orthogonal_neurons(g, width, activation, error=0.0):
    """A plain network, in which each neuron's output vector is at a right angle to its input vector."""
    incoming = g.random.integers(1, 200, (2, width)) * g.random.choice([-1, 1], (2, width)) / 128
    outgoing = np.stack([incoming[1], -incoming[0]], axis=1) * g.random.integers(1, 64, (width, 1)) / 64
    outgoing[g.random.integers(width), 0] += error
    hidden = getattr(g, activation)(g.Add(g.MatMul("x", g.weight(values=incoming)), g.weight(width)))
    return g.Add(g.MatMul(hidden, g.weight(values=outgoing)), g.weight(2))


def verdicts(net, constraint, box="-1:1", arithmetic="auto"):
    """Those on inductive_bias and satisfied, once their certificate has replayed."""
    result = ac.audit(net, constraint, box=box, timeout=120)
    replay = ac.verify(result.certificate, arithmetic=arithmetic)
    assert replay.valid, replay.reason
    return result.inductive_bias.verdict, result.satisfied.verdict
