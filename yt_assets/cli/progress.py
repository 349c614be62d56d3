"""Progress bars on a terminal, and plain lines elsewhere."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from yt_assets import api, text
from yt_assets.cli.output import warn

_PLAIN_EVERY_S = 10


class _Lines(api.Watcher):
    def __init__(self, on_finished: Callable[[api.Outcome], None]) -> None:
        self._on_finished = on_finished
        self._said_at = time.monotonic()
        self._done = self._total = 0

    def progress(self, subject: str, task: str, done: float, total: float) -> None:
        if time.monotonic() - self._said_at > _PLAIN_EVERY_S:
            self._said_at = time.monotonic()
            warn(f"{subject} {task} {done / max(total, 1):.0%}")

    def planned(self, video_ids: list[str]) -> None:
        self._done, self._total = 0, len(video_ids)
        if len(video_ids) > 1:
            warn(f"Working on {len(video_ids):,} videos.")

    def finished(self, outcome: api.Outcome) -> None:
        self._done += 1
        if 1 < self._total >= self._done:  # on stderr, since scripts read the lines of stdout
            warn(f"[{self._done}/{self._total}] {outcome.title or outcome.video_id}")
        self._on_finished(outcome)


class _Bars(_Lines):
    def __init__(self, on_finished: Callable[[api.Outcome], None]) -> None:
        from rich import progress
        from rich.console import Console
        from rich.table import Column

        super().__init__(on_finished)
        self.bars = progress.Progress(
            progress.SpinnerColumn(),
            progress.TextColumn("{task.description}", markup=False, table_column=Column(min_width=34, no_wrap=True)),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True, soft_wrap=True),
            transient=True,
            speed_estimate_period=600,  # Whisper reports seldom, and videos differ
            redirect_stdout=sys.stdout.isatty(),
        )
        self._whole = self.bars.add_task("starting", total=None)
        self._tasks: dict[str, tuple[str, progress.TaskID]] = {}

    def planned(self, video_ids: list[str]) -> None:
        self._drop("")
        self.bars.update(self._whole, description=text.counted(len(video_ids), "video"), total=len(video_ids))

    def progress(self, subject: str, task: str, done: float, total: float) -> None:
        if self._tasks.get(subject, ("",))[0] != task:
            self._drop(subject)
            self._tasks[subject] = task, self.bars.add_task(f"{subject} {task}".strip(), total=None)
        self.bars.update(self._tasks[subject][1], completed=done, total=total if total > 1 else None)

    def finished(self, outcome: api.Outcome) -> None:
        self._drop(outcome.video_id)
        self.bars.advance(self._whole)
        super().finished(outcome)

    def _drop(self, subject: str) -> None:
        if shown := self._tasks.pop(subject, None):
            self.bars.remove_task(shown[1])


@contextmanager
def watching(on_finished: Callable[[api.Outcome], None] = lambda outcome: None) -> Iterator[api.Watcher]:
    if not sys.stderr.isatty():
        yield _Lines(on_finished)
        return
    watcher = _Bars(on_finished)
    with watcher.bars:
        yield watcher
