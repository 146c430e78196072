import subprocess
import sys

TABLES = "import learning, learning.encoders, learning.rewards, learning.evaluation, learning.people"
DEFAULT_TRAINING = """
import numpy as np
pool = np.random.default_rng(0).random((20, 4, 3))
for method in ("sirl-fast", "sirl-fast-shuffled", "random", "pca"):
    points = learning.fit_encoder(pool, [[0, 1, 2], [3, 4, 5]], method=method).embed(pool)
    learning.evaluation.preference_accuracy(points, [[0, 1], [2, 3], [4, 5]])
"""


def test_the_tables_and_the_default_methods_import_neither_torch_nor_scipy():
    code = f"{TABLES}\n{DEFAULT_TRAINING}\nimport sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "learning.encoders.fast.search.climb" in loaded.split()
    assert not {"torch", "scipy"} & set(loaded.split())
