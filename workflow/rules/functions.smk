# The functions through which the rules find their settings and inputs.

import os
import re
import shlex

from statecodes.pipeline.downloads import next_attempt


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


def of_scenario(pattern):
    return hooks.without_traceback()(lambda w: pattern.format(name=experiments.scenario(w.name)))


@hooks.without_traceback()
def chain_blocks(w):
    return expand(CHAINS, name=w.name, block=range(len(experiments.blocks(w.name))))


def own_input(section):
    return lambda w: own_files.inputs(section, w.name)


def own_entry(section):
    return hooks.without_traceback()(lambda w: own_files.entry(section, w.name))


# The report waits for the sensitivity's results only when they were asked for. Otherwise it shows
# them if they exist, and never has them made again, which takes many times as long as all the rest.
def asked_sensitivity(w):
    return SENSITIVITY_SHOWN if "sensitivity" in workflow.dag_settings.targets else []


def existing_sensitivity():
    files = list(map(Path, SENSITIVITY_SHOWN))
    return files if all(map(Path.is_file, files)) else []


def data_mirror():
    if CONFIG.data.mirror:
        return CONFIG.data.mirror
    mirror = os.environ.get("STATECODES_DATA_MIRROR", "")
    # The variable's folder is relative to where the command was typed, not to --directory.
    if mirror and "://" not in mirror:
        return os.path.join(workflow.workdir_init, os.path.expanduser(mirror))
    return mirror


# Snakemake neither stores nor compares a param that takes `output`. That suits these options: they
# change no result, and a mirror's URL may hold a password.
def download_options(wildcards, output):
    options = CONFIG.data.model_dump() | {"mirror": data_mirror()}
    return shlex.join(f"--{name}={value}" for name, value in options.items())


def download_attempt(w):
    return next_attempt(DOWNLOAD.format(name=w.name))
