"""Lemmas in one variable, by kind. Hypotheses follow `|`, with `;` between them."""

import json

from analytic_check.backends.choice import Arithmetic
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.lemma import entailed
from analytic_check.kernel import Field
from analytic_check.network.problem import Problem
from analytic_check.readers.logic import read_lemma
from analytic_check.theories.lemma import atoms_of, sequent

TRUE = {
    "activations": """
        gelu(t) >= -0.17
        mish(t) >= -0.31
        swish(t) >= -0.2785
        diff(gelu(t), t) <= 1.13
        abs(diff(swish(t), t)) <= 1.1
        abs(diff(mish(t), t)) <= 1.089
        abs(diff(gelu_tanh(t), t)) <= 1.13
        abs(gelu(t) - gelu_tanh(t)) <= 0.0005
        abs(gelu(t) - t*sigmoid(1.702*t)) <= 0.021
        gelu(t) <= relu(t)
        swish(t) <= mish(t) | t >= 0
        0 < softplus(t) - relu(t) <= log(2)
        abs(tanh(t)) <= min(abs(t), 1)
        abs(2*tanh(t - 1) - 3*tanh(t/2 + 1) + sigmoid(3*t)) < 4
        relu(t + 1) - 2*relu(t) + relu(t - 1) <= 1
        abs(erf(t) - tanh(2*t/sqrt(pi))) <= 0.036
        abs(diff(tanh(t), t, 3)) <= 2
        abs(diff(tanh(t), t, 4)) <= 4.09
    """,
    "tails": """
        1 - tanh(3*t) <= 2*exp(-6*t)
        abs(diff(tanh(t), t, 3)) <= 16*exp(-2*abs(t))
        erfc(t) <= exp(-t^2) | t >= 0
        erfc(t) < exp(-t^2)/(t*sqrt(pi)) | t > 0
        erfc(t) > 2*exp(-t^2)/(sqrt(pi)*(t + sqrt(t^2 + 2))) | t >= 0
        t^3*exp(-t/1000) <= 1.35e9 | t >= 0
        log(t) < sqrt(t) | t > 0
        pi/2 - atan(t) < 1/t | t > 0
        softplus(t) < exp(t)
        (1 + 1/t)^t < e | t > 0
        (1 + 1/t)^(t + 1) > e | t > 0
        sigmoid(t) >= 1 - 1e-300 | t >= 700
        cosh(t) <= exp(t^2/2)
        sigmoid(exp(t)) > 1/2
        exp(1/t^3) >= 1 | t > 1e400
        log(log(t)) < log(t)/2 | t > 1
        sigmoid(t)/(1 + t) < 1/(1 + t) | t > 0
    """,
    "sharp": """
        exp(t) >= 1 + t
        tanh(t) >= t - t^3/3 | t >= 0
        tanh(t) <= t - t^3/3 + 2*t^5/15 | t >= 0
        abs(tanh(t) - t) <= abs(t)^3/3
        abs(diff(tanh(t), t, 2)) <= 4/(3*sqrt(3))
        abs(diff(sigmoid(t), t, 2)) <= 1/(6*sqrt(3))
        diff(sigmoid(t), t) <= 1/4
        log(1 + t) >= 2*t/(2 + t) | t >= 0
        log(1 + t) <= t/sqrt(1 + t) | t >= 0
        1 - 1/t <= log(t) <= t - 1 | t > 0
        t*log(t) >= -1/e | t > 0
        log(t) <= t/e | t > 0
        t*exp(-t^2) <= 1/sqrt(2*e)
        softplus(t) <= log(2) + t/2 + t^2/8
        diff(gelu(t), t) <= (1 + erf(1))/2 + exp(-1)/sqrt(pi)
        cos(t) >= 1 - t^2/2
        cos(t) <= 1 - t^2/2 + t^4/24
        abs(sin(t)) <= abs(t)
        sin(t) + cos(t) <= sqrt(2)
        t*log(t) + (1 - t)*log(1 - t) + log(2) >= 2*(t - 1/2)^2 | 0 < t < 1
        (t^5 - t - 1)^2 >= 0
        t^6 - 2*t^4 - 2*t^3 + t^2 + 2*t + 1 >= 0
        (1 + t)^2.5 >= 1 + 2.5*t | t >= -1
        t^t >= exp(-1/e) | t > 0
    """,
    "strict": """
        diff(tanh(t), t) > 0
        0 < sigmoid(t) < 1
        tanh(t) < t | t > 0
        cosh(t) > 1 | t != 0
        sin(t) < t | t > 0
        atan(t) > 3*t/(1 + 2*sqrt(1 + t^2)) | t > 0
        exp(t) != t
        t^2 - 2 != 0 | t != sqrt(2); t > 0
        2 + sin(t) > 0
        exp(-1/t) < t | t > 0
    """,
    "removable": """
        sin(t)/t < 1 | t != 0
        tanh(t)/t <= 1 | t != 0
        (exp(t) - 1)/t > 0 | t != 0
        (1 - cos(t))/t^2 <= 1/2 | t != 0
        (t - 1)/log(t) < (t + 1)/2 | t > 0; t != 1
        abs((tanh(t) - t)/t^3) <= 1/3 | t != 0
        t/t = 1 | t != 0
    """,
    "exact ends": """
        sin(t) >= 0 | 0 <= t <= pi
        sin(t) >= 2*t/pi | 0 <= t <= pi/2
        2*sin(t) + tan(t) > 3*t | 0 < t < pi/2
        (sin(t)/t)^2 + tan(t)/t > 2 | 0 < t < pi/2
        sin(t)/t < (2 + cos(t))/3 | 0 < t < pi/2
        (sin(t)/t)^3 > cos(t) | 0 < t < pi/2
        tan(t)/t < pi^2/(pi^2 - 4*t^2) | 0 < t < pi/2
        sin(t)/t >= (pi^2 - t^2)/(pi^2 + t^2) | t != 0
        exp(t) <= 3 | t <= log(3)
        sqrt(1 - t^2) <= 1 - t^2/2 | t^2 <= 1
        t < 0.74 | cos(t) >= t
        t > 1 | log(t) > 0
        t > 0 | exp(t/3) > 1
        t <= 1e6 | sqrt(t) <= 1000
    """,
    "identities": """
        (t^6)^0.5 = abs(t)^3
        asin(t) = atan(t/sqrt(1 - t^2)) | -1 < t < 1
        atan(t) + atan(1/t) = pi/2 | t > 0
        softplus(t) - softplus(-t) = t
        tanh(atanh(t)) = t | abs(t) < 1
        asinh(sinh(t)) = t
        sqrt(t^2 - 2*t + 1) = abs(t - 1)
        sqrt(1 - cos(t)^2) = sin(t) | 0 <= t <= pi
        atan(tan(t)) = t | -pi/2 < t < pi/2
        gelu(t) - gelu(-t) = t
        log(t^2) = 2*log(abs(t)) | t != 0
        sqrt(t + 2*sqrt(t - 1)) = 1 + sqrt(t - 1) | t >= 1
        sqrt(1 - cos(t)^2) = abs(sin(t))
    """,
}

