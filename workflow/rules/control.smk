# The controller against the logger, plain designs, other reductions and another planner. Not part of `all`.

TRIAL = "data/derived/control/{name}/{run}/{method}.json"


rule record_log:
    """Log one system under its own controller, or under random actions."""
    output:
        steps="data/derived/control/{name}/{run}/log.npz",
    log:
        "logs/record_log/{name}/{run}.log",
    conda:
        ENVIRONMENT
    params:
        command=python("scripts/record_log.py", seed=CONFIG.seed, n_steps=CONFIG.control.steps),
    shell:
        "{params.command} --name={wildcards.name:q} --number={wildcards.run}"
        " --steps {output.steps:q} &> {log:q}"


rule try_controller:
    """Fit one method to one log, and score it in the real environment."""
    input:
        steps=rules.record_log.output.steps,
    output:
        trial=TRIAL,
    log:
        "logs/try_controller/{name}/{run}/{method}.log",
    benchmark:
        "logs/try_controller/{name}/{run}/{method}.tsv"
    conda:
        ENVIRONMENT
    resources:
        processors=1,
    params:
        command=python(
            "scripts/try_controller.py",
            seed=CONFIG.seed,
            nuisance=CONFIG.control.nuisance,
            episodes=CONFIG.control.episodes,
        ),
    shell:
        "{params.command} --name={wildcards.name:q} --number={wildcards.run}"
        " --method={wildcards.method} --steps {input.steps:q} --trial {output.trial:q} &> {log:q}"


rule report_control:
    """Set the methods side by side, in a table and a figure."""
    input:
        trials=[
            TRIAL.format(name=name, run=run, method=method)
            for name, method in CONFIG.control.trials
            for run in range(CONFIG.control.runs)
        ],
    output:
        table=multiext("figures/tables/control", *TABLE_FORMATS),
        pictures=expand("figures/control{suffix}", suffix=FIGURE_FORMATS),
    log:
        "logs/report_control.log",
    conda:
        ENVIRONMENT
    params:
        command=python("scripts/report_control.py", style=CONFIG.figures.style),
    shell:
        "{params.command} --trials {input.trials:q} --table {output.table:q}"
        " --pictures {output.pictures:q} &> {log:q}"


rule control:
    """The controller against its peers."""
    input:
        rules.report_control.output,
