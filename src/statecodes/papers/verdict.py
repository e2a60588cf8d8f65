"""A verdict on one published claim, and the files that carry verdicts between jobs."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from statecodes.storage import load_json, save_json

# "not measured" is for a claim whose data set could not be fetched.
Verdict = Literal["reproduced", "partly", "not reproduced", "not measured"]
Departure = Literal["none", "calibrated setting", "changed equation"]
Control = Literal["passes", "partly", "fails", "not measured"]

CONTROL_OF: dict[Verdict, Control] = {
    "reproduced": "passes",
    "partly": "partly",
    "not reproduced": "fails",
    "not measured": "not measured",
}


@dataclass(frozen=True)
class Claim:
    """`claim` is a short name, such as "OS1". `rule` says in a sentence how it was judged.

    `calibrated` means that something was chosen to match the paper, and `changed_equation` that it
    was more than a setting. `caveat` says where the verdict shows less than it seems to.
    `control` is how a null model fares under the same checks, and `control_result` what it gives.
    """

    claim: str
    published: str
    measured: str
    verdict: Verdict
    rule: str
    calibrated: bool = False
    changed_equation: bool = False
    caveat: str = ""
    control: Control = "not measured"
    control_result: str = ""

    @property
    def is_earned(self) -> bool:
        """Whether the method passes a test that the null model does not."""
        return self.verdict == "reproduced" and self.control in ("partly", "fails")

    @property
    def departure(self) -> Departure:
        if self.changed_equation:
            return "changed equation"
        return "calibrated setting" if self.calibrated else "none"


def save_claims(path: str | Path, claims: Iterable[Claim]) -> None:
    save_json(path, "claims", 1, {"claims": [asdict(claim) for claim in claims]})


def load_claims(path: str | Path) -> list[Claim]:
    return [Claim(**fields) for fields in load_json(path, "claims", 1)["claims"]]
