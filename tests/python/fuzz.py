"""Fuzz one parser with atheris, under a memory cap: python tests/python/fuzz.py NAME [SECONDS]

The first input behind each fault is saved in tests/findings, where test_parsers.py repeats it.
"""

import pkgutil
import resource
import sys
import tempfile
import traceback
import zlib
from importlib import import_module
from pathlib import Path

MEMORY_MB = 1500
FINDINGS = Path(__file__).parents[1] / "findings"


def main(name, seconds="600"):
    import atheris

    package = Path(__file__).parents[2] / "pyembed"
    for module in pkgutil.iter_modules([str(package / "kernels")]):
        import_module(f"pyembed.kernels.{module.name}")  # numba cannot compile instrumented code
    with atheris.instrument_imports(include=["pyembed"]):
        import parsers

        for public in parsers.pe.__all__:
            getattr(parsers.pe, public)
    seen = set()

    def run(content):
        try:
            parsers.attempt(name, Path(folder), content)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            last = [frame for frame in frames if str(package.parent) in frame.filename][-1]
            if (fault := (type(error), last.filename, last.lineno)) not in seen:
                seen.add(fault)
                (FINDINGS / f"{name}-{zlib.crc32(content):08x}").write_bytes(content)
                print(f"FINDING {error!r:.200} at {last.filename}:{last.lineno}", flush=True)

    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as samples:
        for number, sample in enumerate(parsers.PARSERS[name][1]()):
            Path(samples, str(number)).write_bytes(sample)
            run(sample)
        # Memory that is asked for but never touched would escape libFuzzer's own limit.
        pages = int(Path("/proc/self/statm").read_text().split()[0])
        most = pages * resource.getpagesize() + MEMORY_MB * 2**20
        resource.setrlimit(resource.RLIMIT_AS, (most, most))
        flags = f"-max_total_time={seconds}", f"-rss_limit_mb={MEMORY_MB}", "-timeout=10"
        atheris.Setup([sys.argv[0], *flags, f"-artifact_prefix={FINDINGS}/{name}-", samples], run)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
