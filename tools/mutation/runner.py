"""A pytest plugin that learns which tests reach which lines, then tries each mutant in a fork of the warm process."""

import ast
import gc
import inspect
import os
import re
import resource
import signal
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType

import coverage
import pytest
from _pytest.runner import runtestprotocol
from hypothesis import Phase, settings
from operators import Mutant, digest, functions, sources
from verdicts import accept_any_refusal, changes_verdict

# Tests of clocks, signals and other processes could fail for reasons that are not the mutant's.
_UNSTEADY = re.compile(r"subprocess|jobs|scheduler|signal|\btime\.|\bwithin\(|timeout=(0|\de-|\d\b)|pytester")
_SLOWEST_TEST = 2.0  # seconds of CPU
_KILLED = 7  # the exit status of a fork in which a verdict changed


class _TooSlow(BaseException):
    """No KeyboardInterrupt, which a search would answer with a partial result that a test may keep."""


class Runner:
    def __init__(self, package: Path, mutants: list[Mutant], state: dict, patience: float, save: Callable) -> None:
        self.package, self.mutants, self.patience, self.save = package, mutants, patience, save
        self.tests, self.results = state["tests"], state["results"]
        self.passes: dict[str, bool] = {}
        self.controlled: set[str] = set()
        self.slow: set[str] = set()
        self.running: str | None = None  # the test, in a fork
        self.lines = {str(path): _line_names(path, package) for path in sources(package)}

    def pytest_collection(self) -> None:
        settings.register_profile(
            "unshrunk", settings(), phases=(Phase.explicit, Phase.generate), report_multiple_bugs=False
        )
        settings.load_profile("unshrunk")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo) -> None:
        if self.running and call.excinfo and changes_verdict(call.excinfo, self.tests[self.running]["refuses"]):
            os._exit(_KILLED)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self) -> None:
        # Not sooner, since a fixture that is cut short fails every test that shares it.
        if not self.running:
            signal.setitimer(signal.ITIMER_PROF, _SLOWEST_TEST, 0.5)

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self.items = dict(_steady(session.items))
        for path in sources(self.package):
            __import__(".".join(path.relative_to(self.package.parent).with_suffix("").parts).removesuffix(".__init__"))
        modules = [module for name, module in sys.modules.items() if name.startswith("analytic_check.")]
        self.caches = {f for module in modules for f in vars(module).values() if hasattr(f, "cache_clear")}
        self._map()
        self.reaching = {"lines": defaultdict(set), "refusals": defaultdict(set)}
        for test in self.items:
            for kind, index in self.reaching.items():
                for line in self.tests[test].get(kind, ()):
                    index[line].add(test)
        self.kills: dict[object, Counter] = defaultdict(Counter)
        for key, result in self.results.items():
            self._credit(*key.split(": ")[:2], result.get("killer"))
        self.live: dict[str, list[FunctionType]] = {}
        for mutant in self.mutants:
            self._try(mutant)
            self.save()
        return True

    def _run(self, test: str) -> bool:
        for function in self.caches:
            function.cache_clear()
        return all(report.passed for report in runtestprotocol(self.items[test], log=False))

    def _baseline(self, test: str) -> bool:
        """Running a test here first also builds its honest certificates, which the forks then inherit."""

        def stop(*_: object) -> None:
            self.slow.add(test)
            raise _TooSlow

        if test not in self.passes:
            signal.signal(signal.SIGPROF, stop)
            try:
                self.passes[test] = self._run(test)
            except _TooSlow:
                self.passes[test] = False
                self.items[test].session._setupstate.teardown_exact(None)
                self.items[test]._initrequest()
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
        return self.passes[test]

    def _map(self) -> None:
        from analytic_check.errors import InputError, NotProved

        refusals: set[str] = set()

        def note(*_: object) -> None:
            frame = sys._getframe()
            while frame := frame.f_back:
                refusals.add(self.lines.get(frame.f_code.co_filename, {}).get(frame.f_lineno))

        NotProved.__init__ = InputError.__init__ = note
        tracer = coverage.Coverage(data_file=None, include=list(self.lines), config_file=False)
        tracer.set_option("run:disable_warnings", ["no-data-collected"])
        current = {name for names in self.lines.values() for name in names.values()}
        new = [t for t in self.items if t not in self.tests or not current.issuperset(self.tests[t].get("lines", ()))]
        print(f"\n{len(self.items)} tests, {len(new)} of them to map", flush=True)
        tracer.start()
        for test in new:
            refusals.clear()
            start = time.process_time()
            passed = self._baseline(test)
            self.tests[test] = entry = {"name": self.items[test].nodeid, "seconds": time.process_time() - start}
            data = tracer.get_data()
            if passed:
                lines = {self.lines[file].get(n) for file in data.measured_files() for n in data.lines(file)}
                entry.update(lines=list(lines - {None}), refusals=list(refusals - {None}), refuses=bool(refusals))
            elif test not in self.slow:
                print(f"fails without a mutant: {entry['name']}", flush=True)
                entry["lines"] = ["to be mapped again"]
            data.purge_files(data.measured_files())
            self.save()
        tracer.stop()
        del NotProved.__init__, InputError.__init__

    def _credit(self, file: str, function: str, killer: str | None) -> None:
        self.kills[file][killer] += 1
        self.kills[file, function][killer] += 1

    def _candidates(self, mutant: Mutant, tried: set[str]) -> list[str]:
        """The likeliest killers for their cost, as many as patience allows."""
        names = self.lines[str(self.package / mutant.file)]
        # Only a test in which a check refuses something can miss that check.
        index = self.reaching["refusals" if mutant.group == "checks" else "lines"]
        # A line that no test is known to reach takes the tests of its function.
        exact, nearby = ({t for n in lines for t in index.get(names.get(n), ())} for lines in mutant.lines)
        tests = (exact or nearby) - tried
        siblings: Counter[str] = Counter()
        costs = {}
        for test in sorted(tests, key=lambda test: (self.tests[test]["seconds"], test)):
            entry = self.tests[test]
            siblings[family := entry["name"].split("[")[0]] += 1
            # A test that reaches few lines is about those lines.
            cost = (entry["seconds"] + 0.02) * len(entry["lines"]) * siblings[family] ** 0.5
            near, far = self.kills[mutant.file, mutant.function][test], self.kills[mutant.file][test]
            costs[test] = cost / (1 + 30 * near + 2 * far)
        chosen, spent = [], 0.0
        for test in sorted(costs, key=costs.get):
            if spent >= self.patience:
                break
            chosen.append(test)
            spent += self.tests[test]["seconds"]
        return chosen

    def _try(self, mutant: Mutant) -> None:
        result = self.results.get(mutant.key, {})
        if result.get("version") != mutant.version:
            result = {"version": mutant.version, "tried": []}
        tests = [test for test in self._candidates(mutant, set(result["tried"])) if self._baseline(test)]
        while (killer := self._killer(mutant, tests)) and not self._passes_unmutated(killer):
            tests.remove(killer)
        if killer:
            result = {"version": mutant.version, "killer": killer}
            self._credit(mutant.file, mutant.function, killer)
        else:
            result["tried"] += tests
        self.results[mutant.key] = result

    def _passes_unmutated(self, test: str) -> bool:
        """A test that fails in any fork, or on any second run, would kill every mutant."""
        if test not in self.controlled:
            self.controlled.add(test)
            self.passes[test] = not self._killer(None, [test])
        return self.passes[test]

    def _killer(self, mutant: Mutant | None, tests: list[str]) -> str | None:
        """The first test in which a verdict changes. A test that runs out of time ends the search, with no kill."""
        if not tests:
            return None
        path = mutant and self.package / mutant.file
        if mutant and mutant.file not in self.live:
            found = (f for f in gc.get_objects() if type(f) is FunctionType)
            self.live[mutant.file] = [f for f in found if f.__code__.co_filename == str(path)]
        reading, writing = os.pipe()
        if not (child := os.fork()):
            try:
                accept_any_refusal()
                gc.freeze()
                resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
                signal.signal(signal.SIGPROF, signal.SIG_DFL)
                if mutant:
                    _install(mutant, path, self.live[mutant.file])
                for test in tests:
                    os.write(writing, f"{test}\n".encode())
                    self.running = test
                    signal.setitimer(signal.ITIMER_PROF, 0.5 + 3 * self.tests[test]["seconds"])
                    self._run(test)
                os._exit(0)
            finally:
                os._exit(2)
        os.close(writing)
        with open(reading) as pipe:
            started = pipe.read().split()
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if not started:
            print(f"could not install {mutant.key}", flush=True)
            tests.clear()
        return started[-1] if status == _KILLED else None


