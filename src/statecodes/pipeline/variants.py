"""The runs of Table 11.1 that the `sensitivity` target asks for."""

from typing import Any, NamedTuple

from statecodes.datasets.catalogue import UCI_SETS
from statecodes.pipeline.config.density import DensityConfig
from statecodes.pipeline.config.root import Config


class Variant(NamedTuple):
    seed: int
    density: DensityConfig
    undone: bool


def density_variants(config: Config) -> dict[str, Variant]:
    """Return the config's seed and those that follow it, and then each choice undone."""
    seeds = range(config.seed, config.seed + config.sensitivity.master_seeds)
    variants = {f"seed {seed}": Variant(seed, config.density, False) for seed in seeds}
    for name, changes in config.sensitivity.undone.items():
        if changes is not None:
            variants[name] = Variant(config.seed, changes.applied_to(config.density), True)
    return variants


def describe_variants(config: Config, usual: str, varied: str, n_blocks: int) -> list[Any]:
    """List each variant with its files. A row that it leaves as it is takes the `usual` ones."""

    def pattern(variant: Variant, name: str) -> str:
        is_same = variant.density.benchmark(name) == config.density.benchmark(name)
        return usual if is_same and variant.seed == config.seed else varied

    return [
        {
            "name": label,
            "seed": variant.seed,
            "undone": variant.undone,
            "files": [
                pattern(variant, name).format(variant=label, name=name, block=block)
                for name in config.density.selected
                if name in UCI_SETS
                for block in range(n_blocks)
            ],
        }
        for label, variant in density_variants(config).items()
    ]
