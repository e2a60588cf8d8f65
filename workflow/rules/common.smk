# What all rules use: the checked config, the conda environment, and `python()`.

from functools import partial
from pathlib import Path

from statecodes.commands.bundle import WORKFLOW_ROOT
from statecodes.pipeline.private_parts import check_snakemake

check_snakemake(workflow)

from statecodes.pipeline import hooks, progress
from statecodes.pipeline.config.merged import checked_config, main_config_file
from statecodes.pipeline.recipes import Script

hooks.install()


configfile: main_config_file()


CONFIG = checked_config(workflow)
# Where the data came from changes no result, and a mirror's URL may hold a password.
REPORTED_CONFIG = CONFIG.model_dump(mode="json", by_alias=True, exclude={"data"})
progress.install(workflow, REPORTED_CONFIG)
ENVIRONMENT = str(WORKFLOW_ROOT / "envs" / "environment.yaml")
TABLE_FORMATS = [".csv", ".md", ".tex"]
FIGURE_FORMATS = CONFIG.figures.suffixes

# python("scripts/NAME.py", key=value, ...) is the command that starts a script. The values reach
# its `main` by name. A change in them, in the script or in what it imports reruns the job.
python = partial(Script, hooks.python_for_jobs(workflow))


wildcard_constraints:
    name="[^/]+",


onstart:
    hooks.prepare_to_run(workflow)


onsuccess:
    hooks.record_touched(workflow)
    progress.close(workflow, REPORTED_CONFIG)
