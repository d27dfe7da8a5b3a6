"""Certificates: a subject and its claims as one JSON object, and their replay."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn

from analytic_check import budget, limits
from analytic_check.backends.choice import AUTO, Arithmetic
from analytic_check.elaborate import workers
from analytic_check.elaborate.claims import certify
from analytic_check.errors import InputError, NotProved, OutOfTime, require
from analytic_check.kernel import Claim, Field, Json, is_packed, problem_json, read_problem

FORMAT = 2  # the latest
_LARGE_COVER = re.compile(rb'"tree":\s*"[^"]{8000}')


def certificate_json(claims: Sequence[Claim]) -> Json:
    (problem,) = {claim.problem for claim in claims}
    entries = [{"kind": c.kind, "statement": c.statement, "evidence": c.evidence} for c in claims]
    version = 2 if problem.notation or is_packed(problem.network) else max(claim.version for claim in claims)
    return {"format": version, "subject": problem_json(problem), "claims": entries}


def parse(content: bytes) -> Any:
    """Strict JSON: a certificate must mean the same to every reader."""

    def unique(pairs: list[tuple[str, Any]]) -> Json:
        found: Json = {}
        for key, value in pairs:
            require(key not in found, f"the key {key[:40]!r} appears twice")
            found[key] = value
        return found

    def inexact(text: str) -> NoReturn:
        raise NotProved(f"{text[:40]} is not allowed: a real number is written exactly, in a string")

    require(content.strip(), "the file is empty")
    try:
        return json.loads(content, object_pairs_hook=unique, parse_float=inexact, parse_constant=inexact)
    except RecursionError:
        raise NotProved("the JSON is nested too deeply") from None
    except ValueError as error:
        raise NotProved(f"this is not JSON: {str(error)[:200]}") from None


def replayed_ahead(contents: Sequence[bytes], arithmetic: Arithmetic) -> dict[bytes, list[Claim]]:
    """If there are workers, the claims of the certificates that are valid and that one worker can take whole.

    The others are left to `replay`, which spreads a large cover by parts, and says what is wrong with a faulty one.
    """
    executor, found = workers.current(), dict[bytes, list[Claim]]()
    small = [content for content in contents if executor.workers > 1 and not _LARGE_COVER.search(content)]
    if len(small) > 1:
        with suppress(OutOfTime), budget.searching(1):
            outcomes = executor.spread(partial(_claims_if_valid, arithmetic), small, _are_its_claims)
            for content, claims in zip(small, outcomes, strict=True):
                found |= {content: claims} if claims else {}
    return found


def _claims_if_valid(arithmetic: Arithmetic, content: bytes) -> list[Claim]:
    with suppress(NotProved):
        return replay(parse(content), arithmetic)
    return []


def _are_its_claims(content: bytes, claims: list[Claim]) -> bool:
    if not claims or {type(claim) for claim in claims} != {Claim}:
        return not claims
    written = parse(content)
    entries = [{"kind": c.kind, "statement": c.statement, "evidence": c.evidence} for c in claims]
    subject = read_problem(Field(written["subject"], "subject"))
    return entries == written["claims"] and all(c.problem == subject and not c.fact.premises for c in claims)


def replay(certificate: Any, arithmetic: Arithmetic = AUTO) -> list[Claim]:
    """All of the certificate's claims, each checked by its rule. Raises NotProved at the first fault."""
    place = ""
    try:
        root = Field(certificate, "certificate")
        version = root["format"].integer(1, 10**9)
        require(version <= FORMAT, f"format {version} needs a later release of analytic-check")
        problem = read_problem(root["subject"], packed=version > 1)
        root["subject"].require_all_read()
        require(version > 1 or not problem.notation, "names need format 2")
        entries = root["claims"].items()
        require(len(certificate) == 3, "a certificate has only format, subject and claims")
        require(entries, "the certificate has no claim")
        limits.at_most(len(entries), limits.CLAIMS, "the number of claims in a certificate")
        claims: list[Claim] = []
        for entry in entries:
            budget.tick()
            kind, statement, evidence = entry["kind"].text(), entry["statement"].value, entry["evidence"].value
            place = f"claim {len(claims) + 1} ({kind[:40]}): "
            require(len(entry.value) == 3, "a claim has only kind, statement and evidence")
            claims.append(certify(problem, kind, statement, evidence, claims, arithmetic, version))
            require(claims[-1].version <= version, f"it needs format {claims[-1].version}")
        return claims
    except (NotProved, InputError) as error:
        raise NotProved(f"{place}{error}") from None
    except OutOfTime:
        raise
    except Exception as error:
        # Evidence that no rule foresaw proves nothing either.
        raise NotProved(f"{place}the evidence cannot be checked ({type(error).__name__}: {error})") from error
