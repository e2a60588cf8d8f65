"""The parts of Snakemake that the workflow uses, and that Snakemake does not promise to keep.

Without them a changed setting could rerun nothing, so the workflow stops if one has gone.
"""

import inspect
import pkgutil
import sys
from importlib.metadata import version
from typing import Any

# Each name, and the attributes that its code must still use.
PARTS = {
    "snakemake.dag:DAG.init": ["update_needrun"],
    "snakemake.dag:DAG.postprocess": ["update_needrun"],
    "snakemake.dag:DAG.update_needrun": ["reason", "updated_input", "missing_output"],
    "snakemake.dag:DAG.needrun_jobs": [],
    "snakemake.dag:DAG.finished": [],
    "snakemake.dag:DAG.jobs": [],
    "snakemake.dag:DAG.__init__": ["targetjobs"],
    "snakemake.rules:Rule.is_producer": [],
    "snakemake.cli:get_profile_dir": [],
    "snakemake.common:NOTHING_TO_BE_DONE_MSG": [],
    "snakemake.scheduling.job_scheduler:JobScheduler.__init__": [
        "global_resources",
        "resources",
        "job_rate_limiter",
    ],
}
_OF_WORKFLOW = "config_settings dag_settings deployment_settings output_settings workdir_init"
_OF_WORKFLOW += " dag dryrun executor_plugin is_main_process is_rule non_local_exec scheduler touch"


def check_snakemake(workflow: Any) -> None:
    """End the run with a plain message if this version of Snakemake lacks any of them."""
    missing = [name for name, uses in PARTS.items() if not _is_there(name, uses)]
    missing += [f"workflow.{name}" for name in _OF_WORKFLOW.split() if name not in dir(workflow)]
    if missing:
        sys.exit(
            f"Error: Snakemake {version('snakemake')} has changed {', '.join(missing)}, which the "
            "workflow needs in order to know what to rerun. Nothing was run. Install the version "
            "of Snakemake that envs/environment.yaml names."
        )


def _is_there(name: str, uses: list[str]) -> bool:
    try:
        part = inspect.unwrap(pkgutil.resolve_name(name))
    except (ImportError, AttributeError):
        return False
    return not uses or set(uses) <= _names_in(getattr(part, "__code__", None))


def _names_in(code: Any) -> set[str]:
    if not inspect.iscode(code):
        return set()
    return set(code.co_names).union(*map(_names_in, code.co_consts))
