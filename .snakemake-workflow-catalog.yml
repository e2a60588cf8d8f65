# How Snakemake's workflow catalogue describes a run.
usage:
  mandatory-flags:
    desc: No flag is needed. `make` installs the pinned versions, and `--sdm conda` uses them too.
    flags: ""
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
