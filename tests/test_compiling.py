import subprocess
import sys

import pytest
from numba.core import caching

from statecodes.compiling import compiled


def test_code_runs_with_a_warning_where_no_cache_can_be_written(monkeypatch):
    def refuse(self):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    with pytest.warns(UserWarning, match="NUMBA_CACHE_DIR"):
        double = compiled(nogil=True)(lambda x: 2 * x)
    assert double(21) == 42
    assert double.signatures


PROGRAM = """
import sys
import numpy as np
from statecodes.compiling import compiled

@compiled
def drawn(n):
    np.random.seed(0)
    return np.dot(np.random.random(n), np.ones(n))

print(drawn(5), "numba.np.arraymath" in sys.modules)
print(compiled(lambda values: np.median(values))(np.arange(int(sys.argv[1]), dtype=sys.argv[2])))
"""


def test_kept_code_loads_without_the_compiler_which_still_compiles_new_code(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    first, second = (
        subprocess.check_output([sys.executable, tmp_path / "program.py", *words], text=True)
        for words in (["3", "int64"], ["5", "float64"])
    )
    value = first.split()[0]
    assert first.split() == [value, "True", "1.0"]
    assert second.split() == [value, "False", "2.0"]
