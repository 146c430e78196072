"""Compare sirl-fast with the thesis's recipe and the baselines. Prints Markdown tables."""

import argparse
import os
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.learner", description=__doc__)
    parser.add_argument("data", type=Path, help="folder that holds the three public data sets")
    parser.add_argument("--out", type=Path, required=True, help="results are kept here and never recomputed")
    parser.add_argument("--cblearn", type=Path, metavar="PYTHON", help="an interpreter that has cblearn")
    parser.add_argument(
        "--only", choices=["votes", "unsuited", "quality", "fields", "real", "ablation", "costs"]
    )
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--splits", type=int, default=20, help="splits of the real people")
    options = parser.parse_args()
    for folder in ("motion-triplets", "panda-pool", "perceptual-kernels"):
        if not (options.data / folder).is_dir():
            parser.error(f"{options.data} has no folder {folder}")

    # NumPy and torch read this when first imported, and child processes inherit it.
    os.environ["OMP_NUM_THREADS"] = "1"
    from tests.benchmarks.learner import ablation, ceilings, costs, quality, real_people, real_votes

    sections = {
        "votes": lambda: real_votes.report(options.data, options.out, options.splits, options.cblearn),
        "unsuited": lambda: ceilings.report(options.data, options.out, options.seeds),
        "quality": lambda: quality.report(options.data, options.out, options.seeds),
        "fields": lambda: quality.fields_report(options.data, options.out, options.seeds),
        "real": lambda: real_people.report(options.data, options.out, options.splits, options.cblearn),
        "ablation": lambda: ablation.report(options.data, options.out),
        "costs": lambda: costs.report(options.out),
    }
    for name, section in sections.items():
        if options.only in (None, name):
            print(f"## {name}\n\n{section()}\n", flush=True)


if __name__ == "__main__":
    main()
