import os
from functools import partial

import pytest

pytestmark = pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")

# Each job says whether it met the other, for which it waits some tenths of a second.
RULE = """
rule meet:
    output:
        "met_{name}",
    resources:
        processors=1,
    shell:
        "touch here_{wildcards.name}; for i in $(seq PATIENCE); do"
        " if [ -e here_a -a -e here_b ]; then touch both; break; fi; sleep 0.1; done;"
        " touch {output}; [ -e both ] || rm here_{wildcards.name}"
"""


@pytest.mark.parametrize(
    ("options", "patience", "meet"), [([], 10, False), (["--resources", "processors=2"], 600, True)]
)
def test_heavy_jobs_share_a_processor_only_when_asked(project, options, patience, meet):
    project.append("Snakefile", RULE.replace("PATIENCE", str(patience)))
    on_one = partial(os.sched_setaffinity, 0, [min(os.sched_getaffinity(0))])
    project.run("met_a", "met_b", "--cores=8", *options, preexec_fn=on_one)
    assert (project / "both").exists() == meet
