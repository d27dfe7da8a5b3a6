"""The time that Coq takes on the paper's export, beside our own replay. Needs Coq, Coquelicot and Interval."""

import re
import subprocess
import tempfile
import time

import harness

import analytic_check as ac

proof, replaying = harness.timed(ac.prove)
with tempfile.TemporaryDirectory() as folder:
    done, writing = harness.timed(ac.export, proof, to="coq", out=folder)
    build = f"cd {folder} && coq_makefile -f _CoqProject -o Makefile && make -j2 2>&1"
    start = time.monotonic()
    output, checking, memory = harness.run(["sh", "-c", build])
    elapsed = time.monotonic() - start
assert not re.search(r"\bError\b", output), output

print(subprocess.run(["coqc", "--version"], capture_output=True, text=True).stdout.splitlines()[0])
print(f"{elapsed:.0f} s on the clock with make -j2, and at most {memory:.0f} MB in a process\n")
rows = [
    ("our replay", len(done.exported) + len(done.skipped), replaying),
    ("writing the export", len(done.exported), writing),
    ("Coq's check", len(done.exported), checking),
]
harness.table(
    ["job", "claims", "CPU seconds", "times our replay"],
    [(job, claims, f"{seconds:.0f}", f"{seconds / replaying:.0f}") for job, claims, seconds in rows],
)
