"""Run a job: `python -m statecodes.pipeline.launch RECIPE SCRIPT ARGUMENT...`."""

import gc
import json
import os
import resource
import runpy
import sys
from pathlib import Path


def launch() -> None:
    """Run the script, record its outputs, and say what it used or why it failed."""
    # One thread a job: more would oversubscribe the cores, and change the order of BLAS's sums.
    os.environ |= {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
    # At the usual 700, collecting takes an eighth of the time of importing matplotlib.
    gc.set_threshold(200_000)
    from statecodes.errors import InputError
    from statecodes.pipeline.processor import pins

    os.environ |= pins()
    recipe, sys.argv = Path(sys.argv[1]), sys.argv[2:]
    try:
        _follow(recipe, Path(sys.argv[0]))
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
    usage = resource.getrusage(resource.RUSAGE_SELF)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"Used {usage.ru_utime + usage.ru_stime:.1f} s of CPU and {megabytes:.0f} MB.")
    # Spares the exit a last collection, which takes 0.4 s once numba or matplotlib is loaded.
    gc.freeze()


def _follow(recipe: Path, script: Path) -> None:
    # These load NumPy, which must find the pins and the limits on threads already set.
    from statecodes.pipeline.records import delete_records, write_records
    from statecodes.pipeline.script import RECIPE_VARIABLE
    from statecodes.pipeline.sources import locate, source_checksums

    handed_out, text = recipe.stat().st_mtime_ns, recipe.read_text(encoding="ascii")
    content = json.loads(text)
    os.environ[RECIPE_VARIABLE] = str(recipe)
    os.environ["STATECODES_COMPILE_LOCK"] = str(recipe.with_name("compiling.lock"))
    sys.path.insert(0, str(script.parent))
    # Whatever a job that dies leaves behind then has no record, and is made again.
    delete_records(content["outputs"])
    try:
        runpy.run_path(str(script), run_name="__main__")
    except SystemExit as stop:
        if stop.code:
            raise
    modules = (getattr(sys.modules.get(name), "__file__", None) for name in content["code"])
    used = [script, *map(locate, source_checksums(text)), *map(Path, filter(None, modules))]
    if edited := [file for file in used if file.stat().st_ctime_ns > handed_out]:
        print(f"{edited[0]} was edited during the run, so the next run repeats this job.")
    else:
        write_records(content["outputs"], text)


if __name__ == "__main__":
    launch()
