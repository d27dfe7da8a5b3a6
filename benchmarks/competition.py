"""Properties in VNN-LIB, beside any peers: python benchmarks/competition.py FOLDER [--peer NAME=COMMAND]...

FOLDER has the competition's instances.csv, with a model and a property on each line, or a manifest.json that lists
objects with `model`, `property` and perhaps `verdict`. In COMMAND, {model}, {property}, {result} and {timeout} are
filled in. The peer writes the competition's result file. If it prints a line "seconds S", that is its own time for
reading and deciding, and is compared with ours; the whole commands are compared too.
"""

import argparse
import csv
import json
import re
import shlex
import statistics
import sys
import tempfile
from pathlib import Path

import harness

VERDICTS = {"sat": "sat", "violated": "sat", "unsat": "unsat", "holds": "unsat"}
OURS = """
import sys, time
import analytic_check as ac, analytic_check.readers.onnx_model, bs4
decide, start = ac.vnnlib, time.process_time()
found = decide(*sys.argv[1:3], result=sys.argv[3], timeout=float(sys.argv[4]))
print("seconds", time.process_time() - start)
if found.decided and sys.argv[5:]:
    found.save(sys.argv[5])
"""
REPLAY = """
import sys, time
import analytic_check as ac, analytic_check.elaborate.vnnlib
verify, start = ac.verify, time.process_time()
if verify(sys.argv[1]):
    print("seconds", time.process_time() - start)
"""


def instances(folder):
    if (folder / "manifest.json").exists():
        return json.loads((folder / "manifest.json").read_text())
    with open(folder / "instances.csv", newline="") as file:
        return [{"model": row[0], "property": row[1]} for row in csv.reader(file) if row]


def measured(words, places):
    """The verdict, the seconds inside and in all, and the peak memory."""
    places["result"].unlink(missing_ok=True)
    output, whole, memory = harness.run([word.format(**places) for word in words], limit=2 * places["timeout"] + 30)
    first = places["result"].read_text().split()[:1] if places["result"].exists() else []
    inside = re.search(r"^seconds (\S+)", output or "", re.MULTILINE)
    return VERDICTS.get("".join(first)), float(inside[1]) if inside else whole, whole, memory


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer", action="append", default=[], metavar="NAME=COMMAND")
    parser.add_argument("--timeout", type=int, default=30)
    parser.add_argument("--having", default="model", metavar="KEY", help="only the instances with this key")
    options = parser.parse_args()
    peers = {name: shlex.split(command) for name, _, command in (peer.partition("=") for peer in options.peer)}
    ours = [sys.executable, "-c", OURS, "{model}", "{property}", "{result}", "{timeout}"]
    rows, answers, replays, ratios = [], [], [], []
    with tempfile.TemporaryDirectory() as scratch:
        for case in (case for case in instances(options.folder) if options.having in case):
            places = {key: (options.folder / case[key]).resolve() for key in ("model", "property")}
            places |= {"result": Path(scratch, "result"), "timeout": options.timeout}
            certificate = str(Path(scratch, "certificate.json"))
            verdict, inside, whole, memory = measured([*ours, certificate], places)
            replay = measured([sys.executable, "-c", REPLAY, certificate], places)[1] if verdict else 0
            others = [measured(words, places) for words in peers.values()]
            answers.append((verdict, case.get("verdict", verdict), inside, memory))
            replays.append(replay)
            if verdict and (agreeing := [other for other in others if other[0] == verdict]):
                ratios.append([min(other[k] for other in agreeing) / own for k, own in ((1, inside), (2, whole))])
            shown = (f"{t:.3f}" if said == verdict else f"{said or 'undecided'}" for said, t, _, _ in others)
            name = f"{Path(case['model']).stem}, {Path(case['property']).stem}"
            rows.append([name, verdict or "undecided", f"{inside:.3f}", f"{replay:.3f}", *shown])
            print(*rows[-1], file=sys.stderr)
    harness.table(["instance", "verdict", "ours (s)", "replay (s)", *(f"{name} (s)" for name in peers)], rows)
    wrong = sum(verdict not in (None, truth) for verdict, truth, _, _ in answers)
    _, _, times, memories = zip(*answers, strict=True)
    print(f"{sum(bool(answer[0]) for answer in answers)} of {len(answers)} answered, {wrong} wrong", end="; ")
    print(
        f"{sum(times):.1f} s in all, at most {max(times):.1f} s; replays {sum(replays):.1f} s; {max(memories):.0f} MB"
    )
    if ratios:
        inside, whole = map(statistics.geometric_mean, zip(*ratios, strict=True))
        print(f"The better peer's time over ours, in geometric mean: {inside:.1f}x, and {whole:.1f}x with start-up.")


if __name__ == "__main__":
    main()
