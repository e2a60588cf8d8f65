# The table of verdicts, and the report that gathers everything.

BRANCHES = ["clustering", "density", "planning"]
CLAIMS = expand("data/derived/claims/{branch}.json", branch=BRANCHES)
CHAPTERS = expand("data/derived/chapters/{branch}.json", branch=BRANCHES)


rule tabulate_claims:
    """Gather every verdict in one table."""
    input:
        claims=CLAIMS,
    output:
        table="figures/tables/claims.csv",
    log:
        "logs/tabulate_claims.log",
    conda:
        ENVIRONMENT
    params:
        command=python("scripts/tabulate_claims.py"),
    shell:
        "{params.command} --claims {input.claims:q} --table {output.table:q} &> {log:q}"


rule write_report:
    """Write the report: one HTML file, with a drawing of the workflow."""
    input:
        claims=CLAIMS,
        chapters=[*CHAPTERS, *OWN_CHAPTERS],
        downloads=expand(DOWNLOAD, name=COMPARED_SETS),
        figures=[
            *rules.clustering.input,
            *rules.density.input,
            *rules.planning.input,
            *rules.own.input,
        ],
        sensitivity=asked_sensitivity,
    output:
        report="figures/report.html",
        graph="figures/workflow.png",
    log:
        "logs/write_report.log",
    conda:
        ENVIRONMENT
    params:
        command=python(
            "scripts/write_report.py",
            config=REPORTED_CONFIG,
            style=CONFIG.figures.style,
            sensitivity=lambda w: asked_sensitivity(w) or existing_sensitivity(),
        ),
    shell:
        "{params.command} --claims {input.claims:q} --chapters {input.chapters:q}"
        " --downloads {input.downloads:q} --report {output.report:q} --graph {output.graph:q}"
        " &> {log:q}"
