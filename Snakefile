# Regenerate both papers: `snakemake --cores 8`. A target makes only a part, and what it needs:
#
#   clustering, density, planning, own, compare         one branch
#   sensitivity                                         the verdicts under other readings and seeds
#   control                                             the controller against its peers
#   figure_3 to figure_20, table_1 to table_3           of the geCRP paper
#   figure_11_1, figure_11_2, table_11_1, table_11_2    of the slides
#   OS1 to ToH6, or any experiment of the config        its figure
#
# docs/guides/workflow.md describes them.


include: "workflow/rules/common.smk"
include: "workflow/rules/functions.smk"
include: "workflow/rules/clustering.smk"
include: "workflow/rules/planning.smk"
include: "workflow/rules/datasets.smk"
include: "workflow/rules/density.smk"
include: "workflow/rules/sensitivity.smk"
include: "workflow/rules/compare.smk"
include: "workflow/rules/control.smk"
include: "workflow/rules/own.smk"
include: "workflow/rules/report.smk"


rule all:
    """Both papers, your own entries, and the report."""
    default_target: True
    input:
        rules.clustering.input,
        rules.density.input,
        rules.planning.input,
        rules.own.input,
        rules.tabulate_claims.output,
        rules.write_report.output,


# Last, so that the name of an experiment never takes that of a rule.
include: "workflow/rules/targets.smk"
