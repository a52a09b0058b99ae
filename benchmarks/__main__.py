"""`python -m benchmarks [name ...]` prints a Markdown table, with the worst gaps listed last."""

import os
import pkgutil
import sys
from importlib import import_module

# One thread on both sides, as in a worker. This must precede numpy.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")


def main() -> None:
    found = [it.name for it in pkgutil.iter_modules(sys.modules["benchmarks"].__path__)]
    print(
        "| Work | Chalkfit (s) | Peers (s) | Ratio | Target | Remark |\n|---|---|---|---|---|---|"
    )
    missed = []
    for name in sys.argv[1:] or [name for name in found if not name.startswith("_")]:
        try:
            for result in getattr(import_module(f"benchmarks.{name}"), "run", tuple)():
                ratio = min(result.peers.values()) / result.ours if result.peers else None
                peers = ", ".join(f"{peer} {taken:.3g}" for peer, taken in result.peers.items())
                ratios = " | ".join(f"{it:.3g}x" if it else "" for it in (ratio, result.target))
                print(
                    f"| {result.work} | {result.ours:.3g} | {peers} | {ratios} | {result.remark} |",
                    flush=True,
                )
                if ratio and result.target and ratio < result.target:
                    missed.append((ratio / result.target, result.work))
        except ModuleNotFoundError as error:
            print(f"Skipped {name}: {error}", file=sys.stderr)
    for share, work in sorted(missed):
        print(f"Missed: {work}, at {share:.0%} of its target")


if __name__ == "__main__":
    main()
