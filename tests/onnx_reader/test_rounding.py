"""Casts, integers and conditions are those of a runtime, or the model is refused."""

import numpy as np
import pytest
from oracle import evaluate

from analytic_check.errors import InputError
from analytic_check.readers.onnx_model import read_model

NUMBERS = {"zero": 0.0, "one": 1.0, "two": 2.0, "n": 41.0, "tenth": 0.1, "ten": 10.0, "big": 2.0**24, "k": [2]}
INDEX = "; i = Cast<to=7>(p); y = Gather<axis=1>(x, i)"
CHOICE = "; m = Neg(x); y = Where(c, x, m)"


@pytest.mark.parametrize(
    "body",
    [
        "q = Div(two, n); p = Mul(q, n)" + INDEX,
        "q = Div(two, n); r = Mul(q, n); p = Floor(r)" + INDEX,
        "s = Add(big, one); p = Sub(s, big)" + INDEX,
        "s = Mul(tenth, ten); c = Equal(s, one)" + CHOICE,
        "s = Mul(tenth, ten); c = Greater(s, one)" + CHOICE,
        "s = Mul(tenth, ten); d = Sub(s, one); c = Cast<to=9>(d)" + CHOICE,
        "s = Mul(tenth, ten); d = Sub(s, one); g = Sign(d); y = Mul(x, g)",
        "q = Div(two, n); r = Mul(q, n); m = Mod<fmod=1>(r, two); y = Mul(x, m)",
        "e = Exp(two); l = Log(e); c = Less(l, two)" + CHOICE,
    ],
)
def test_a_choice_that_rounding_changes_is_refused(workshop, body):
    with pytest.raises(InputError, match="depends on the rounding"):
        workshop.read(body, **NUMBERS)


@pytest.mark.parametrize(
    "body",
    [
        "p = Div(n, ten)" + INDEX,
        "p = Sqrt(ten)" + INDEX,
        "p = Log(n)" + INDEX,
        "r = Sqrt(two); s = Mul(r, r); c = Equal(s, two)" + CHOICE,
        "s = Mul(tenth, n); c = Greater(s, one)" + CHOICE,
        "m = Mod<fmod=1>(n, ten); y = Mul(x, m)",
        "a = Neg(n); m = Mod<fmod=1>(a, ten); y = Mul(x, m)",
        "p = Pow(k, two)" + INDEX,
        "p = Pow(k, tenth)" + INDEX,
        "j = Neg(k); p = Pow(k, j)" + INDEX,
        "c = Greater(x, zero); i = Cast<to=7>(c); f = Cast<to=1>(i); y = Mul(x, f)",
        "c = Greater(x, zero); i = Cast<to=2>(c); f = Cast<to=1>(i); y = Mul(x, f)",
        "c = Less(x, one); i = Cast<to=7>(c); j = Sub(k, i); s = ReduceSum(j); f = Cast<to=1>(s); y = Mul(x, f)",
        "d = Less(x, one); j = Neg(k); i = Where(d, k, j); c = Equal(i, k)" + CHOICE,
    ],
)
def test_it_agrees_with_the_runtime(workshop, body):
    workshop.check(body, **NUMBERS)


@pytest.mark.parametrize("step", ["i = Cast<to=7>(c); j = Div(i, k)", "i = Cast<to=2>(c); j = Neg(i)"])
def test_integer_arithmetic_on_a_mask_is_not_taken_for_real(workshop, step):
    with pytest.raises(InputError, match="cast them to floats"):
        workshop.read(f"c = Greater(x, zero); {step}; y = Cast<to=1>(j)", **NUMBERS)


@pytest.mark.parametrize("pads", [[0, -8, 0, 5], [0, 4, 0, -7], [0, -6, 0, 2]])
def test_a_pad_that_crops_past_the_end(workshop, pads):
    assert evaluate(workshop.read("y = Pad(x, p, v)", p=pads, v=2.0).output, [1] * 6) == [2] * (6 + sum(pads))


def test_a_scatter_that_averages(workshop):
    model = workshop.model('y = ScatterND<reduction="mean">(x, i, u)', "float[6] x", 29, i=[[1], [4], [1]], u=(3,))
    workshop.check_file(workshop.save(model), reference=True)


@pytest.mark.parametrize("join", ["w = Concat<axis=0>(a, b)", "w = Pad(a, p)"])
def test_a_cast_rounds_tensors_that_were_moved(workshop, join):
    body = f"{join}; h = Cast<to=10>(w); v = Cast<to=1>(h); y = MatMul(x, v)"
    row = np.array([[2049, 1]], "f")
    model = workshop.read(body, "float[1,2] x", a=row, b=row, p=[0, 0, 1, 0])
    assert evaluate(model.output, [1, 0]) == [2048, 1]
    assert "a" in model.learned


def test_a_tensor_that_is_used_rounded_and_as_it_is(workshop):
    body = "h = Cast<to=10>(w); v = Cast<to=1>(h); a = MatMul(x, v); b = MatMul(x, w); y = Sub(a, b)"
    model = workshop.read(body, "float[1,1] x", w=np.array([[2049, 1]], "f"))
    assert evaluate(model.output, [1]) == [-1, 0]
    assert model.learned == ["w", "w:cast1"]
    assert read_model(workshop.path, fixed=["w"]).learned == []
