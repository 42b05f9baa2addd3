from unittest.mock import Mock, patch

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from kombu.exceptions import OperationalError

from annotator import jobs
from annotator.celery import run_job
from annotator.models import Job, JobState
from legaldb.models import Law, Version
from tests.annotator.actions import TARGET, task_at
from tests.laws import ACT, ORDER, law_xml


@pytest.fixture
def broker(monkeypatch):
    monkeypatch.setattr(run_job, "apply_async", Mock())
    return run_job.apply_async


@pytest.fixture
def upload(admin_client, broker, django_capture_on_commit_callbacks):
    def upload(files=None):
        files = files or {f"{law_id}.xml": law_xml(law_id) for law_id in (ACT, ORDER)}
        with django_capture_on_commit_callbacks(execute=True):
            admin_client.post("/import/", {"files": [SimpleUploadedFile(n, xml.encode()) for n, xml in files.items()]})
        return Job.objects.latest("id")

    return upload


def run(job):
    run_job(job.id)
    return Job.objects.get(id=job.id)


def test_an_upload_is_imported_and_preannotated_once(upload, broker, data_dir):
    job = upload()
    assert (broker.call_args.args, Law.objects.count()) == (([job.id],), 0)
    run(job)
    job = run(job)
    assert (job.state, job.report["imported"], Version.objects.count()) == (JobState.DONE, 2, 2)
    assert task_at().suggestion().answer["targets"] == [TARGET]
    assert list((data_dir / "uploads").iterdir()) == []


def test_a_broken_file_is_named_without_the_servers_path(upload, admin_client, data_dir):
    job = run(upload({"壊れた.xml": "<Law>\n<", f"{ACT}.xml": law_xml(ACT)}))
    assert ([problem["where"] for problem in job.report["problems"]], job.report["imported"]) == (["壊れた.xml"], 1)
    page = admin_client.get("/import/").text
    assert "壊れた.xml</code>" in page
    assert str(data_dir) not in page


def test_a_file_named_after_a_long_title_is_imported(upload):
    job = run(upload({f"{ACT}_{'特別措置' * 40}.xml": law_xml(ACT)}))
    assert (job.report["imported"], Law.objects.get().id_guessed) == (1, False)


def test_a_failure_is_shown(upload, admin_client, monkeypatch):
    monkeypatch.setattr(jobs, "import_laws", Mock(side_effect=OSError("No space left")))
    assert run(upload()).state == JobState.FAILED
    assert "No space left" in admin_client.get("/import/").text


def test_an_interrupted_job_is_resumed(upload, broker, django_capture_on_commit_callbacks):
    job = upload()
    with patch.object(jobs, "refresh", side_effect=SystemExit), pytest.raises(SystemExit):
        run(job)
    with django_capture_on_commit_callbacks(execute=True):
        jobs.resume_unfinished()
    assert [call.args for call in broker.call_args_list] == [([job.id],)] * 2
    job = run(job)
    assert (job.state, job.report["imported"]) == (JobState.DONE, 2)
    assert task_at().suggestion()


def test_a_job_that_keeps_killing_the_worker_is_given_up(upload, monkeypatch):
    job = upload()
    monkeypatch.setattr(jobs, "import_laws", Mock(side_effect=SystemExit))
    for _ in range(3):
        with pytest.raises(SystemExit):
            run(job)
    assert run(job).state == JobState.FAILED


def test_an_upload_waits_when_the_broker_is_down(upload, broker):
    broker.side_effect = OperationalError("refused")
    assert upload().state == JobState.WAITING


def test_refreshes_do_not_pile_up_or_erase_uploads(upload):
    uploaded = run(upload())
    jobs.request_refresh()
    jobs.request_refresh()
    run_job(Job.objects.get(state=JobState.WAITING).id)
    assert list(Job.objects.all()) == [uploaded]
