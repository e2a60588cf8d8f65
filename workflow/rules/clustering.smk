# The geCRP paper: scenario -> path table -> chains -> best partition -> figure and verdict.

from statecodes.pipeline.experiments import Experiments

CLUSTERING = CONFIG.clustering
experiments = Experiments(CLUSTERING, CONFIG.seed)

SCENARIO = "data/derived/clustering/scenarios/{name}.npz"
PATH_TABLE = "data/derived/clustering/path_tables/{name}.npz"
CHAINS = "data/derived/clustering/chains/{name}/{block}.npz"
CHAIN_SUMMARY = "data/derived/clustering/summaries/{name}.npz"
SCALE_SCAN = "data/derived/clustering/scans/{name}.npz"
JUDGEMENT = "data/derived/clustering/judgements/{name}.json"


rule build_scenario:
    """Build a scenario of the config, or read it from its file."""
    output:
        space=SCENARIO,
    log:
        "logs/build_scenario/{name}.log",
    conda:
        ENVIRONMENT
    params:
        command=python(
            "scripts/build_scenario.py",
            scenario=lambda w: CLUSTERING.scenarios[w.name].description(),
        ),
    shell:
        "{params.command} --name={wildcards.name:q} --space {output.space:q} &> {log:q}"


rule compute_path_table:
    """Weigh the paths between each pair of states (Eq. 6-8)."""
    input:
        space=SCENARIO,
    output:
        table=PATH_TABLE,
    log:
        "logs/compute_path_table/{name}.log",
    conda:
        ENVIRONMENT
    params:
        command=python(
            "scripts/compute_path_table.py",
            method=lambda w: CLUSTERING.scenarios[w.name].paths,
            reading=CLUSTERING.chosen_reading,
        ),
    shell:
        "{params.command} --space {input.space:q} --table {output.table:q} &> {log:q}"


rule sample_chains:
    """Run one block of an experiment's Gibbs chains."""
    input:
        table=of_scenario(PATH_TABLE),
    output:
        chains=CHAINS,
    log:
        "logs/sample_chains/{name}/{block}.log",
    conda:
        ENVIRONMENT
    resources:
        processors=1,
    params:
        command=python(
            "scripts/sample_chains.py", settings=lambda w: experiments.block(w.name, int(w.block))
        ),
    shell:
        "{params.command} --table {input.table:q} --chains {output.chains:q} &> {log:q}"


rule summarise_chains:
    """Reduce the chains to a clustering matrix and best partitions."""
    input:
        chains=chain_blocks,
    output:
        summary=CHAIN_SUMMARY,
    log:
        "logs/summarise_chains/{name}.log",
    conda:
        ENVIRONMENT
    params:
        command=python("scripts/summarise_chains.py"),
    shell:
        "{params.command} --chains {input.chains:q} --summary {output.summary:q} &> {log:q}"


rule scan_scale:
    """Run one of the paper's experiments over a range of λ."""
    input:
        table=of_scenario(PATH_TABLE),
    output:
        scan=SCALE_SCAN,
    log:
        "logs/scan_scale/{name}.log",
    benchmark:
        "logs/scan_scale/{name}.tsv"
    conda:
        ENVIRONMENT
    resources:
        processors=1,
    params:
        command=python("scripts/scan_scale.py", settings=lambda w: experiments.scan(w.name)),
    shell:
        "{params.command} --table {input.table:q} --scan {output.scan:q} &> {log:q}"


rule judge_experiment:
    """Compare an experiment, its scan and its null model with what the paper reports."""
    input:
        space=of_scenario(SCENARIO),
        summary=CHAIN_SUMMARY,
        scan=SCALE_SCAN,
    output:
        judgement=JUDGEMENT,
    log:
        "logs/judge_experiment/{name}.log",
    conda:
        ENVIRONMENT
    resources:
        processors=1,
    params:
        command=python(
            "scripts/judge_experiment.py",
            entry=lambda w: experiments.entry(w.name),
            task=lambda w: experiments.task(w.name),
            null=lambda w: experiments.null(w.name),
        ),
    shell:
        "{params.command} --space {input.space:q} --summary {input.summary:q} --scan {input.scan:q}"
        " --judgement {output.judgement:q} &> {log:q}"


rule plot_experiment:
    """Figures 4 to 20: the clustering matrix, the best partition and the published one."""
    input:
        space=of_scenario(SCENARIO),
        summary=CHAIN_SUMMARY,
    output:
        figure=report(multiext("figures/clustering/{name}", *FIGURE_FORMATS), category="Clustering"),
    log:
        "logs/plot_experiment/{name}.log",
    conda:
        ENVIRONMENT
    resources:
        processors=1,
    params:
        command=python(
            "scripts/plot_experiment.py",
            entry=lambda w: experiments.entry(w.name),
            style=CONFIG.figures.style,
        ),
    shell:
        "{params.command} --space {input.space:q} --summary {input.summary:q}"
        " --figure {output.figure:q} &> {log:q}"


