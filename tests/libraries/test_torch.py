"""Live PyTorch modules."""

import copy
import math

import numpy as np
import pytest

import analytic_check as ac
from analytic_check.search.plain import sample
from analytic_check.testing import assert_enforced, assert_within

torch = pytest.importorskip("torch", reason="PyTorch is an optional extra")
nn = torch.nn
SUM = "sum(y) = 1"


class Wrapped(nn.Module):
    """`function(self, x)` as forward, with these layers, parameters and buffers."""

    def __init__(self, function, **parts):
        super().__init__()
        self.function = function
        for name, part in parts.items():
            is_buffer = type(part) is torch.Tensor
            self.register_buffer(name, part) if is_buffer else setattr(self, name, part)

    def forward(self, *inputs):
        return self.function(self, *inputs)


def dense(inputs=2, outputs=3, *head):
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(inputs, 4), nn.Tanh(), nn.Linear(4, outputs), *head)


def loaded(module, shape=None):
    """The network, after checking its tensors and its values against the module's."""
    network = ac.load(module, example=None if shape is None else torch.zeros(1, *shape))
    assert sorted(network.model.learned) == sorted(name for name, p in module.named_parameters() if p.requires_grad)
    x = torch.rand(3, *(shape or [network.model.inputs]))
    expected = module.eval()(x.clone()).detach().flatten(1).numpy()
    assert np.allclose(sample(network.model.output, x.flatten(1).double().numpy()), expected, atol=1e-5)
    return network


def test_the_module_is_left_as_it_was():
    module = dense(2, 3, nn.BatchNorm1d(3), nn.Dropout(), nn.Softmax(1))
    before, state = copy.deepcopy(module.state_dict()), torch.get_rng_state()
    with torch.no_grad():
        result = assert_enforced(module, SUM, (-1, 1))
    assert module.training and torch.equal(state, torch.get_rng_state())
    assert all(torch.equal(value, before[name]) for name, value in module.state_dict().items())
    assert result.inductive_bias.learned == ["0.bias", "0.weight", "2.bias", "2.weight", "3.bias", "3.weight"]
    assert ac.verify(result, model=module).valid


def test_untrained_parameters_are_not_folded_away():
    parts = {"gain": nn.Parameter(torch.ones(1)), "shift": nn.Parameter(torch.zeros(3)), "net": dense()}
    network = loaded(Wrapped(lambda self, x: self.net(x).softmax(1) * self.gain + self.shift, **parts))
    result = ac.audit(network, SUM, (-1, 1))
    assert (result.inductive_bias.verdict, result.satisfied.verdict) == ("no", "yes")


def test_shared_layers_are_tied_and_clones_are_not():
    net = dense()
    shared = loaded(Wrapped(lambda self, x: self.a(x) - self.b(-x), a=net, b=net))
    cloned = loaded(Wrapped(lambda self, x: self.a(x) - self.b(-x), a=net, b=copy.deepcopy(net)))
    assert [ac.audit(n, "f(-x) = -y", (-1, 1)).inductive_bias.verdict for n in (shared, cloned)] == ["yes", "no"]


def test_a_parameter_behind_a_closure_or_a_list_is_learned():
    module = Wrapped(None, net=dense(), gain=nn.Parameter(torch.ones(1)))
    module.gains = [module.gain]
    module.function = lambda self, x: module.net(x).softmax(1) * self.gains[0]
    assert ac.audit(loaded(module), SUM, (-1, 1)).inductive_bias.verdict == "no"


def test_buffers_and_frozen_parameters_are_fixed():
    a = torch.tensor([[1.0, 2.0, 3.0]])
    parts = {"net": dense(), "weight": a, "inverse": nn.Parameter(torch.linalg.pinv(a), requires_grad=False)}
    module = Wrapped(lambda self, x: (z := self.net(x)) - z @ self.weight.T @ self.inverse.T, **parts)
    result = assert_enforced(loaded(module), "y[0] + 2*y[1] + 3*y[2] = 0", (-1, 1), up_to_rounding=True)
    assert result.up_to_rounding.moved == ["inverse"]


def test_a_network_that_calls_autograd():
    def field(self, x):
        x = x.requires_grad_(True)
        (slope,) = torch.autograd.grad(self.energy(x).sum(), x, create_graph=True)
        return torch.stack([slope[:, 1], -slope[:, 0]], 1)

    module = Wrapped(field, energy=dense(2, 1))
    result = assert_enforced(module, "div(y) = 0", (-1, 1))
    assert result.inductive_bias.learned == ["energy.0.bias", "energy.0.weight", "energy.2.weight"]


def test_autograd_keeps_the_derivative_of_each_activation_exact():
    def fields(self, x):
        x = x.requires_grad_(True)
        (slope,) = torch.autograd.grad(sum(net(x).sum() for net in self.nets), x, create_graph=True)
        return (slope + torch.func.vmap(torch.func.jacrev(self.last))(x)[:, 0]).flip(1) * torch.tensor([1, -1])

    activations = nn.GELU(), nn.GELU("tanh"), nn.SiLU(), nn.LogSigmoid(), nn.Softplus()
    nets = nn.ModuleList(nn.Sequential(nn.Linear(2, 2), f, nn.Linear(2, 1, bias=False)) for f in activations)
    module = Wrapped(fields, nets=nets, last=nn.Linear(2, 1, bias=False))
    assert_enforced(loaded(module), "div(y) = 0", (-1, 1))


