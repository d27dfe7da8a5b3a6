"""PyTorch's layers, as live modules and from both exporters, against PyTorch's own values."""

import math

import numpy as np
import pytest

import analytic_check as ac
from analytic_check.search.plain import sample

torch = pytest.importorskip("torch", reason="PyTorch is an optional extra")
nn, functional = torch.nn, torch.nn.functional
pytestmark = pytest.mark.filterwarnings("ignore")
WAYS = ["live", "dynamo", "torchscript"]


class Branches(nn.Module):
    """Several layers side by side on views of one input, since each export takes seconds."""

    def __init__(self, *branches):
        super().__init__()
        self.shapes, self.layers = [branch[0] for branch in branches], nn.ModuleList(branch[1] for branch in branches)
        self.calls = [branch[2] if len(branch) > 2 else nn.Module.__call__ for branch in branches]

    def forward(self, x):
        views = (x[:, : math.prod(shape)].reshape(-1, *shape) for shape in self.shapes)
        parts = zip(self.calls, self.layers, views, strict=True)
        return torch.cat([call(layer, view).flatten(1) for call, layer, view in parts], 1)


def convolutions():
    return Branches(
        ((4, 9), nn.Conv1d(4, 6, 3, stride=2, padding=2, dilation=2, groups=2)),
        ((2, 7), nn.Conv1d(2, 2, 4, padding="same", groups=2)),
        ((2, 7), nn.Conv1d(2, 1, 3, padding=1, padding_mode="circular")),
        ((2, 5, 4), nn.Sequential(nn.Conv2d(2, 3, (3, 2), (2, 1), (1, 0), bias=False), nn.BatchNorm2d(3))),
        ((1, 4, 4), nn.Conv2d(1, 2, 3, padding=1, padding_mode="reflect")),
        ((2, 3, 4, 3), nn.Conv3d(2, 2, (2, 3, 1), padding=(0, 1, 1))),
        ((4, 3), nn.ConvTranspose1d(4, 2, 3, stride=3, padding=1, output_padding=2, groups=2, dilation=2)),
        ((2, 2, 3), nn.Sequential(nn.ConvTranspose2d(2, 3, (2, 3), 2, (0, 1)), nn.BatchNorm2d(3))),
    )


def pooling():
    return Branches(
        ((2, 8), nn.MaxPool1d(3, 2, 1, ceil_mode=True)),
        ((2, 6, 5), nn.Sequential(nn.ReLU(), nn.MaxPool2d(2, (2, 1), dilation=(1, 2)))),
        ((1, 4, 4, 4), nn.MaxPool3d(2)),
        ((2, 6, 5), nn.AvgPool2d(3, 2, 1, ceil_mode=True, count_include_pad=False)),
        ((2, 6, 5), nn.AvgPool2d(3, 2, 1)),
        ((2, 6, 4), nn.AdaptiveAvgPool2d((3, 2))),
        ((2, 6, 4), nn.AdaptiveAvgPool2d(1)),
        ((2, 6), nn.AdaptiveMaxPool1d(1)),
        ((2, 6, 4), nn.AdaptiveMaxPool2d(2)),
    )


def recurrence():
    def whole(layer, x):
        return layer(x)[0]

    return Branches(
        ((2, 2), nn.RNN(2, 2, nonlinearity="relu", batch_first=True), whole),
        ((2, 2), nn.GRU(2, 3, batch_first=True, bidirectional=True), whole),
        ((2, 3), nn.LSTM(3, 2, 2), lambda layer, x: layer(x.transpose(0, 1))[1][1].transpose(0, 1)),
    )


def attention():
    mask, later = nn.Transformer.generate_square_subsequent_mask(3), torch.ones(3, 3, dtype=bool).triu(1)
    return Branches(
        ((3, 4), nn.MultiheadAttention(4, 2, batch_first=True), lambda layer, x: layer(x, x, x, attn_mask=later)[0]),
        ((3, 4), nn.TransformerEncoderLayer(4, 2, 4, batch_first=True), lambda layer, x: layer(x, mask, None, True)),
    )


def read(module, example, way, folder, **options):
    if way == "live":
        return ac.load(module, example=example)
    options = {"verbose": False, **options} if way == "dynamo" else {"dynamo": False}
    torch.onnx.export(module.eval(), (example,), folder / "model.onnx", **options)
    return ac.load(folder / "model.onnx")


def trained(layers):
    torch.manual_seed(0)
    module = layers().eval()
    for name, tensor in module.state_dict().items():
        if tensor.is_floating_point():
            tensor.uniform_(0.5 if "running_var" in name else -1, 1)
    return module


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("layers", [convolutions, pooling, recurrence, attention])
def test_layers_have_the_values_that_pytorch_gives(layers, way, tmp_path):
    module, x = trained(layers), torch.randn(3, 72)
    # Before opset 23 the dynamo exporter writes a causal mask with finite numbers.
    network = read(module, x[:1], way, tmp_path, opset_version=23 if layers is attention else None)
    np.testing.assert_allclose(sample(network.model.output, x.double().numpy()), module(x).detach(), 1e-4, 1e-5)
    if way == "live":
        assert sorted(network.model.learned) == sorted(dict(module.named_parameters()))


def test_a_causal_mask_hides_later_inputs():
    layer = nn.MultiheadAttention(2, 1, batch_first=True)
    later = torch.ones(2, 2, dtype=bool).triu(1)
    module = Branches(((2, 2), layer, lambda layer, x: layer(x, x, x, attn_mask=later)[0]))
    network = ac.load(trained(lambda: module), example=torch.zeros(1, 4))
    answers = [ac.audit(network, f"diff(y[{i}], x[{j}]) = 0", (0, 1)) for i, j in [(0, 2), (2, 0)]]
    assert [answer.inductive_bias.verdict for answer in answers] == ["yes", "no"]


@pytest.mark.parametrize("way", WAYS)
def test_atan2(way, tmp_path):
    module = Branches(((2,), nn.Identity(), lambda _, x: torch.atan2(x[:, :1], x[:, 1:])))
    points = [[1, 2], [1, -2], [-1, -2], [-1, 2], [0, 1], [1, 0], [-1, 0], [0, 0], [0, -1]]
    x = torch.tensor(points[: {"live": 9, "dynamo": 8, "torchscript": 5}[way]]).float()
    network = read(module, x[:1], way, tmp_path)
    np.testing.assert_allclose(sample(network.model.output, x.double().numpy()), module(x), 1e-6)


@pytest.mark.parametrize("way", WAYS)
def test_a_point_net_is_invariant_and_its_batch_normalisation_stays_shared(way, tmp_path):
    def points():
        body = nn.Sequential(nn.Conv1d(2, 4, 1), nn.BatchNorm1d(4), nn.ReLU(), nn.Conv1d(4, 5, 1))
        parts = nn.ModuleList([body, nn.Linear(5, 2)])
        return Branches(((7, 2), parts, pooled))

    def pooled(net, x):
        x = x.transpose(1, 2)
        return net[1]((net[0](x) + net[0](-x)).max(2)[0]).softmax(1)

    network = read(trained(points), torch.zeros(1, 14), way, tmp_path)
    constraints = ["f(x[2:14], x[0:2]) = y; f(-x) = y", "f(x[1:14], x[0]) = y"]
    assert [ac.audit(network, text, (-1, 1)).inductive_bias.verdict for text in constraints] == ["yes", "no"]
