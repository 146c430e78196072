"""Compare sirl-fast with the thesis's recipe and the baselines. Prints Markdown tables."""

import argparse
import os
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.learner", description=__doc__)
    parser.add_argument("data", type=Path, help="folder that holds panda-pool/ and perceptual-kernels/")
    parser.add_argument("--out", type=Path, required=True, help="results are kept here and never recomputed")
    parser.add_argument("--cblearn", type=Path, metavar="PYTHON", help="an interpreter that has cblearn")
    parser.add_argument("--only", choices=["quality", "fields", "real", "costs"])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument(
        "--quick-exact",
        action="store_true",
        help="for exact people run one seed, and where sirl is slow keep its settings for typical people",
    )
    parser.add_argument("--splits", type=int, default=20, help="splits of the real people")
    options = parser.parse_args()
    for folder in ("panda-pool", "perceptual-kernels"):
        if not (options.data / folder).is_dir():
            parser.error(f"{options.data} has no folder {folder}")

    # NumPy and torch read this when first imported, and child processes inherit it.
    os.environ["OMP_NUM_THREADS"] = "1"
    from tests.benchmarks.learner import costs, quality, real_people

    sections = {
        "quality": lambda: quality.report(options.data, options.out, options.seeds, options.quick_exact),
        "fields": lambda: quality.fields_report(options.data, options.out, options.seeds),
        "real": lambda: real_people.report(options.data, options.out, options.splits, options.cblearn),
        "costs": lambda: costs.report(options.out),
    }
    for name, section in sections.items():
        if options.only in (None, name):
            print(f"## {name}\n\n{section()}\n", flush=True)


if __name__ == "__main__":
    main()
