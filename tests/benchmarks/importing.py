"""Time and memory of `sirl new --trajectories`, and what becomes of other labs' data.

python -m tests.benchmarks.importing [--data FOLDER]. Memory is measured on Linux and macOS.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from learning.worlds.measures import traced_frames
from sirl_desktop.study.folder import Study

STEPS = 200
PANDA_POSE = (0, -0.3, 0, -2, 0, 1.8, 0.8)  # rad, well within the limits
# A process of its own, whose children are only this command and its job.
_MEASURED = """
import resource, subprocess, sys
done = subprocess.run([sys.executable, "-m", "sirl_desktop", *sys.argv[1:]], stderr=subprocess.STDOUT)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
"""
_PANDA = "--robot panda --joints 7:14 --hand 0:7 --quaternion-order xyzw"
REAL = {
    "panda-pool": f"{_PANDA} --object human=14:17 --object laptop=17:20",
    "jaco-real/demos_tablelaptop_case1.csv": "--robot jaco",
    "jaco-real/demos_tablelaptop_case2.npz": "--robot jaco --joints 0:7",
    "jaco-real/traces_laptop.npz": "--robot jaco --joints 0:7 --hand 88:91",
    "panda-log": "--robot panda --hand current_* --rate 20 --split-every 100",
    "hand-poses": "--hand 0:7 --length-unit cm --quaternion-order wxyz",
    "lerobot-so101": "",
}


def new(study: Path, path: Path, options: str) -> tuple[list[str], str]:
    """What it printed, and what it cost. The peak is that of its larger process."""
    began = time.perf_counter()
    command = [
        sys.executable,
        "-c",
        _MEASURED,
        "new",
        str(study),
        "--trajectories",
        str(path),
        *options.split(),
    ]
    *lines, used = subprocess.check_output(command, text=True).splitlines()
    seconds, (busy, peak) = time.perf_counter() - began, map(float, used.split())
    return lines, f"{seconds:.1f} s ({busy:.1f} s of processor time), peak {peak:.0f} MB"


def write_files(folder: Path, count: int) -> list[Path]:
    """Seven joints and a time, in double precision and with all 17 digits."""
    random = np.random.default_rng(0)
    ends = PANDA_POSE + random.uniform(-0.8, 0.8, (2, count, 7))
    joints = np.linspace(*ends, STEPS, axis=1)
    times = random.uniform(0.02, 0.03, (count, STEPS)).cumsum(axis=1)
    np.savez_compressed(folder / "runs.npz", joints=joints, time=times)
    rows = np.column_stack([np.repeat(np.arange(count), STEPS), times.ravel(), joints.reshape(-1, 7)])
    header = ",".join(["episode", "time", *(f"panda_joint{number}" for number in range(1, 8))])
    np.savetxt(folder / "runs.csv", rows, "%.17g", ",", header=header, comments="")
    return [folder / "runs.npz", folder / "runs.csv"]


def sizes() -> None:
    for count in (2_500, 10_000):
        with TemporaryDirectory() as folder:
            for path in write_files(Path(folder), count):
                lines, cost = new(path.with_name(path.suffix[1:]), path, "--robot panda")
                megabytes = path.stat().st_size / 1e6
                print(f"{path.suffix[1:]}, {megabytes:.0f} MB: {cost}. {lines[0]}")


def real(data: Path) -> None:
    with TemporaryDirectory() as folder:
        for number, (name, options) in enumerate(REAL.items()):
            lines, cost = new(Path(folder, str(number)), data / name, options)
            print(f"{name}, {cost}: {lines[0]}")
        recorded = np.load(data / "panda-pool/filtered_trajs.npy")[..., :3].reshape(-1, 3)
        with Study(Path(folder, "0")) as study:
            errors = 1000 * np.linalg.norm(traced_frames(study.pool).position - recorded, axis=1)
    print(
        f"Panda's drawn hand from the file's, mm: mean {errors.mean():.3f}, 99.9% "
        f"{np.quantile(errors, 0.999):.2f}, largest {errors.max():.2f}; {(errors > 1).sum()} of "
        f"{len(errors):,} steps beyond 1 mm"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with the data sets in REAL")
    data = parser.parse_args().data
    sizes()
    if data:
        real(data)
