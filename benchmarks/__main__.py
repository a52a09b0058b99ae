"""`python -m benchmarks [name ...]` prints a Markdown table, then ranks the worst gaps."""

import os
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

# One thread on both sides, as in a worker. This must precede numpy.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

from benchmarks.harness import Result

RANKED = 20
RUN_ALONE = ("accuracy", "peers")  # folders of scripts
HERE = Path(__file__).parent
MODULES = {
    path.stem: ".".join(path.relative_to(HERE.parent).with_suffix("").parts)
    for path in (*sorted(HERE.glob("[a-z]*.py")), *sorted(HERE.glob("*/[a-z]*.py")))
    if path.parent.name not in RUN_ALONE
}


def measure(names: list[str]) -> Iterator[Result]:
    for name in names:
        try:
            yield from getattr(
                import_module(MODULES.get(name, f"benchmarks.{name}")), "run", tuple
            )()
        except ModuleNotFoundError as error:
            print(f"Skipped {name}: {error}", file=sys.stderr)


def row(result: Result) -> str:
    peers = ", ".join(f"{peer} {taken:.3g}" for peer, taken in result.peers.items())
    ratios = " | ".join(f"{ratio:.3g}x" if ratio else "" for ratio in (result.ratio, result.target))
    return f"| {result.work} | {result.ours:.3g} | {peers} | {ratios} | {result.remark} |"


def main() -> None:
    print("| Work | Chalkfit (s) | Peers (s) | Ratio | Target | Remark |\n" + "|---" * 6 + "|")
    compared = []
    for result in measure(sys.argv[1:] or list(MODULES)):
        print(row(result), flush=True)
        if result.ratio:
            compared.append((result.ratio, result))
    compared.sort(key=lambda pair: pair[0])
    print("\nFurthest behind a peer or yardstick:")
    for ratio, result in compared[:RANKED]:
        if ratio < 1:
            print(f"- {result.work}: {result.ours:.3g} s, {1 / ratio:.3g} times as long")
    print("\nMissed targets:")
    for ratio, result in compared:
        if result.target and ratio < result.target:
            print(f"- {result.work}, at {ratio / result.target:.0%} of its target")


if __name__ == "__main__":
    main()
