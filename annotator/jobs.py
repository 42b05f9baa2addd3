"""Background work. The database holds each job; the broker only says that there is one."""

import logging
import shutil
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from django.conf import settings
from django.core.files.storage import FileSystemStorage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils.translation import gettext_noop
from filelock import FileLock, Timeout
from kombu.exceptions import OperationalError

from annotator.amendments import follow_amendments
from annotator.celery import run_job
from annotator.kinds import kinds
from annotator.models import UNFINISHED, Job, JobState
from legaldb.bulk import Progress
from legaldb.importing import catch_up, corpus_lock, import_laws

logger = logging.getLogger(__name__)
_MOST_ATTEMPTS = 3


def request_import(uploads: Sequence["UploadedFile[bytes]"]) -> Job:
    job = Job.objects.create(state=JobState.FAILED, error=gettext_noop("The upload did not finish."))
    for index, upload in enumerate(uploads):
        FileSystemStorage(_folder(job) / str(index)).save(_short(upload.name or ""), upload)
    job.files, job.state, job.error = [upload.name for upload in uploads], JobState.WAITING, ""
    job.save()
    _send(job)
    return job


def _short(name: str) -> str:
    """Windows allows 255 characters in a name and Linux 255 bytes. The law id and the suffix are at the ends."""
    encoded = name.encode()
    return name if len(encoded) <= 255 else (encoded[:120] + b"_" + encoded[-120:]).decode(errors="ignore")


def request_refresh() -> None:
    """Have the worker pre-annotate whatever has changed, now or when it next starts."""
    _send(Job.objects.filter(state=JobState.WAITING, training=False).first() or Job.objects.create())


def _request_training() -> None:
    under_way = Job.objects.filter(training=True, state__in=UNFINISHED)
    if job := under_way.first():
        _send(job)  # it may have given way to a command that was training
    elif any(kind.training_due() for kind in kinds().values()):
        _send(Job.objects.create(training=True))


def training_lock() -> FileLock:
    return FileLock(settings.DATA_DIR / "training.lock")


def resume_unfinished() -> None:
    for job in Job.objects.filter(state__in=UNFINISHED).order_by("id"):
        _send(job)


def refresh(progress: Progress) -> None:
    with corpus_lock():
        catch_up(progress)
        follow_amendments()
        for kind in kinds().values():
            kind.suggest(progress, None)


def run(job_id: int) -> None:
    # Training only reads the laws, so imports and pre-annotation go on beside it.
    training = Job.objects.filter(id=job_id, training=True).exists()
    try:
        held = training_lock().acquire(blocking=False) if training else corpus_lock().acquire()
    except Timeout:
        return  # waiting, as a job sent twice would, takes the thread that imports need; the next refresh resends it
    with held:
        job = Job.objects.filter(id=job_id).first()
        if not job or not job.unfinished:
            return
        job.state, job.attempts = JobState.RUNNING, job.attempts + 1
        job.save()
        try:
            if job.attempts > _MOST_ATTEMPTS:
                job.state, job.error = JobState.FAILED, gettext_noop("The worker stopped each time it tried this job.")
            else:
                _work(job)
                job.state = JobState.DONE
        except Exception as error:
            logger.exception("Job %s failed", job.id)
            job.state, job.error = JobState.FAILED, f"{type(error).__name__}: {error}"
        job.save()
        shutil.rmtree(_folder(job), ignore_errors=True)
        if job.state == JobState.DONE and not job.files:  # nobody is waiting to read about it
            Job.objects.filter(files=[], training=job.training, id__lte=job.id).exclude(state=JobState.WAITING).delete()
    if job.state == JobState.DONE:
        (request_refresh if job.training else _request_training)()


def _work(job: Job) -> None:
    saved_at = 0.0

    def progress(stage: str, done: int, total: int | None) -> None:
        nonlocal saved_at
        if stage != job.stage or time.monotonic() - saved_at > 0.5:
            job.stage, job.done, job.total = stage, done, total
            if not job.training:  # which starts over each time
                job.attempts = 1  # getting somewhere shows that earlier attempts were merely interrupted
            job.save()
            saved_at = time.monotonic()

    if job.training:
        for kind in kinds().values():
            if kind.training_due():
                kind.train(progress)
        return
    if job.files and not job.report:
        job.report = asdict(import_laws(sorted(_folder(job).glob("*/*")), progress))
        for problem in job.report["problems"] + job.report["notes"]:
            problem["where"] = problem["where"].removeprefix(f"{_folder(job)}/").partition("/")[2]
        job.save()
    refresh(progress)


def _folder(job: Job) -> Path:
    return Path(settings.DATA_DIR, "uploads", str(job.id))


def _send(job: Job) -> None:
    def send() -> None:
        try:
            run_job.apply_async([job.id], retry=False)
        except OperationalError as error:
            logger.warning("The broker cannot be reached (%s); job %s waits for the worker's next start", error, job.id)

    transaction.on_commit(send)
