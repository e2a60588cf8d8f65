import pytest
from snakemake.api import Workflow
from snakemake.dag import DAG

from statecodes.pipeline.private_parts import check_snakemake


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda patch: patch.delattr(DAG, "update_needrun"), "DAG.update_needrun"),
        (lambda patch: patch.setattr(DAG, "postprocess", lambda dag: None), "DAG.postprocess"),
        (lambda patch: patch.delattr(Workflow, "touch"), "workflow.touch"),
    ],
)
def test_a_part_that_has_gone_or_is_no_longer_used_stops_the_run(change, named, monkeypatch):
    with pytest.raises(SystemExit) as before:
        check_snakemake(Workflow)  # The class lacks what only a running workflow has.
    assert named not in str(before.value)
    change(monkeypatch)
    with pytest.raises(SystemExit, match=rf"{named}.* Nothing was run"):
        check_snakemake(Workflow)
