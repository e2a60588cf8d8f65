import pytest
import yaml
from snakemake.utils import update_config

from statecodes.commands.bundle import WORKFLOW_ROOT
from statecodes.errors import InputError
from statecodes.pipeline.config.load import validate
from statecodes.pipeline.config.root import Config
from statecodes.pipeline.own_files import SECTIONS, OwnFiles
from statecodes.pipeline.variants import describe_variants


def shipped(path="config.yaml"):
    return yaml.safe_load((WORKFLOW_ROOT / path).read_bytes())


def check(changes):
    config = shipped()
    update_config(config, yaml.safe_load(changes))
    checked = validate(Config, config)
    for section in SECTIONS:
        for name in getattr(checked, section):
            OwnFiles(checked, is_made=lambda _: False).entry(section, name)
    return checked


def test_the_shipped_config_holds_both_papers_uncut():
    config = check("{}")
    assert len(config.clustering.selected) == 17
    assert (config.clustering.chains, config.clustering.sweeps) == (25, 50)
    assert (len(config.density.selected), config.density.runs) == (14, 10)
    assert config.density.artificial.runs == 20


def test_the_shipped_config_shows_every_key():
    config, written = check("{}"), shipped()
    assert set(written) == set(Config.model_fields)
    for key in written.keys() - {"seed", "note", *SECTIONS}:
        assert set(written[key]) == set(type(getattr(config, key)).model_fields)


def test_a_number_that_yaml_reads_as_text_is_a_number():
    config = check("clustering: {experiments: {OS1: {lambda: 1e-3}}}")
    assert config.clustering.experiments["OS1"].scale == 0.001


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ("sead: 1", "sead: unknown key. Did you mean 'seed'?"),
        (
            "clustering: {experiments: {OS1: {lamda: 1}}}",
            "OS1.lamda: unknown key. Did you mean 'lambda'?",
        ),
        (
            "clustering: {experiments: {OS3: {goals: [26]}}}",
            "experiments.OS3: open_space: has no state '26'",
        ),
        (
            "clustering: {experiments: {OS3: {alpha: -0.1}}}",
            "OS3.alpha: should be greater than 0, not -0.1",
        ),
        ("clustering: {experiments: {OS3: {alpha: .nan}}}", "OS3.alpha: should be a finite number"),
        ("density: {only: [yatch]}", "only: 'yatch' is unknown. Did you mean 'yacht'?"),
        (
            "density: {training_rows: {servo: 167}}",
            "training_rows.servo: leaves none of its 167 rows",
        ),
        ("density: {protocol: {n_fold: 3}}", "Did you mean 'n_folds'?"),
        ("density: {protocol: {n_folds: 1}}", "density.protocol: n_folds must be"),
        ("density: {robot_protocol: {patience: 0}}", "patience must be"),
        ("clustering: {reading: author}", "Did you mean 'authors'?"),
        ("clustering: {readings: {mine: {bits: 2}}}", "readings.mine: key: 'bits' is unknown"),
        ("clustering: {readings: {mine: {bits_per_move: 0}}}", "bits_per_move must be"),
        ("sensitivity: {readings: [hop]}", "Did you mean 'hops'?"),
        ("sensitivity: {undone: {a: {protocol: {scaling: unit}}}}", "scaling"),
        ("compare: {methods: [ngbost]}", "Did you mean 'ngboost'?"),
        ("data: 3", "data: should hold `key: value` lines"),
        ("own_spaces: {a: {file: lost.txt}}", "own_spaces.a: lost.txt: no such file."),
        ("own_spaces: {a: {file: data/scenarios/four_rooms.txt, goals: '0,0'}}", "own_spaces.a: "),
        ("own_spaces: {a: {file: data/scenarios/four_rooms.txt, lag: 2}}", "needs a log of visits"),
        ("own_spaces: {a: {file: data/scenarios/four_rooms.txt, clusters: 105}}", "too few for"),
        ("own_spaces: {../a: {file: data/scenarios/four_rooms.txt}}", "no slash"),
        ("planning: {spaces: {Maze: {kind: four_rooms}}}", "'maze' and 'Maze' are one file name"),
        ("figures: {formats: [gif]}", "should be 'png', 'pdf' or 'svg'"),
        ("figures: {font: DejaVu Serf}", "Did you mean 'DejaVu Serif'?"),
        ("own_tables: {<logs>: {file: config.yaml, targets: y}}", "take <logs> in a file name"),
    ],
)
def test_a_fault_is_named(changes, message):
    with pytest.raises(InputError) as error:
        check(changes)
    assert message in str(error.value)


def test_an_own_table_is_checked_against_its_file_whenever_that_changes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".snakemake").mkdir()
    rows = "".join(f"{n},{n * n % 17}.5\n" for n in range(40))
    entry = "own_tables: {mixes: {file: rows.csv, targets: strength}}"
    (tmp_path / "rows.csv").write_text("age,strength\n" + rows)
    check(entry)
    (tmp_path / "rows.csv").write_text("age,strenght\n" + rows)
    with pytest.raises(InputError, match=r"own_tables\.mixes: rows\.csv.*'strenght'"):
        check(entry)


def test_a_scenario_may_be_any_file_of_states(tmp_path):
    (tmp_path / "moves.csv").write_text("source,target\na,b\nb,c\n")
    config = check(
        f"""clustering:
          scenarios: {{line: {{file: {tmp_path}/moves.csv}}}}
          experiments: {{OS3: {{scenario: line, goals: c}}}}
        """
    )
    assert config.clustering.tasks["OS3"] == {"start": None, "goals": [2]}


def test_a_variant_shares_the_rows_that_it_does_not_change():
    variants = describe_variants(check("{}"), "usual {name}", "varied {name}", 1)
    varied = {one["name"]: [f for f in one["files"] if f.startswith("varied")] for one in variants}
    assert [one["seed"] for one in variants if not one["undone"]] == [0, 1, 2, 3, 4]
    assert (varied["seed 0"], len(varied["seed 1"]), len(varied["early_stop"])) == ([], 11, 11)
    assert varied["wine_quality"] == ["varied white_wine", "varied red_wine"]
