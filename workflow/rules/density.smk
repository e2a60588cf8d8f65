# Dimension reduction and conditional densities: Figures 11.1 and 11.2, Tables 11.1 and 11.2.

from statecodes.pipeline.blocks import blocks

DENSITY = CONFIG.density
BENCHMARK_BLOCKS = blocks(DENSITY.runs, DENSITY.runs_per_job)
ARTIFICIAL_BLOCKS = blocks(DENSITY.artificial.runs, DENSITY.runs_per_job)
BENCHMARK = "data/derived/benchmarks/{name}/{block}.json"
ARTIFICIAL = "data/derived/artificial/{name}/{block}.json"
ALL_BENCHMARKS = expand(BENCHMARK, name=DENSITY.selected, block=range(len(BENCHMARK_BLOCKS)))
PLOTTED_ARTIFICIAL = expand(ARTIFICIAL, name=["a", "b"], block=range(len(ARTIFICIAL_BLOCKS)))
# Whether SCE beats SMI on (a) depends on the scaling, which the slides do not give.
ALL_ARTIFICIAL = PLOTTED_ARTIFICIAL + expand(
    ARTIFICIAL, name="a_standardised", block=range(len(ARTIFICIAL_BLOCKS))
)
PUBLISHED_DENSITY = Path("data/published/density.yaml")


rule run_benchmark:
    """Run the published protocol on a block of splits of one data set."""
    input:
        dataset=DATASET,
    output:
        results=BENCHMARK,
    log:
        "logs/run_benchmark/{name}/{block}.log",
    benchmark:
        "logs/run_benchmark/{name}/{block}.tsv"
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        processors=1,
    params:
        command=python(
            "scripts/run_benchmark.py",
            seed=CONFIG.seed,
            settings=lambda w: DENSITY.benchmark(w.name),
            runs=lambda w: BENCHMARK_BLOCKS[int(w.block)],
        ),
    shell:
        "{params.command} --name={wildcards.name:q} --dataset {input.dataset:q}"
        " --results {output.results:q} &> {log:q}"


rule run_artificial:
    """Run the published protocol on a block of draws of one artificial set."""
    output:
        results=ARTIFICIAL,
    log:
        "logs/run_artificial/{name}/{block}.log",
    benchmark:
        "logs/run_artificial/{name}/{block}.tsv"
    conda:
        ENVIRONMENT
    resources:
        processors=1,
    params:
        command=python(
            "scripts/run_artificial.py",
            seed=CONFIG.seed,
            protocol=DENSITY.artificial_protocol,
            runs=lambda w: ARTIFICIAL_BLOCKS[int(w.block)],
            sizes=sorted(set(DENSITY.artificial.training_rows)),
            test_rows=DENSITY.artificial.test_rows,
        ),
    shell:
        "{params.command} --name={wildcards.name:q} --results {output.results:q} &> {log:q}"


rule fit_illustrations:
    """Fit the densities that Figure 11.1 draws."""
    output:
        densities="data/derived/illustrations.npz",
    log:
        "logs/fit_illustrations.log",
    conda:
        ENVIRONMENT
    params:
        command=python(
            "scripts/fit_illustrations.py",
            seed=CONFIG.seed,
            protocol=DENSITY.artificial_protocol,
            rows=DENSITY.artificial.illustration_rows,
        ),
    shell:
        "{params.command} --densities {output.densities:q} &> {log:q}"


rule plot_illustrations:
    """Figure 11.1: densities with and without reduction."""
    input:
        densities=rules.fit_illustrations.output.densities,
    output:
        figure=report(
            multiext("figures/density/figure_11_1", *FIGURE_FORMATS), category="Densities"
        ),
    log:
        "logs/plot_illustrations.log",
    conda:
        ENVIRONMENT
    params:
        command=python("scripts/plot_illustrations.py", style=CONFIG.figures.style),
    shell:
        "{params.command} --densities {input.densities:q} --figure {output.figure:q} &> {log:q}"


