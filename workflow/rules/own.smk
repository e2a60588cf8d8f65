# The user's own spaces, tables and logs, with the same outputs as the command line gives.

from statecodes.pipeline.own_files import OwnFiles

own_files = OwnFiles(CONFIG, lambda file: any(rule.is_producer(file) for rule in workflow.rules))


rule cluster_own_space:
    """Do what `statecodes cluster` does."""
    input:
        file=own_input("own_spaces"),
    output:
        summary="figures/spaces/{name}/summary.json",
        tables=multiext(
            "figures/spaces/{name}/",
            "partition.csv",
            "clusters.csv",
            "subgoals.csv",
            "abstract_graph.csv",
            "levels.csv",
            "bottlenecks.csv",
            "transitions.csv",
            "space.npz",
        ),
    log:
        "logs/cluster_own_space/{name}.log",
    benchmark:
        "logs/cluster_own_space/{name}.tsv"
    conda:
        ENVIRONMENT
    params:
        command=python(
            "scripts/cluster_own_space.py",
            seed=CONFIG.seed,
            entry=own_entry("own_spaces"),
        ),
    shell:
        "{params.command} --summary {output.summary:q} &> {log:q}"


rule plot_own_space:
    """Draw the clusters of your own space."""
    input:
        results=rules.cluster_own_space.output,
    output:
        picture=report("figures/spaces/{name}/clusters.png", category="Your own"),
    log:
        "logs/plot_own_space/{name}.log",
    conda:
        ENVIRONMENT
    params:
        command=python("scripts/plot_own_space.py", style=CONFIG.figures.style),
    shell:
        "{params.command} --picture {output.picture:q} &> {log:q}"


rule fit_own_table:
    """Do what `statecodes fit` does."""
    input:
        file=own_input("own_tables"),
    output:
        summary="figures/models/{name}/summary.json",
        arrays=multiext("figures/models/{name}/", "model.npz", "diagnostics.npz"),
    log:
        "logs/fit_own_table/{name}.log",
    benchmark:
        "logs/fit_own_table/{name}.tsv"
    conda:
        ENVIRONMENT
    params:
        command=python("scripts/fit_own_table.py", seed=CONFIG.seed, entry=own_entry("own_tables")),
    shell:
        "{params.command} --summary {output.summary:q} &> {log:q}"


rule plot_own_table:
    """Draw the density and calibration of your own table."""
    input:
        results=rules.fit_own_table.output,
    output:
        pictures=report(
            multiext("figures/models/{name}/", "density.png", "calibration.png"),
            category="Your own",
        ),
    log:
        "logs/plot_own_table/{name}.log",
    conda:
        ENVIRONMENT
    params:
        command=python("scripts/plot_own_table.py", style=CONFIG.figures.style),
    shell:
        "{params.command} --pictures {output.pictures:q} &> {log:q}"


rule learn_own_log:
    """Do what `statecodes learn` does."""
    input:
        file=own_input("own_logs"),
    output:
        summary="figures/controllers/{name}/summary.json",
        results=multiext("figures/controllers/{name}/", "controller.npz", "space.npz", "cells.csv"),
    log:
        "logs/learn_own_log/{name}.log",
    benchmark:
        "logs/learn_own_log/{name}.tsv"
    conda:
        ENVIRONMENT
    params:
        command=python("scripts/learn_own_log.py", seed=CONFIG.seed, entry=own_entry("own_logs")),
    shell:
        "{params.command} --summary {output.summary:q} &> {log:q}"


rule plot_own_log:
    """Draw the regions and values of your own log's controller."""
    input:
        results=rules.learn_own_log.output,
    output:
        picture=report("figures/controllers/{name}/controller.png", category="Your own"),
    log:
        "logs/plot_own_log/{name}.log",
    conda:
        ENVIRONMENT
    params:
        command=python("scripts/plot_own_log.py", style=CONFIG.figures.style),
    shell:
        "{params.command} --picture {output.picture:q} &> {log:q}"


rule report_own:
    """Write the report's chapter on your own entries."""
    input:
        spaces=expand(rules.cluster_own_space.output.summary, name=list(CONFIG.own_spaces)),
        models=expand(rules.fit_own_table.output.summary, name=list(CONFIG.own_tables)),
        logs=expand(rules.learn_own_log.output.summary, name=list(CONFIG.own_logs)),
    output:
        chapter="data/derived/chapters/own.json",
    log:
        "logs/report_own.log",
    conda:
        ENVIRONMENT
    params:
        command=python("scripts/report_own.py"),
    shell:
        "{params.command} --spaces {input.spaces:q} --models {input.models:q}"
        " --logs {input.logs:q} --chapter {output.chapter:q} &> {log:q}"


HAS_OWN = CONFIG.own_spaces or CONFIG.own_tables or CONFIG.own_logs
OWN_CHAPTERS = rules.report_own.output if HAS_OWN else []


rule own:
    """Your own entries of the config."""
    input:
        expand(rules.plot_own_space.output, name=list(CONFIG.own_spaces)),
        expand(rules.plot_own_table.output, name=list(CONFIG.own_tables)),
        expand(rules.plot_own_log.output, name=list(CONFIG.own_logs)),
        OWN_CHAPTERS,
