"""The home's side: hands a recording to the workers, and sees it through whatever happens to them."""

import time
from pathlib import Path

import dagster as dg
from dagster._core.code_pointer import ModuleCodePointer
from dagster._core.definitions.reconstruct import bootstrap_standalone_recon_job

from yt_assets.errors import FailureKind, SourceError, YtError
from yt_assets.records import Progress, Transcript
from yt_assets.settings import Settings
from yt_assets.speech.cluster import job
from yt_assets.speech.cluster.engine import naming_outages, open_engine, roll_call
from yt_assets.speech.cluster.job import Pulse
from yt_assets.speech.cluster.parcel import SharedFiles

_TICKET_TAG = "yt/ticket"
_Status = dg.DagsterRunStatus
_ATTEMPTS = 3
_PULSES_IN_PATIENCE = 12  # no more, since each query costs PostgreSQL a new process
_TICK_S = 0.3
_ANSWER_WITHIN_S = 5


def transcribe(recording: Path, video_id: str, settings: Settings, progress: Progress) -> Transcript:
    """If this process stops, the worker goes on, and the next call takes up its run or its transcript."""
    progress("handing it to the workers", 0, 1)
    with naming_outages(settings):
        instance = open_engine(settings, "home")
        return RemoteTranscription(
            instance, settings, SharedFiles.holding(settings, video_id, recording), progress
        ).see_through()


class RemoteTranscription:
    def __init__(
        self, instance: dg.DagsterInstance, settings: Settings, parcel: SharedFiles, progress: Progress
    ) -> None:
        self._instance, self._settings, self._parcel, self._progress = instance, settings, parcel, progress
        self._pulse_every_s = settings.cluster_patience_s / _PULSES_IN_PATIENCE

    def see_through(self) -> Transcript:
        attempts = 0
        while not (transcript := self._parcel.transcript()):
            if (attempts := attempts + 1) > _ATTEMPTS:
                raise YtError(f"{_ATTEMPTS} times, its worker stopped before the end. See the workers' output.")
            self._follow(self._run_under_way() or self._launch())
        self._prune()
        return transcript

    def _run_under_way(self) -> str | None:
        ours = dg.RunsFilter(tags={_TICKET_TAG: self._parcel.ticket}, statuses=[_Status.STARTING, _Status.STARTED])
        return next(iter(self._instance.get_run_ids(ours, limit=1)), None)

    def _launch(self) -> str:
        self._workers(limit=1)
        order = job.RecordingConfig(
            video_id=self._parcel.folder.name,
            ticket=self._parcel.ticket,
            model=self._settings.whisper_model,
            pulse_every_s=self._pulse_every_s,
        )
        # With no working folder, since the workers have their own installations.
        code = bootstrap_standalone_recon_job(ModuleCodePointer(job.__name__, job.whisper.name, None))
        run = self._instance.create_run_for_job(
            job.whisper,
            run_config={
                "ops": {job.transcribe_recording.name: {"config": order.model_dump()}},
                "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
            },
            tags={_TICKET_TAG: self._parcel.ticket},
            job_code_origin=code.get_python_origin(),
        )
        self._instance.launch_run(run.run_id, workspace=None)  # type: ignore[arg-type]
        return run.run_id

    def _follow(self, run_id: str) -> None:
        """Until the transcript is there, or the run is of no more use."""
        last: Pulse | None = None
        since = began = time.monotonic()
        while run := self._instance.get_run_by_id(run_id):
            if run.is_finished and not run.is_success:
                self._raise_what_the_worker_found(run)
                return
            if run.is_success and self._parcel.transcript():  # a network share may show it late
                return
            if (pulse := Pulse.of(run)) != last:
                last, since = pulse, time.monotonic()
            elif time.monotonic() - since > self._settings.cluster_patience_s:
                if not self._is_in_line(run):
                    self._instance.report_run_failed(run, "Nothing was heard from its worker.")
                    return
                since = time.monotonic()
            self._show(pulse, min(self._pulse_every_s, (time.monotonic() - began) / 5))

    def _show(self, pulse: Pulse | None, seconds: float) -> None:
        """In short steps, since it is by reporting progress that this thread learns of a Ctrl-C."""
        for _ in range(1 + int(seconds / _TICK_S)):
            if pulse:
                self._progress(f"{pulse.task} on {pulse.worker}", pulse.done, pulse.total)
            else:
                self._progress("waiting for a worker", 0, 1)
            time.sleep(_TICK_S)

    def _is_in_line(self, run: dg.DagsterRun) -> bool:
        """A run that an idle worker leaves waiting was lost, as when Redis starts again empty."""
        if run.status is not _Status.STARTING:
            return False
        # Twice, since a worker is idle for a moment between two videos.
        if any(all(self._workers().values()) for _ in range(2)):
            return True
        return bool((latest := self._instance.get_run_by_id(run.run_id)) and latest.status is not _Status.STARTING)

    def _workers(self, limit: int | None = None) -> dict[str, bool]:
        if not (workers := roll_call(self._instance, _ANSWER_WITHIN_S, limit)):
            raise YtError(
                "No worker answers. Start `yt-ai worker` on a machine, or unset YT_CLUSTER_BROKER to use this one."
            )
        return workers

    def _raise_what_the_worker_found(self, run: dg.DagsterRun) -> None:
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