rule plot_artificial:
    """Figure 11.2: errors on the artificial sets."""
    input:
        artificial=PLOTTED_ARTIFICIAL,
    output:
        figure=report(
            multiext("figures/density/figure_11_2", *FIGURE_FORMATS), category="Densities"
        ),
    log:
        "logs/plot_artificial.log",
    conda:
        ENVIRONMENT
    params:
        command=python("scripts/plot_artificial.py", seed=CONFIG.seed, style=CONFIG.figures.style),
    shell:
        "{params.command} --artificial {input.artificial:q} --figure {output.figure:q} &> {log:q}"


rule plot_benchmarks:
    """Draw the published cells of Tables 11.1 and 11.2 against ours."""
    input:
        benchmarks=ALL_BENCHMARKS,
    output:
        errors=report(
            multiext("figures/density/errors_against_published", *FIGURE_FORMATS),
            category="Densities",
        ),
        dimensions=report(
            multiext("figures/density/dimensions_against_published", *FIGURE_FORMATS),
            category="Densities",
        ),
    log:
        "logs/plot_benchmarks.log",
    conda:
        ENVIRONMENT
    params:
        command=python(
            "scripts/plot_benchmarks.py", published=PUBLISHED_DENSITY, style=CONFIG.figures.style
        ),
    shell:
        "{params.command} --benchmarks {input.benchmarks:q} --errors {output.errors:q}"
        " --dimensions {output.dimensions:q} &> {log:q}"


rule tabulate_density:
    """Tables 11.1 and 11.2, and the tidy tables behind them."""
    input:
        benchmarks=ALL_BENCHMARKS,
    output:
        errors="figures/tables/density_error.csv",
        dimensions="figures/tables/subspace_dimension.csv",
        table_11_1=multiext("figures/tables/table_11_1", *TABLE_FORMATS),
        table_11_2=multiext("figures/tables/table_11_2", *TABLE_FORMATS),
    log:
        "logs/tabulate_density.log",
    conda:
        ENVIRONMENT
    params:
        command=python("scripts/tabulate_density.py"),
    shell:
        "{params.command} --benchmarks {input.benchmarks:q} --errors {output.errors:q}"
        " --dimensions {output.dimensions:q} --table-11-1 {output.table_11_1:q}"
        " --table-11-2 {output.table_11_2:q} &> {log:q}"


rule tabulate_artificial:
    """The values behind Figure 11.2."""
    input:
        artificial=ALL_ARTIFICIAL,
    output:
        table="figures/tables/artificial_error.csv",
    log:
        "logs/tabulate_artificial.log",
    conda:
        ENVIRONMENT
    params:
        command=python("scripts/tabulate_artificial.py"),
    shell:
        "{params.command} --artificial {input.artificial:q} --table {output.table:q} &> {log:q}"


rule judge_density:
    """Write the verdicts on the slides' claims, and the report's chapter."""
    input:
        benchmarks=ALL_BENCHMARKS,
        artificial=ALL_ARTIFICIAL,
    output:
        claims="data/derived/claims/density.json",
        chapter="data/derived/chapters/density.json",
    log:
        "logs/judge_density.log",
    conda:
        ENVIRONMENT
    params:
        command=python(
            "scripts/judge_density.py",
            published=PUBLISHED_DENSITY,
            images={
                "illustrations": rules.plot_illustrations.output.figure[0],
                "errors": rules.plot_artificial.output.figure[0],
                "error_cells": rules.plot_benchmarks.output.errors[0],
                "dimension_cells": rules.plot_benchmarks.output.dimensions[0],
            },
        ),
    shell:
        "{params.command} --benchmarks {input.benchmarks:q} --artificial {input.artificial:q}"
        " --claims {output.claims:q} --chapter {output.chapter:q} &> {log:q}"


rule density:
    """Everything of the slides."""
    input:
        rules.plot_illustrations.output,
        rules.plot_artificial.output,
        rules.plot_benchmarks.output,
        rules.tabulate_density.output,
        rules.tabulate_artificial.output,
        rules.judge_density.output,
