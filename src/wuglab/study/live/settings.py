"""The settings of a live study."""

from dataclasses import dataclass

from wuglab.errors import require
from wuglab.study.steering import Steering


@dataclass(frozen=True, kw_only=True)
class Settings(Steering):
    """Steering, and how the work is handed out.

    Parameters
    ----------
    title
        The name that annotators see.
    total
        The most judgments that the app may collect, shared out among the words.
    overlap
        The share of pairs that several people judge, to measure agreement; more at a person's start.
    expiry_minutes
        How long an unanswered pair stays with one person.
    guidelines
        Markdown that replaces the built-in guidelines; for a command, a UTF-8 file of it.
    pass_mark
        The share of the tutorial's examples that a person must answer as expected, such as 0.7.
    """

    title: str = "Word meaning study"
    total: int | None = None
    overlap: float = 0.05
    expiry_minutes: float = 15
    guidelines: str = ""
    pass_mark: float = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.total is None or self.total >= 1, "the total must be at least 1")
        require(0 <= self.overlap <= 1, "the overlap is a share between 0 and 1")
        require(0 <= self.pass_mark <= 1, "the pass mark is a share between 0 and 1, such as 0.7")
        require(0 < self.expiry_minutes <= 1e6, "the expiry must be a positive number of minutes")
        require(
            all(isinstance(name, str) for name in (self.sampler, self.clusterer, self.stopping)),
            "a study file holds strategies by name; give your own objects to its Planner",
        )
