import numpy as np
from tutorials import run_tutorial

from statecodes.clustering.models import MODELS


def test_the_worked_examples_run(tmp_path, cli):
    try:
        _, names = run_tutorial("reference/contributing.md", tmp_path, cli)
    finally:
        MODELS.pop("origin", None)
    assert set(np.diff(names["bands"])) == {0, 1}
    assert names["space"].moves().tolist() == [[0, 1], [1, 2]]
