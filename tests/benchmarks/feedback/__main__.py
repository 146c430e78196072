"""Active queries and the other ways to learn a reward, on `typical` simulated people. Prints Markdown."""

import argparse
import importlib
import os
import time

PARTS = ("preferences", "rewards", "similarity", "timings")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.feedback", description=__doc__)
    parser.add_argument("--only", choices=PARTS, help="timings needs a display")
    parser.add_argument("--runs", type=int, help="people, studies or queries; each part has its own default")
    options = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"  # NumPy reads this when first imported
    for name in [options.only] if options.only else PARTS:
        part, started = importlib.import_module(f"tests.benchmarks.feedback.{name}"), time.process_time()
        text = part.report(options.runs or part.RUNS)
        print(f"## {name}\n\n{text}\n\n{time.process_time() - started:.0f} s of CPU time\n", flush=True)


if __name__ == "__main__":
    main()