FALSE = """
    gelu(t) >= -0.169
    t^3*exp(-t/1000) <= 1e9 | t >= 0
    sigmoid(t) <= 1 - 1e-300
    diff(tanh(t), t, 2) <= 0.7698
    cosh(t) > 1
    sin(t) >= 0 | 0 <= t <= 3.1416
    sin(t) > 0 | 0 < t <= pi
    sqrt(t) >= 0
    t/t = 1
    (t^2 - 2)^2 > 0
    1/(t^2 - 3) != 0
    tanh(t) >= t - 0.3333*t^3 | t >= 0
    log(t) <= t^0.01 | t > 1e10
    1/t >= 1e-200 | t > 0
    sqrt(t^2) = t
    atan(t) + atan(1/t) = pi/2 | t != 0
    exp(t) >= 1 + t + 1e-40
    sin(t) + cos(t) <= 1.41421
    erfc(t) > exp(-t^2)/(t*sqrt(pi)) | t > 100
    t*log(t) >= -0.367879 | t > 0
"""


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


def goals(line):
    statement, _, hypotheses = line.partition("|")
    names, lemma, assumed = read_lemma(statement, [text for text in hypotheses.split(";") if text])
    goal = sequent(Problem.of_variables(len(names)), lemma, assumed)
    return [goal.showing(atom) for atom in atoms_of(goal.conclusion)]


def replayed(goal, proof, arithmetic="auto"):
    evidence = Field(json.loads(json.dumps(proof)), "evidence")
    fact = entailed(goal, evidence, Context(Arithmetic(arithmetic)))
    evidence.require_all_read()
    return fact.conclusion == goal and not fact.premises
