"""An open home."""

from typing import Any, Literal, cast

from analysis.attributes.report import Analysis
from analysis.examples import ExampleFigure
from analysis.scores.report import ScoreReport
from analysis.studies.report import Report
from refstudy.arguments import File, Names, checked
from refstudy.data import Data
from refstudy.frames import plain
from refstudy.study import Study


class Project(Data):
    """A home, as `refstudy.open` gives it. Each method does what the command of its name does.

    Long work runs in the call, and shows its progress. If it is interrupted, the same call resumes it.
    """

    @checked
    def train(
        self,
        dataset: str,
        model: str,
        *,
        start: str | None = None,
        start_dataset: str | None = None,
        train_split: str | None = None,
        val_split: str | None = None,
        device: str = "auto",
        queue: bool = False,
        **settings: Any,
    ) -> None:
        """Train a speaker or a listener. `start` is the command's --from, and `settings` are such as arch."""
        self._process.call("systems.train", locals() | {"settings": plain(settings)})

    @checked
    def generate(
        self,
        dataset: str,
        model: str,
        *,
        split: str,
        system: str,
        decoder: str | None = None,
        sweep: bool = False,
        n: int | None = None,
        seed: int = 1,
        rerank: str | None = None,
        keep: int | None = None,
        rerank_endpoint: str | None = None,
        replace: bool = False,
        preview: int | None = None,
        dry_run: bool = False,
        device: str = "auto",
        queue: bool = False,
        **options: Any,
    ) -> None:
        """Describe a split with a model or by rule, as a system. `options` are the speaker's own."""
        self._process.call("systems.generate", locals() | {"options": plain(options)})

    @checked
    def score(
        self,
        dataset: str,
        systems: Names,
        *,
        split: str,
        slow_metrics: bool = True,
        listener: str | None = None,
        endpoint: str | None = None,
        device: str = "auto",
        out: File | None = None,
    ) -> ScoreReport:
        """Score systems against the references, and compare them. `slow_metrics=False` skips METEOR."""
        return cast(ScoreReport, self._process.call("systems.score", locals()))

    @checked
    def analyse(
        self,
        dataset: str,
        systems: Names | None = None,
        *,
        split: str | None = None,
        words: File | None = None,
        out: File | None = None,
    ) -> Analysis:
        """Show which attributes and words people use to refer, and any systems beside them."""
        return cast(Analysis, self._process.call("systems.analyse", locals()))

    @checked
    def examples(
        self,
        dataset: str,
        systems: Names,
        *,
        targets: list[str | int] | None = None,
        gap: bool | str = False,
        score: str | None = None,
        study: str | None = None,
        split: Names | None = None,
        count: int | None = None,
        seed: int | None = None,
        width: Literal["page", "column"] | None = None,
        title: str | None = None,
        name: str | None = None,
        out: File | None = None,
    ) -> ExampleFigure:
        """Draw targets with each system's text: these `targets`, those of the widest `gap`, or any.

        `gap` names a score, or is True beside `study`.
        """
        return cast(ExampleFigure, self._process.call("papers.examples", locals()))

    @checked
    def new_experiment(self, paper: str, datasets: Names, *, size: str = "small") -> str:
        """Give the text of a ready experiment file for a paper."""
        return cast(str, self._process.call("papers.new_experiment", locals()))

    @checked
    def run_experiment(
        self,
        file: File,
        out: File | None = None,
        *,
        only: Names | None = None,
        workers: int = 1,
        device: str = "auto",
        queue: bool = False,
        dry_run: bool = False,
    ) -> Report:
        """Do what an experiment file still lacks, and give its tables and figures. `out` gets their files.

        After `dry_run`, or while what was sent to the `queue` is unfinished, the report lists the steps.
        """
        return cast(Report, self._process.call("papers.run_experiment", locals()))

    @checked
    def create_study(self, file: File | None = None, **keys: Any) -> Study:
        """Store a draft from a study file, or from its keys as keywords, which replace a file's own."""
        return self._create("study", file, keys)

    @checked
    def create_game(self, file: File | None = None, **keys: Any) -> Study:
        """Store a draft of a ReferIt game, as `create_study` does of a study."""
        return self._create("game", file, keys)

    @checked
    def study(self, name: str) -> Study:
        """Find a study, a game or imported judgments."""
        self._process.call("studies.require", {"name": name})
        return Study(self._process, name)

    def _create(self, noun: str, file: File | None, keys: dict[str, Any]) -> Study:
        name = self._process.call("studies.create", {"noun": noun, "file": file, "given": plain(keys)})
        return Study(self._process, name)
