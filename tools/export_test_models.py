"""Write the small real exports in tests/data/exports.

    python tools/export_test_models.py torch|sklearn|keras [FOLDER]

It needs onnx and, by its first argument: torch and onnxscript; skl2onnx; or keras, tensorflow and tf2onnx.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx


def save(model, path):
    """Without the stack traces and machine paths that exporters leave in a file."""

    def strip(message):
        for field, value in message.ListFields():
            if field.name in ("doc_string", "metadata_props", "value_info"):
                message.ClearField(field.name)
            elif field.message_type:
                for part in [value] if hasattr(value, "ListFields") else value:
                    strip(part)

    strip(model)
    onnx.save(model, path)


def torch_networks():
    import torch
    from torch import nn
    from torch.nn import functional

    class Head(nn.Module):
        def __init__(self, function, **buffers):
            super().__init__()
            self.body, self.function = nn.Sequential(nn.Linear(3, 5), nn.Tanh(), nn.Linear(5, 4)), function
            for name, value in buffers.items():
                self.register_buffer(name, value)

        def forward(self, x):
            return self.function(self, x, self.body(x))

    class LearnedSwish(nn.Module):
        def __init__(self):
            super().__init__()
            self.a = nn.Parameter(torch.tensor(1.3))

        def forward(self, t):
            return t * torch.sigmoid(self.a * t)

    class Stream(nn.Module):
        """The curl of a scalar network, with its derivative written out."""

        def __init__(self):
            super().__init__()
            self.hidden, self.last = nn.Linear(3, 5), nn.Linear(5, 1, bias=False)

        def forward(self, x):
            gradient = ((1 - torch.tanh(self.hidden(x)) ** 2) * self.last.weight) @ self.hidden.weight
            return torch.stack([gradient[:, 1], -gradient[:, 0]], dim=-1)

    def completed(_, x, z):
        y = z.clone()
        y[:, -1] = x.sum(-1) - z[:, :-1].sum(-1)
        return y

    def shuffled(_, x, z):
        a, b = z.chunk(2, dim=-1)
        outer = torch.einsum("bi,bj->bij", a, b)
        parts = [outer.flatten(1).cumsum(1), torch.stack(x.unbind(1)[::-1], 1), functional.pad(a, (1, 0), value=0.5)]
        return torch.cat([*parts, z.view(z.size(0), 2, -1).transpose(1, 2).reshape(z.shape[0], -1).roll(1, 1)], 1)

    def side_by_side(*functions):
        return Head(lambda _, x, z: torch.cat([function(4 * z) for function in functions], dim=-1))

    norms = [nn.BatchNorm1d(4), nn.LayerNorm(4), nn.GroupNorm(2, 4), nn.PReLU(4), LearnedSwish()]
    normalised = nn.Sequential(nn.Linear(3, 4), nn.Tanh(), *norms, nn.Dropout(), nn.Linear(4, 2))
    normalised(torch.randn(16, 3))  # moves the running statistics
    for parameter in normalised.parameters():
        parameter.data += torch.randn_like(parameter) / 8
    return {
        "smooth": side_by_side(nn.GELU(), nn.GELU("tanh"), nn.SiLU(), nn.Mish(), nn.Softplus(2), nn.Tanhshrink()),
        "kinked": side_by_side(
            *(nn.ELU(0.7), nn.SELU(), nn.CELU(1.5), nn.LeakyReLU(0.1), nn.ReLU6(), nn.Hardtanh(), nn.Hardswish()),
            *(nn.Hardsigmoid(), nn.Softsign(), nn.Softshrink(), lambda t: torch.where(t > 0, t, torch.exp(t) - 1)),
        ),
        "normalised": normalised,
        "softmax_by_hand": Head(lambda _, x, z: (e := (z - z.amax(-1, keepdim=True)).exp()) / e.sum(-1, keepdim=True)),
        "rsqrt": Head(lambda _, x, z: z * torch.rsqrt(z.square().mean(-1, keepdim=True) + 1e-6)),
        "projection": Head(lambda net, x, z: z - (z @ net.a.T - 1) @ net.a / 4, a=torch.tensor([[1.0, -1, 1, 1]])),
        "completed": Head(completed),
        "shuffled": Head(shuffled),
        "stream": Stream(),
    }


def export_torch(folder):
    import torch

    torch.manual_seed(0)
    for number, (name, network) in enumerate(torch_networks().items()):
        for dynamo in (False, True):
            options = {"input_names": ["x"], "output_names": ["y"], "dynamo": dynamo}
            # Each network gets a fixed batch from one exporter, and a dynamic one from the other.
            if (number + dynamo) % 2:
                options |= {"dynamic_shapes": [{0: "batch"}]} if dynamo else {"dynamic_axes": {"x": {0: "batch"}}}
            with tempfile.TemporaryDirectory() as scratch:
                torch.onnx.export(network.eval(), (torch.randn(3, 3),), f"{scratch}/model.onnx", **options)
                exporter = "dynamo" if dynamo else "script"
                save(onnx.load(f"{scratch}/model.onnx"), folder / f"{exporter}_{name}.onnx")


def export_sklearn(folder):
    from skl2onnx import to_onnx
    from sklearn import impute, preprocessing
    from sklearn.neural_network import MLPClassifier, MLPRegressor
    from sklearn.pipeline import make_pipeline

    x = np.random.default_rng(0).normal(size=(40, 3))
    small = {"hidden_layer_sizes": [4], "max_iter": 20, "random_state": 0}
    binary = make_pipeline(impute.SimpleImputer(), preprocessing.MinMaxScaler(), MLPClassifier(**small))
    double = make_pipeline(preprocessing.StandardScaler(), MLPRegressor(activation="tanh", **small))
    unit = make_pipeline(preprocessing.RobustScaler(), preprocessing.Normalizer(), MLPRegressor(**small))
    single = x[:1].astype(np.float32)
    save(to_onnx(binary.fit(x, np.where(x[:, 0] > 0, "yes", "no")), single), folder / "sklearn_binary.onnx")
    save(to_onnx(double.fit(x, x[:, :2]), x[:1]), folder / "sklearn_double.onnx")
    save(to_onnx(unit.fit(x, x[:, 0]), single), folder / "sklearn_unit.onnx")


def export_keras(folder):
    import keras
    from keras import layers

    keras.utils.set_random_seed(0)
    x = keras.Input([3], name="x")
    z = layers.Dense(4)(x)
    names = ["elu", "selu", "leaky_relu", "relu6", "softsign", "hard_sigmoid", "hard_silu", "hard_tanh"]
    kinked = [*map(layers.Activation, names), layers.ELU(0.5), layers.PReLU(), layers.ReLU(2.0, 0.1)]
    normalised = z
    for layer in (layers.Activation("tanh"), layers.BatchNormalization(), layers.LayerNormalization()):
        normalised = layer(normalised)
    outputs = {
        "kinked": layers.Concatenate()([layer(z) for layer in kinked]),
        "normalised": layers.Dense(1)(layers.Add()([z, layers.RMSNormalization()(normalised)])),
    }
    random = np.random.default_rng(0)
    for name, y in outputs.items():
        model = keras.Model(x, y)
        model.set_weights([weights + random.uniform(0, 0.5, weights.shape) for weights in model.get_weights()])
        model(np.zeros((1, 3)))
        with tempfile.TemporaryDirectory() as scratch:
            model.export(f"{scratch}/model.onnx", format="onnx")
            save(onnx.load(f"{scratch}/model.onnx"), folder / f"keras_{name}.onnx")


if __name__ == "__main__":
    destination = Path(sys.argv[2]) if sys.argv[2:] else Path(__file__).parents[1] / "tests/data/exports"
    {"torch": export_torch, "sklearn": export_sklearn, "keras": export_keras}[sys.argv[1]](destination)