rule plot_diagnostics:
    """Draw the chains' traces, and the agreement with the paper against λ."""
    input:
        summary=CHAIN_SUMMARY,
        judgement=JUDGEMENT,
    output:
        traces="figures/clustering/traces/{name}.png",
        scan="figures/clustering/scans/{name}.png",
    log:
        "logs/plot_diagnostics/{name}.log",
    wildcard_constraints:
        name=one_of(experiments.judged),
    conda:
        ENVIRONMENT
    resources:
        processors=1,
    params:
        command=python(
            "scripts/plot_diagnostics.py",
            entry=lambda w: experiments.entry(w.name),
            style=CONFIG.figures.style,
        ),
    shell:
        "{params.command} --summary {input.summary:q} --judgement {input.judgement:q}"
        " --traces {output.traces:q} --scan {output.scan:q} &> {log:q}"


rule plot_traces:
    """Draw the chains' traces of an experiment that the paper does not have."""
    input:
        summary=CHAIN_SUMMARY,
    output:
        traces="figures/clustering/traces/{name}.png",
    log:
        "logs/plot_traces/{name}.log",
    conda:
        ENVIRONMENT
    params:
        command=python(
            "scripts/plot_diagnostics.py",
            entry=lambda w: experiments.entry(w.name),
            style=CONFIG.figures.style,
        ),
    shell:
        "{params.command} --summary {input.summary:q} --traces {output.traces:q} &> {log:q}"


ruleorder: plot_diagnostics > plot_traces


rule plot_scenarios:
    """Figure 3: the scenarios."""
    input:
        spaces=expand(SCENARIO, name=CLUSTERING.used_scenarios),
    output:
        figure=report(multiext("figures/scenarios", *FIGURE_FORMATS), category="Clustering"),
    log:
        "logs/plot_scenarios.log",
    conda:
        ENVIRONMENT
    params:
        command=python("scripts/plot_scenarios.py", style=CONFIG.figures.style),
    shell:
        "{params.command} --spaces {input.spaces:q} --figure {output.figure:q} &> {log:q}"


rule tabulate_parameters:
    """Tables 1 to 3: the settings of one scenario's experiments."""
    output:
        table=multiext("figures/tables/parameters_{name}", *TABLE_FORMATS),
    log:
        "logs/tabulate_parameters/{name}.log",
    conda:
        ENVIRONMENT
    params:
        command=python(
            "scripts/tabulate_parameters.py", entries=lambda w: experiments.entries(w.name)
        ),
    shell:
        "{params.command} --table {output.table:q} &> {log:q}"


rule tabulate_partitions:
    """List the partition that each figure shows."""
    input:
        spaces=expand(SCENARIO, name=[one.scenario for one in CLUSTERING.selected.values()]),
        summaries=expand(CHAIN_SUMMARY, name=list(CLUSTERING.selected)),
    output:
        table="figures/tables/best_partitions.csv",
    log:
        "logs/tabulate_partitions.log",
    conda:
        ENVIRONMENT
    params:
        command=python(
            "scripts/tabulate_partitions.py", calibrated=lambda w: experiments.calibrated()
        ),
    shell:
        "{params.command} --spaces {input.spaces:q} --summaries {input.summaries:q}"
        " --table {output.table:q} &> {log:q}"


rule report_clustering:
    """Gather the verdicts, diagnostics and captions of the experiments."""
    input:
        summaries=expand(CHAIN_SUMMARY, name=list(CLUSTERING.selected)),
        judgements=expand(JUDGEMENT, name=experiments.judged),
    output:
        claims="data/derived/claims/clustering.json",
        chapter="data/derived/chapters/clustering.json",
        calibration=multiext("figures/tables/calibration", *TABLE_FORMATS),
        diagnostics=multiext("figures/tables/chain_diagnostics", *TABLE_FORMATS),
    log:
        "logs/report_clustering.log",
    conda:
        ENVIRONMENT
    params:
        command=python("scripts/report_clustering.py", entries=lambda w: experiments.entries()),
    shell:
        "{params.command} --summaries {input.summaries:q} --judgements {input.judgements:q}"
        " --claims {output.claims:q} --chapter {output.chapter:q}"
        " --calibration {output.calibration:q} --diagnostics {output.diagnostics:q} &> {log:q}"


rule clustering:
    """Everything of the geCRP paper."""
    input:
        expand(rules.plot_experiment.output, name=list(CLUSTERING.selected)),
        expand(rules.plot_traces.output, name=list(CLUSTERING.selected)),
        expand(rules.plot_diagnostics.output.scan, name=experiments.judged),
        expand(rules.tabulate_parameters.output, name=CLUSTERING.used_scenarios),
        rules.plot_scenarios.output if CLUSTERING.selected else [],
        rules.tabulate_partitions.output,
        rules.report_clustering.output,
