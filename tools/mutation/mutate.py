"""Mutation testing of the core, on a copy of HEAD. See docs/mutation-testing.md."""

import argparse
import fnmatch
import json
import os
import subprocess
import sys
import tempfile
import time
import tomllib
from collections import Counter
from pathlib import Path

from operators import GROUPS, PARTS, Mutant, digest, mutants_of, sources

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
# The tests that forge certificates or call lemmas. Those of the searches are slow, and rarely meet a false claim.
TESTS = (
    *("kernel", "algebra", "arithmetic", "taylor/test_exact.py", "readers/test_network.py", "analytic/test_rules.py"),
    *("inequalities/test_rules.py", "inequalities/test_forged.py", "inequalities/test_domains.py"),
    "readers/test_constants.py",
)
OUTCOMES = ("killed", "explained", "surviving", "not run")


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("run", "count", "list"), help="`list` prints the survivors")
    parser.add_argument("files", nargs="*", default=["*"], help="patterns such as 'kernel/algebra/*'")
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=GROUPS)
    parser.add_argument("--tests", nargs="+", default=TESTS, help="folders or files under tests/")
    parser.add_argument("--patience", type=float, default=1.0, help="seconds of further tests for each mutant")
    parser.add_argument("--only-new", action="store_true", help="leave survivors alone")
    parser.add_argument("--results", type=Path, default=ROOT / "build/mutation.json")
    return parser.parse_args()


def outcome(mutant: Mutant, results: dict, explained: set[str]) -> str:
    result = results.get(mutant.key, {})
    if result.get("version") != mutant.version:
        return "not run"
    return "killed" if "killer" in result else "explained" if mutant.key in explained else "surviving"


def run(copy: Path, mutants: list[Mutant], state: dict, chosen: argparse.Namespace) -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    sys.path.insert(0, str(copy))
    import pytest
    from runner import Runner

    saved = time.monotonic()

    def save(every: float = 10) -> None:
        nonlocal saved
        if time.monotonic() - saved >= every:
            chosen.results.parent.mkdir(parents=True, exist_ok=True)
            (draft := chosen.results.with_suffix(".part")).write_text(json.dumps(state))
            draft.replace(chosen.results)
            saved = time.monotonic()

    os.chdir(copy)
    tests = [f"tests/{name}" for name in chosen.tests if Path("tests", name).exists()]
    quiet = [
        "-qq",
        "--capture=sys",
        "--tb=no",
        "--assert=plain",
        "-p",
        "no:cacheprovider",
        "-p",
        "no:warnings",
        "-p",
        "no:logging",
    ]
    try:
        pytest.main([*tests, *quiet], [Runner(copy / "analytic_check", mutants, state, chosen.patience, save)])
    finally:
        save(0)
        os.chdir(ROOT)


def main() -> None:
    chosen = options()
    chosen.results = chosen.results.resolve()
    state = json.loads(chosen.results.read_text()) if chosen.results.exists() else {"tests": {}, "results": {}}
    reasons = tomllib.loads((HERE / "explained.toml").read_text())["survivors"]
    explained = {f"{entry['file']}: {name}" for entry in reasons for name in entry["mutants"]}
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder).resolve()
        archive = subprocess.run(["git", "archive", "HEAD"], cwd=ROOT, check=True, capture_output=True).stdout
        subprocess.run(["tar", "x"], input=archive, cwd=copy, check=True)
        package = copy / "analytic_check"
        files = [str(path.relative_to(package)) for path in sources(package)]
        files = dict.fromkeys(file for pattern in chosen.files for file in fnmatch.filter(sorted(files), pattern))
        made = [mutant for file in files for mutant in mutants_of(package / file, file)]
        mutants = [mutant for group in chosen.groups for mutant in made if mutant.group == group]
        if chosen.action == "run":
            wanted = ("not run",) if chosen.only_new else ("not run", "surviving")
            run(copy, [m for m in mutants if outcome(m, state["results"], explained) in wanted], state, chosen)
    outcomes = [(mutant, outcome(mutant, state["results"], explained)) for mutant in mutants]
    if chosen.action == "list":
        for mutant in (mutant for mutant, found in outcomes if found == "surviving"):
            tried = len(state["results"][mutant.key]["tried"])
            print(f"{digest(mutant.key)[:5]} {mutant.file}:{mutant.node.lineno} ({tried} tests) {mutant.name}")
        return
    print(f"| Operators | Part | Made | {' | '.join(map(str.capitalize, OUTCOMES))} |\n|---|---|" + "--:|" * 5)
    for group, part in [*((group, part) for group in chosen.groups for part in PARTS), ("all", "")]:
        counts = Counter(found for m, found in outcomes if group in (m.group, "all") and m.file.startswith(part))
        if counts:
            print(f"| {group} | {part} | {counts.total()} | {' | '.join(str(counts[name]) for name in OUTCOMES)} |")


if __name__ == "__main__":
    main()