def _line_names(path: Path, package: Path) -> dict[int, str]:
    """Names for the lines of functions, which stay the same when the lines move."""
    text = path.read_text().splitlines()
    return {
        n: digest(f"{path.relative_to(package)} {name} {text[n - 1].strip()}")
        for name, function in functions(ast.parse("\n".join(text)))
        for n in range(function.lineno, function.end_lineno + 1)
    }


def _steady(items: list[pytest.Item]) -> Iterator[tuple[str, pytest.Item]]:
    texts: dict[object, str] = {}
    for item in items:
        if isinstance(item, pytest.Function):
            if item.function not in texts:
                texts[item.function] = inspect.getsource(item.function)
            if not _UNSTEADY.search(texts[item.function]):
                yield digest(item.nodeid + texts[item.function]), item


def _install(mutant: Mutant, path: Path, live: list[FunctionType]) -> None:
    """Swap the code of the live function, so that every module that imported it gets the mutant."""
    from analytic_check.errors import InputError, NotProved

    def inner(code: CodeType) -> Iterator[CodeType]:
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                yield constant
                yield from inner(constant)

    codes = {(code.co_qualname, code.co_firstlineno): code for code in inner(mutant.compiled(path))}
    swapped = [f for f in live if f.__code__.co_qualname.split(".<locals>")[0] == mutant.function]
    assert swapped
    for function in swapped:
        old = function.__code__
        function.__code__ = codes.get((old.co_qualname, old.co_firstlineno), old)
        function.__globals__["REFUSALS"] = NotProved, InputError
