"""`python -m fuzz TARGET` runs a target for as long as asked, and keeps the shortest text for each kind of failure."""

import argparse
import logging
import os
import re
import signal
import sys
import time
import traceback
from contextlib import nullcontext
from itertools import count
from pathlib import Path
from random import Random

_MAX_SECONDS = 5  # of CPU, for one text


class _TooSlowError(BaseException):
    """No `except Exception` of the server's may swallow it."""


class _Raiser(logging.Handler):
    """The server logs an internal error and goes on."""

    def emit(self, record):
        raise record.exc_info[1] if record.exc_info else AssertionError(record.getMessage())


def _interrupt(*_):
    raise _TooSlowError


class _Campaign:
    def __init__(self, target, options):
        self._target = target
        self._options = options
        self._end = time.process_time() + options.seconds
        self._shortest = {}
        self._runs = 0

    def run(self, text):
        """Returns whether there is time for more."""
        self._runs += 1
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, _MAX_SECONDS)
            self._target.run(text)
        except (Exception, _TooSlowError) as error:
            self._keep(text, error)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        return time.process_time() < self._end

    def _keep(self, text, error):
        frames = traceback.extract_tb(error.__traceback__)
        last = [frame for frame in frames if "omp_acc_" in frame.filename or "/fuzz/" in frame.filename][-1]
        kind = f"{self._options.target}-{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
        if isinstance(error, AssertionError):
            kind += "-" + "-".join(re.findall(r"[a-z]+", re.sub(r"`.*?`|\n(?s:.*)", "", str(error)))[:12])
        if len(text) < self._shortest.get(kind, len(text) + 1):
            self._shortest[kind] = len(text)
            self._options.failures.mkdir(parents=True, exist_ok=True)
            (self._options.failures / f"{kind}.txt").write_bytes(text.encode())
            (self._options.failures / f"{kind}.log").write_text("".join(traceback.format_exception(error)))

    def report(self):
        print(f"{self._runs} texts, {len(self._shortest)} kinds of failure", *self._shortest, sep="\n", flush=True)
        return int(bool(self._shortest))


def _guided(campaign, target, seed):
    import atheris

    def mutate(data, most_bytes, seed):
        random, text = Random(seed), data.decode(errors="replace")
        if len(text) < 10 or random.random() < 0.2:
            return target.generate(random).encode()[:most_bytes]
        if random.random() < 0.5:
            return atheris.Mutate(data, most_bytes)
        return target.mutate(text, random).encode()[:most_bytes]

    def run(data):
        if not campaign.run(data.decode(errors="replace")):
            os._exit(campaign.report())  # libFuzzer never returns, and takes an exception for a crash

    flags = [f"-seed={seed + 1}", "-max_len=8000", "-len_control=0", "-verbosity=0"]
    atheris.Setup([sys.argv[0], *flags], run, custom_mutator=mutate)
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(prog="python -m fuzz", description=__doc__)
    parser.add_argument("target", choices=["analysis", "edits", "requests", "actions", "passes", "directives"])
    parser.add_argument("--seconds", type=float, default=60, help="of CPU (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--atheris", action="store_true", help="let coverage guide the mutations")
    parser.add_argument("--failures", type=Path, default=Path(".fuzz_cache"), help="default: %(default)s")
    parser.add_argument("--replay", type=Path, metavar="FILE", help="run a text that was kept, and no other")
    options = parser.parse_args()

    if options.atheris:
        import atheris
    with atheris.instrument_imports(include=["omp_acc_lsp"]) if options.atheris else nullcontext():
        from fuzz.targets import TARGETS
        from omp_acc_lsp.analysis.reporting.catalog import all_rules
        from omp_acc_lsp.lowering.catalog import all_passes

        all_rules(), all_passes()  # which import their modules
    target = TARGETS[options.target]
    logging.getLogger("omp_acc_lsp").addHandler(_Raiser(logging.ERROR))
    if options.replay:
        return target.run(options.replay.read_bytes().decode())

    signal.signal(signal.SIGVTALRM, _interrupt)
    campaign = _Campaign(target, options)
    if options.atheris:
        _guided(campaign, target, options.seed)
    texts = (target.text(options.seed, number) for number in count())
    while campaign.run(next(texts)):
        pass
    return campaign.report()


sys.exit(main())
