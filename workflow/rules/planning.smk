# Does each clustering suit its own planning task?

PLANNING = "data/derived/planning/{name}.npz"
PLANNING_RESULTS = expand(PLANNING, name=CONFIG.planning.selected)


rule measure_planning:
    """Run every clustering and baseline on every task, in one space."""
    output:
        results=PLANNING,
    log:
        "logs/measure_planning/{name}.log",
    benchmark:
        "logs/measure_planning/{name}.tsv"
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        processors=1,
    params:
        command=python(
            "scripts/measure_planning.py",
            seed=CONFIG.seed,
            settings=lambda w: CONFIG.planning.job(w.name),
        ),
    shell:
        "{params.command} --results {output.results:q} &> {log:q}"


rule plot_planning:
    """Draw clustering against task, and search saved against route length."""
    input:
        results=PLANNING_RESULTS,
    output:
        pairings=report(multiext("figures/planning/pairings", *FIGURE_FORMATS), category="Planning"),
        suitability=report(
            multiext("figures/planning/clustering_by_task", *FIGURE_FORMATS), category="Planning"
        ),
        trade_off=report(
            multiext("figures/planning/search_by_length", *FIGURE_FORMATS), category="Planning"
        ),
    log:
        "logs/plot_planning.log",
    conda:
        ENVIRONMENT
    params:
        command=python("scripts/plot_planning.py", style=CONFIG.figures.style),
    shell:
        "{params.command} --results {input.results:q} --pairings {output.pairings:q}"
        " --suitability {output.suitability:q} --trade-off {output.trade_off:q} &> {log:q}"


rule judge_planning:
    """Write planning.csv, the five verdicts and the report's chapter."""
    input:
        results=PLANNING_RESULTS,
    output:
        table="figures/tables/planning.csv",
        claims="data/derived/claims/planning.json",
        chapter="data/derived/chapters/planning.json",
    log:
        "logs/judge_planning.log",
    conda:
        ENVIRONMENT
    params:
        command=python(
            "scripts/judge_planning.py",
            published=Path("data/published/planning.yaml"),
            images={name: files[0] for name, files in rules.plot_planning.output.items()},
        ),
    shell:
        "{params.command} --results {input.results:q} --table {output.table:q}"
        " --claims {output.claims:q} --chapter {output.chapter:q} &> {log:q}"


rule planning:
    """The planning experiment."""
    input:
        rules.plot_planning.output,
        rules.judge_planning.output,