def test_a_module_in_float64_keeps_its_python_numbers():
    def parts(self, x):
        plain = x * 0.1 - self.tenth * x, 1.1 - x, x.abs() ** 0.3, x.clamp(0.1, 0.7), torch.add(x, x, alpha=0.1)
        return torch.cat([*plain, torch.where(x > 0.1, x, 0.3), self.layers(x), torch.atan2(x, -x.flip(1))], 1)

    layers = nn.Sequential(nn.LeakyReLU(0.1), nn.BatchNorm1d(2), nn.SELU(), nn.Softplus(0.3), nn.LayerNorm(2, 0.1))
    module = Wrapped(parts, tenth=torch.tensor(0.1, dtype=torch.float64), layers=layers).double().eval()
    network, x = ac.load(module), torch.tensor([[0.3, -0.9], [-2, 0.05]], dtype=torch.float64)
    np.testing.assert_allclose(sample(network.model.output, x.numpy()), module(x).detach(), 0, 1e-14)
    assert_enforced(network, "y[0] = 0", (-1, 1))


def test_operations_that_the_exporter_lacks():
    def parts(self, x):
        image, pair = x.view(-1, 1, 2, 3), x[:, :2]
        resized = nn.functional.interpolate(image, (3, 4), mode="bilinear", align_corners=True)
        values = [resized, nn.functional.adaptive_avg_pool2d(image, 2), self.encoder(x.view(-1, 3, 2), self.mask)]
        values += [torch.cdist(pair, self.centres), self.bilinear(pair, pair), torch.hypot(x, x + 1)]
        return torch.cat([x.logsumexp(1, True), torch.logaddexp(x, -x), *(value.flatten(1) for value in values)], 1)

    encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(2, 2, 2, batch_first=True), 1)
    tensors = {"mask": nn.Transformer.generate_square_subsequent_mask(3), "centres": nn.Parameter(torch.rand(3, 2))}
    loaded(Wrapped(parts, encoder=encoder, bilinear=nn.Bilinear(2, 2, 2), **tensors), (6,))


def test_softplus_is_positive_on_both_sides_of_its_threshold():
    result = assert_enforced(nn.DataParallel(dense(2, 2, nn.Softplus())), "y > 0", (-1, 1))
    assert "0.weight" in result.inductive_bias.learned


def test_several_inputs_and_outputs():
    def fields(self, x, t):
        return {"u": t * self.net(torch.cat([x, t], 1)) - torch.sin(math.pi * x), "t": t}

    module, example = Wrapped(fields, net=dense(2, 1)), (torch.zeros(50, 1), torch.zeros(50, 1))
    assert_enforced(module, "y[0] = -sin(pi*x[0]); y[1] = 0", "-1:1,0:0", example=example, up_to_rounding=True)


def test_a_width_is_found_behind_fixed_features():
    features = Wrapped(lambda self, x: self.net(torch.cat([x.sin(), x.cos()], 1)), net=dense(4, 1, nn.Sigmoid()))
    assert assert_within(features, "y = 0.5", (-1, 1), tol=0.5).decided


def test_reparametrised_weights_keep_their_parts():
    with pytest.warns(FutureWarning):
        loaded(nn.Sequential(nn.utils.weight_norm(nn.Linear(2, 3)), nn.LayerNorm(3), nn.GELU(), nn.Linear(3, 1)))


@pytest.mark.parametrize(
    "module, options, words",
    [
        (nn.Conv1d(1, 1, 2), {}, "example="),
        (
            Wrapped(lambda self, x: self.net(x) * self.loose[0], net=dense(), loose=[torch.ones(1).requires_grad_()]),
            {},
            "register",
        ),
        (dense(), {"example": torch.zeros(1, 5)}, "fails on the example"),
        (nn.AvgPool2d(2, divisor_override=3), {"example": torch.zeros(1, 1, 2, 2)}, "differs from the model's own"),
        (Wrapped(lambda self, x: x @ self.a.pinverse(), a=torch.ones(1, 2)), {}, "linalg_pinv is not supported"),
        (dense(), {"example": "wide"}, "example= takes"),
        (Wrapped(lambda self, x: self.net(x) if x.sum() > 0 else -self.net(x), net=dense()), {}, "torch.where"),
        (Wrapped(lambda self, x: self.net(x) / self.net(x).sum(), net=dense()), {}, "mixes"),
        (Wrapped(lambda self, x: self.net(x) + torch.randn(3), net=dense()), {}, "Random"),
    ],
)
def test_what_cannot_be_read_is_refused(module, options, words):
    with pytest.raises(ac.InputError, match=words):
        ac.load(module, **options)
