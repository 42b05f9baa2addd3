"""The trained models through failures, changed settings, deletions and work going on beside them."""

import json
import shutil
import threading
from io import StringIO
from unittest.mock import Mock

import pytest
from django.core.management import CommandError, call_command

from annotator import jobs
from annotator.delegation import active_model, dense_store, dense_training, preannotation
from annotator.delegation.active_model import DENSE
from annotator.delegation.models import Coverage
from annotator.models import Job, JobState
from legaldb.bulk import no_progress
from legaldb.importing import remove_laws
from ml.delegation.dense import trainer
from ml.delegation.dense.encoders import NgramEncoder
from tests.laws import ACT, ORDER, ORDINANCE
from tests.ml.conftest import answers
from tests.ml.test_dense import run_jobs


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(NgramEncoder.__init__, "__defaults__", (8,))
    monkeypatch.setattr(dense_training, "LEAST_ORDERS", 2)


def trains_after_a_refresh():
    jobs.request_refresh()
    return any(training for training, _ in run_jobs())


def test_a_failing_training_is_given_up_until_the_setting_changes(laws, settings, tmp_path):
    settings.ININ_ENCODER = str(tmp_path)
    assert [trains_after_a_refresh() for _ in range(4)] == [True, True, True, False]
    settings.ININ_ENCODER = "ngrams"
    assert trains_after_a_refresh()
    assert active_model.folder(DENSE)


def test_a_training_that_keeps_killing_the_worker_is_given_up(laws, monkeypatch):
    monkeypatch.setattr(trainer, "train", Mock(side_effect=SystemExit))
    job = Job.objects.create(training=True)
    for _ in range(3):
        with pytest.raises(SystemExit):
            jobs.run(job.id)
    monkeypatch.setattr(trainer, "train", Mock())
    jobs.run(job.id)
    assert Job.objects.filter(id=job.id, state=JobState.FAILED).exists()


def test_a_training_job_does_not_hold_a_thread_while_another_trains(
    laws, monkeypatch, django_capture_on_commit_callbacks
):
    monkeypatch.setattr(jobs.run_job, "apply_async", broker := Mock())
    job, started, finish = Job.objects.create(training=True), threading.Event(), threading.Event()

    def train():
        with jobs.training_lock():
            started.set()
            finish.wait(5)

    (other := threading.Thread(target=train)).start()
    started.wait(5)
    jobs.run(job.id)
    assert Job.objects.get(id=job.id).state == JobState.WAITING
    finish.set()
    other.join()
    with django_capture_on_commit_callbacks(execute=True):
        jobs.run(Job.objects.create().id)
    assert [call.args for call in broker.call_args_list] == [([job.id],)]


def test_training_with_dense_search_turned_off_is_refused(laws, settings):
    settings.ININ_ENCODER = ""
    with pytest.raises(CommandError, match="ININ_ENCODER"):
        call_command("train_dense", stdout=StringIO())


def test_a_folder_that_holds_no_model_is_reported_without_a_traceback(laws, settings, tmp_path):
    settings.ININ_ENCODER = str(tmp_path)
    with pytest.raises(CommandError, match="cannot be loaded"):
        call_command("train_dense")


def test_a_deleted_model_is_trained_again(laws):
    dense_training.build(no_progress)
    shutil.rmtree(active_model.folder(DENSE))
    assert trains_after_a_refresh()
    assert active_model.library(sample=False, dense=True).dense


@pytest.mark.parametrize("module", [dense_training, dense_store])
def test_an_order_removed_during_training_is_left_out(laws, monkeypatch, module):
    listed = module.target_laws

    def removed_once_listed():
        found = listed()
        if module is dense_store or mined.called:
            remove_laws([ORDINANCE])
        return found

    monkeypatch.setattr(dense_training, "mined_pairs", mined := Mock(wraps=dense_training.mined_pairs))
    monkeypatch.setattr(dense_training, "gold_pairs", lambda labels: [])
    monkeypatch.setattr(module, "target_laws", removed_once_listed)
    dense_training.build(no_progress)
    dense = active_model.library(sample=False, dense=True).dense
    assert set((dense.index.ids >> 20).tolist()) == {dense.versions[ORDER]}


def test_a_model_that_arrives_during_preannotation_is_not_credited_with_it(laws, monkeypatch):
    """Its index may lack the laws that were imported while it trained."""
    dense_training.build(no_progress)
    before = active_model.model_version()
    monkeypatch.setattr(dense_store, "update_index", lambda *_: dense_training.build(no_progress))
    preannotation.suggest(no_progress)
    assert set(Coverage.objects.values_list("model_version", flat=True)) == {before} != {active_model.model_version()}


def test_evaluation_says_when_the_encoder_was_trained_on_its_labels(laws, tmp_path, monkeypatch):
    monkeypatch.setattr("ml.delegation.evaluation.train", lambda *_: active_model.ranker())
    path = tmp_path / "labels.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in answers()))
    call_command("import_gold", "delegation", path, stdout=StringIO())
    warned = []
    for held_out in ([], [line["source"] for line in answers() if line["source"].startswith(ACT)]):
        dense_training.build(no_progress, held_out)
        path.write_text("".join(json.dumps(line) + "\n" for line in answers() if line["source"].startswith(ACT)))
        call_command("evaluate_delegation", path, stdout=StringIO(), stderr=(errors := StringIO()))
        warned.append("dense encoder was trained on" in errors.getvalue())
    assert warned == [True, False]
