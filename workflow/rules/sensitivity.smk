# How the verdicts change with the reading of the equations, the seed and the protocol.

from statecodes.pipeline.expected import result_settings
from statecodes.pipeline.variants import density_variants, describe_variants

SENSITIVITY = CONFIG.sensitivity
TRIALS = "data/derived/sensitivity/readings/{name}.json"
VARIED_BENCHMARK = "data/derived/sensitivity/benchmarks/{variant}/{name}/{block}.json"
DENSITY_VARIANTS = density_variants(CONFIG)
VARIANT_FILES = describe_variants(CONFIG, BENCHMARK, VARIED_BENCHMARK, len(BENCHMARK_BLOCKS))
HEAT_MAPS = expand("figures/sensitivity/{name}.png", name=["readings", "sweeps", "protocols"])


rule vary_reading:
    """Run the paper's experiments under one reading of its equations."""
    input:
        spaces=expand(SCENARIO, name=sorted(set(map(experiments.scenario, experiments.judged)))),
    output:
        trials=TRIALS,
    log:
        "logs/vary_reading/{name}.log",
    conda:
        ENVIRONMENT
    resources:
        processors=1,
    params:
        command=python(
            "scripts/vary_reading.py",
            reading=lambda w: CLUSTERING.readings[w.name],
            experiments=lambda w: list(map(experiments.trial, experiments.judged)),
            sweeps=SENSITIVITY.model_dump(include={"lambdas", "alphas", "repeats"})
            | {"chains": CLUSTERING.chains},
        ),
    shell:
        "{params.command} --name={wildcards.name:q} --spaces {input.spaces:q}"
        " --trials {output.trials:q} &> {log:q}"


rule vary_benchmark:
    """Run a block of splits of one data set under another seed or protocol."""
    input:
        dataset=DATASET,
    output:
        results=VARIED_BENCHMARK,
    log:
        "logs/vary_benchmark/{variant}/{name}/{block}.log",
    wildcard_constraints:
        variant="[^/]+",
    conda:
        ENVIRONMENT
    resources:
        processors=1,
    params:
        command=python(
            "scripts/run_benchmark.py",
            seed=lambda w: DENSITY_VARIANTS[w.variant].seed,
            settings=lambda w: DENSITY_VARIANTS[w.variant].density.benchmark(w.name),
            runs=lambda w: BENCHMARK_BLOCKS[int(w.block)],
        ),
    shell:
        "{params.command} --name={wildcards.name:q} --dataset {input.dataset:q}"
        " --results {output.results:q} &> {log:q}"


rule tabulate_sensitivity:
    """Write the tables of verdicts against readings, and the report's chapter."""
    input:
        trials=expand(TRIALS, name=CONFIG.tried_readings),
        benchmarks=sorted({file for variant in VARIANT_FILES for file in variant["files"]}),
    output:
        tidy=expand("figures/tables/sensitivity_{of}.csv", of=["clustering", "density", "claims"]),
        readings=multiext("figures/tables/sensitivity_readings", *TABLE_FORMATS),
        protocols=multiext("figures/tables/sensitivity_protocols", *TABLE_FORMATS),
        drawn="data/derived/sensitivity/verdicts.json",
        chapter="data/derived/chapters/sensitivity.json",
    log:
        "logs/tabulate_sensitivity.log",
    conda:
        ENVIRONMENT
    params:
        command=python(
            "scripts/tabulate_sensitivity.py",
            published=PUBLISHED_DENSITY,
            variants=VARIANT_FILES,
            images=HEAT_MAPS,
            settings=result_settings(REPORTED_CONFIG, "planning"),
        ),
    shell:
        "{params.command} --trials {input.trials:q} --tidy {output.tidy:q}"
        " --readings {output.readings:q} --protocols {output.protocols:q}"
        " --drawn {output.drawn:q} --chapter {output.chapter:q} &> {log:q}"


rule plot_sensitivity:
    """Draw the heat maps."""
    input:
        drawn=rules.tabulate_sensitivity.output.drawn,
    output:
        readings=multiext("figures/sensitivity/readings", *FIGURE_FORMATS),
        sweeps=multiext("figures/sensitivity/sweeps", *FIGURE_FORMATS),
        protocols=multiext("figures/sensitivity/protocols", *FIGURE_FORMATS),
    log:
        "logs/plot_sensitivity.log",
    conda:
        ENVIRONMENT
    params:
        command=python(
            "scripts/plot_sensitivity.py", reading=CLUSTERING.reading, style=CONFIG.figures.style
        ),
    shell:
        "{params.command} --drawn {input.drawn:q} --readings {output.readings:q}"
        " --sweeps {output.sweeps:q} --protocols {output.protocols:q} &> {log:q}"


SENSITIVITY_SHOWN = [rules.tabulate_sensitivity.output.chapter, *HEAT_MAPS]


rule sensitivity:
    """The verdicts under other readings, seeds and protocols, and the report with them in it."""
    input:
        rules.tabulate_sensitivity.output,
        rules.plot_sensitivity.output,
        "figures/report.html",
