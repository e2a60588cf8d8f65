"""The places where the workflow reaches into Snakemake, which has no setting for these things."""

import gc
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any

from snakemake.dag import DAG
from snakemake.settings.types import DeploymentMethod
from snakemake.utils import available_cpu_count

from statecodes.commands.bundle import PACKAGE
from statecodes.errors import InputError
from statecodes.pipeline.recipes import Recipe, Script
from statecodes.pipeline.records import record_path, write_records
from statecodes.storage import atomic_path

# By default glibc hands each freed array back to the system, and the next one faults its pages in
# again. That took a seventh of the time of the density jobs.
_KEEP_MEMORY = [f"MALLOC_TOP_PAD_={2**26}", f"MALLOC_MMAP_THRESHOLD_={2**25}"]


@contextmanager
def without_traceback() -> Iterator[None]:
    """End the run with the message of an `InputError`. It also serves as a decorator."""
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {error}")


def install() -> None:
    """Make a job due when its recipe is not the recorded one, and hand due jobs their recipes.

    Snakemake's own triggers stay on. They rest on `.snakemake/` and see no imported module.
    """
    if not hasattr(DAG.update_needrun, "__wrapped__"):
        DAG.update_needrun = _with_recipes(DAG.update_needrun)
    # Leaves Snakemake's modules out of each garbage collection, the slow last one included.
    gc.freeze()


def python_for_jobs(workflow: Any) -> list[str]:
    """With conda, that is the environment's Python with this package, and no other, on its path."""
    if DeploymentMethod.CONDA not in workflow.deployment_settings.deployment_method:
        return ["env", *_KEEP_MEMORY, sys.executable]
    link = Path(".snakemake/library", PACKAGE.name).absolute()
    if link.resolve() != PACKAGE:
        with atomic_path(link, follow_link=False) as scratch:
            scratch.symlink_to(PACKAGE)
    return ["env", *_KEEP_MEMORY, f"PYTHONPATH={link.parent}", "python"]


def _with_recipes(update_needrun: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(update_needrun)
    async def update(dag: Any, *arguments: Any, **options: Any) -> None:
        with without_traceback():
            for job, recipe in _recipes(job for job in dag.jobs if not dag.finished(job)):
                if not (changes := recipe.changes()):
                    continue
                if missing := [file for file in job.output if not Path(file).exists()]:
                    dag.reason(job).missing_output.update(missing)
                else:
                    record = record_path(recipe.outputs[0])
                    dag.reason(job).updated_input.add(f"{record} ({changes})")
        await update_needrun(dag, *arguments, **options)
        if not dag.workflow.dryrun:
            for _, recipe in _recipes(dag.needrun_jobs()):
                recipe.hand_out()

    return update


def _recipes(jobs: Iterable[Any]) -> Iterator[tuple[Any, Recipe]]:
    for job in jobs:
        for param in job.rule.params:
            if isinstance(param, Script):
                yield job, param.recipe(job.wildcards, job.input, job.output)


@without_traceback()
def prepare_to_run(workflow: Any) -> None:
    """For `onstart`: suit the scheduler to a local run, or check the names for a cluster."""
    if not workflow.non_local_exec:
        # Jobs that share a processor evict each other's data from its cache, and all take longer.
        for limits in (workflow.scheduler.global_resources, workflow.scheduler.resources):
            limits.setdefault("processors", available_cpu_count())
        # Meant for cluster queues. It adds a wake-up a second for each finished job, and in a long
        # local run the scheduler ends up taking a whole core.
        workflow.scheduler.job_rate_limiter = None
        return
    # Snakemake's cluster executors put wildcards into shell scripts without safe quoting.
    for name in (name for job in workflow.dag.needrun_jobs() for name in job.wildcards):
        if not re.fullmatch(r"[\w .+-]*", name):
            raise InputError(
                f"The name {name!r} cannot be sent to a cluster. Rename it in the config, with "
                "only letters, digits, spaces and . + - _"
            )


def record_touched(workflow: Any) -> None:
    """For `onsuccess`: with --touch, the user declares the outputs to be up to date."""
    if workflow.touch:
        for _, recipe in _recipes(workflow.dag.needrun_jobs(exclude_finished=False)):
            write_records(filter(lambda file: Path(file).exists(), recipe.outputs), recipe.text)
