"""The workers as a speech engine: hands a recording's speech to one, and to another if that one dies."""

import sys
import time
from collections.abc import Sequence

import dagster as dg
from dagster._core.code_pointer import ModuleCodePointer
from dagster._core.definitions.reconstruct import bootstrap_standalone_recon_job

from yt_assets.errors import FailureKind, SourceError, YtError
from yt_assets.records import Progress
from yt_assets.settings import Settings
from yt_assets.speech.cluster import job
from yt_assets.speech.cluster.job import Heartbeat
from yt_assets.speech.cluster.servers import explaining_outages, list_workers, open_instance
from yt_assets.speech.cluster.shared_files import SharedFiles
from yt_assets.speech.engine import Word
from yt_assets.speech.windows import Window

_DIGEST_TAG = "yt/digest"
_Status = dg.DagsterRunStatus
_ATTEMPTS = 3
_HEARTBEATS_IN_PATIENCE = 12  # no more, since each query costs PostgreSQL a new process
_TICK_S = 0.3
_ANSWER_WITHIN_S = 5


class Cluster:
    """If this process stops, the worker goes on, and the next call takes up its run or its result."""

    workers, batch_size = 1, sys.maxsize  # a recording goes to one worker, whole

    def __init__(self, settings: Settings, video_id: str, names: list[str]) -> None:
        self._settings, self._video_id, self._names = settings, video_id, names
        self.name = f"cluster {settings.whisper_model} {settings.parakeet_langs} {names}"

    def transcribe(self, windows: Sequence[Window], progress: Progress) -> list[list[Word]]:
        progress("handing it to the workers", 0, 1)
        with explaining_outages(self._settings):
            instance = open_instance(self._settings, "home")
            files = SharedFiles.holding(self._settings, self._video_id, self.name, windows)
            return RemoteTranscription(instance, self._settings, files, self._names, progress).run()


class RemoteTranscription:
    def __init__(
        self, instance: dg.DagsterInstance, settings: Settings, files: SharedFiles, names: list[str], progress: Progress
    ) -> None:
        self._instance, self._settings, self._files, self._progress = instance, settings, files, progress
        self._names = names
        self._heartbeat_every_s = settings.cluster_patience_s / _HEARTBEATS_IN_PATIENCE

    def run(self) -> list[list[Word]]:
        attempts = 0
        while not (words := self._files.result()):
            if (attempts := attempts + 1) > _ATTEMPTS:
                raise YtError(f"{_ATTEMPTS} times, its worker stopped before the end. See the workers' output.")
            self._follow(self._run_under_way() or self._launch())
        self._prune()
        return words

    def _run_under_way(self) -> str | None:
        ours = dg.RunsFilter(tags={_DIGEST_TAG: self._files.digest}, statuses=[_Status.STARTING, _Status.STARTED])
        return next(iter(self._instance.get_run_ids(ours, limit=1)), None)

    def _launch(self) -> str:
        self._workers(limit=1)
        order = job.RecordingConfig(
            video_id=self._files.folder.name,
            digest=self._files.digest,
            model=self._settings.whisper_model,
            parakeet_langs=self._settings.parakeet_langs,
            names=self._names,
            heartbeat_every_s=self._heartbeat_every_s,
        )
        # With no working folder, since the workers have their own installations.
        code = bootstrap_standalone_recon_job(ModuleCodePointer(job.__name__, job.whisper.name, None))
        run = self._instance.create_run_for_job(
            job.whisper,
            run_config={
                "ops": {job.transcribe_recording.name: {"config": order.model_dump()}},
                "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
            },
            tags={_DIGEST_TAG: self._files.digest},
            job_code_origin=code.get_python_origin(),
        )
        self._instance.launch_run(run.run_id, workspace=None)  # type: ignore[arg-type]
        return run.run_id

    def _follow(self, run_id: str) -> None:
        """Until the result is there, or the run is of no more use."""
        last: Heartbeat | None = None
        since = began = time.monotonic()
        while run := self._instance.get_run_by_id(run_id):
            if run.is_finished and not run.is_success:
                self._raise_worker_failure(run)
                return
            if run.is_success and self._files.result():  # a network share may show it late
                return
            if (heartbeat := Heartbeat.of(run)) != last:
                last, since = heartbeat, time.monotonic()
            elif time.monotonic() - since > self._settings.cluster_patience_s:
                if not self._is_queued(run):
                    self._instance.report_run_failed(run, "Nothing was heard from its worker.")
                    return
                since = time.monotonic()
            self._show(heartbeat, min(self._heartbeat_every_s, (time.monotonic() - began) / 5))

    def _show(self, heartbeat: Heartbeat | None, seconds: float) -> None:
        """In short steps, since it is by reporting progress that this thread learns of a Ctrl-C."""
        for _ in range(1 + int(seconds / _TICK_S)):
            if heartbeat:
                self._progress(f"{heartbeat.task} on {heartbeat.worker}", heartbeat.done, heartbeat.total)
            else:
                self._progress("waiting for a worker", 0, 1)
            time.sleep(_TICK_S)

    def _is_queued(self, run: dg.DagsterRun) -> bool:
        """A run that an idle worker leaves waiting was lost, as when Redis starts again empty."""
        if run.status is not _Status.STARTING:
            return False
        # Twice, since a worker is idle for a moment between two videos.
        if any(all(self._workers().values()) for _ in range(2)):
            return True
        return bool((latest := self._instance.get_run_by_id(run.run_id)) and latest.status is not _Status.STARTING)

    def _workers(self, limit: int | None = None) -> dict[str, bool]:
        if not (workers := list_workers(self._instance, _ANSWER_WITHIN_S, limit)):
            raise YtError(
                "No worker answers. Start `yt-ai worker` on a machine, or unset YT_CLUSTER_BROKER to use this one."
            )
        return workers

    def _raise_worker_failure(self, run: dg.DagsterRun) -> None:
        for entry in self._instance.all_logs(run.run_id, dg.DagsterEventType.STEP_FAILURE):
            failure = entry.get_dagster_event().step_failure_data.user_failure_data
            if failure and (kind := failure.metadata.get("kind")):
                message = str(failure.description)
                # A SourceError says that the recording is at fault, which is then discarded.
                is_permanent = kind.value == FailureKind.PERMANENT
                raise SourceError(FailureKind.PERMANENT, message) if is_permanent else YtError(message)

    def _prune(self) -> None:
        ended = dg.RunsFilter(statuses=[_Status.SUCCESS, _Status.FAILURE, _Status.CANCELED])
        for run_id in self._instance.get_run_ids(ended)[self._settings.history_runs :]:
            self._instance.delete_run(run_id)
