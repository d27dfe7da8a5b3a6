"""Evidence by a cover, whose codes are compressed by zlib, and evidence for `Defined` and `Analytic`."""

import zlib

import numpy as np

from analytic_check import limits
from analytic_check.backends.choice import Arithmetic
from analytic_check.elaborate.evidence import Context, elaborator
from analytic_check.errors import NotProved, require
from analytic_check.kernel import Analytic, Defined, Fact, Field, Json, Pointwise, binary_json, evaluation
from analytic_check.numbers import Box, brief
from analytic_check.theories.covers import rules
from analytic_check.theories.covers.cells import PRECISIONS
from analytic_check.theories.covers.rules import CellTest, OnCells

_RETRIES = 3  # how often a cell may be halved because another arithmetic's rounding fails it
_CODES_PER_BYTE = 64  # so that a small certificate cannot demand much work


@elaborator
def regular(goal: Defined | Analytic, evidence: Field, context: Context) -> Fact:
    return covered(goal, evidence["cover"], context) if "cover" in evidence else evaluation.by_signs(goal)


@elaborator
def covered(goal: CellTest | Pointwise, evidence: Field, context: Context) -> Fact:
    step = rules.on_whole_box(goal)
    codes = read_cover(evidence, goal.domain.box)
    return step.given(_passed(step.premises[0], codes, context.arithmetic, _RETRIES))


def _passed(goal: OnCells, codes: np.ndarray, arithmetic: Arithmetic, retries: int) -> Fact:
    step, facts = rules.by_cover(goal, codes, arithmetic), []
    for failed in step.premises:
        if not retries:
            place = ", ".join(brief(side.mid) for side in failed.cells[:1].boxes()[0][:12])
            raise NotProved(f"the claim is not shown on the cover's cell around ({place})")
        leaves = np.full(2 * len(failed.cells), PRECISIONS.index(failed.bits))
        halving = np.concatenate([len(PRECISIONS) + failed.cells.widest_axes(), leaves])
        facts.append(_passed(failed, halving, arithmetic, retries - 1))
    return step.given(*facts)


def code_type(box: Box) -> np.dtype:
    return np.min_scalar_type(len(PRECISIONS) + len(box)).newbyteorder("<")


def _most_codes(content: bytes) -> int:
    return min(limits.CELLS, _CODES_PER_BYTE * len(content))


def read_cover(evidence: Field, box: Box) -> np.ndarray:
    content, kind, unpacker = evidence["tree"].binary(), code_type(box), zlib.decompressobj()
    try:
        raw = unpacker.decompress(content, _most_codes(content) * kind.itemsize + 1)
    except zlib.error:
        raise NotProved(f"{evidence.path} is not a compressed tree") from None
    whole = unpacker.eof and not unpacker.unused_data and len(raw) % kind.itemsize == 0
    require(whole, f"{evidence.path} is cut short, or holds more cells than its size allows")
    return np.frombuffer(raw, kind)


def cover_json(codes: np.ndarray, box: Box) -> Json:
    raw = codes.astype(code_type(box)).tobytes()
    content = zlib.compress(raw, 6)
    if len(codes) > _most_codes(content):
        packer = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
        content = packer.compress(raw) + packer.flush()
    return {"tree": binary_json(content)}
