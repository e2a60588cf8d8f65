# The library's defaults against the published protocol and other packages. Not part of `all`.

COMPARISON = "data/derived/comparisons/{name}/{method}.json"
COMPARED_SETS = [name for name in DENSITY.selected if name in UCI_SETS]


rule score_method:
    """Score one method on the first splits of one UCI set."""
    input:
        dataset=DATASET,
    output:
        results=COMPARISON,
    log:
        "logs/score_method/{name}/{method}.log",
    benchmark:
        "logs/score_method/{name}/{method}.tsv"
    conda:
        ENVIRONMENT
    resources:
        processors=1,
    params:
        command=python(
            "scripts/score_method.py",
            seed=CONFIG.seed,
            runs=CONFIG.compare.runs,
            n_train=lambda w: DENSITY.training_rows[w.name],
        ),
    shell:
        "{params.command} --name={wildcards.name:q} --method={wildcards.method:q}"
        " --dataset {input.dataset:q} --results {output.results:q} &> {log:q}"


rule tabulate_comparison:
    """Set the library's defaults against its peers."""
    input:
        comparisons=expand(COMPARISON, name=COMPARED_SETS, method=CONFIG.compare.methods),
    output:
        tidy="figures/tables/comparison.csv",
        summary=multiext("figures/tables/comparison_summary", *TABLE_FORMATS),
        losses=multiext("figures/tables/comparison_squared_loss", *TABLE_FORMATS),
    log:
        "logs/tabulate_comparison.log",
    conda:
        ENVIRONMENT
    params:
        command=python("scripts/tabulate_comparison.py"),
    shell:
        "{params.command} --comparisons {input.comparisons:q} --tidy {output.tidy:q}"
        " --summary {output.summary:q} --losses {output.losses:q} &> {log:q}"


rule compare:
    """The estimators against their peers."""
    input:
        rules.tabulate_comparison.output,
