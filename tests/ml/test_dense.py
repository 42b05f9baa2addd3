from io import StringIO

import numpy as np
import pytest
from django.core.management import call_command

from annotator import jobs
from annotator.delegation import active_model, dense_store, dense_training
from annotator.delegation.labels import file_labels
from annotator.models import Job, JobState, Suggestion
from annotator.sample import load_sample
from legaldb.bulk import no_progress
from legaldb.importing import import_laws
from legaldb.store import load_document
from ml.delegation.dense import trainer
from ml.delegation.dense.encoders import NgramEncoder, TransformerEncoder
from ml.delegation.dense.index import VectorIndex
from ml.delegation.dense.layouts import passage
from ml.delegation.dense.ngrams import NgramVectors, unit
from ml.delegation.ranker import Ranker
from tests.laws import ACT, ORDER, ORDINANCE, law_xml, write_law
from tests.ml.conftest import answers, write_copy


@pytest.fixture(autouse=True)
def small_table(monkeypatch):
    monkeypatch.setattr(NgramEncoder.__init__, "__defaults__", (32,))


@pytest.fixture
def training(laws):
    pairs = dense_training.mined_pairs(no_progress)
    return pairs, trainer.Database.of(map(load_document, dense_store.target_laws()), pairs)


def test_mined_pairs_are_right_and_can_hide_their_citation(training):
    pairs, _ = training
    intended = {line["source"]: [t for k in line["keywords"] for t in k["targets"]] for line in answers()}
    documents = {law.id: load_document(law) for law in dense_store.target_laws()}
    assert len(pairs) >= 20
    for pair in pairs:
        article = documents[pair.law_id].address(pair.positions[1])
        assert any(target.partition("-p")[0] == article.partition("-p")[0] for target in intended[pair.source])
    pair = next(pair for pair in pairs if pair.source == f"{ACT}#a8-p1")
    assert "[Ms]政令[Me]で定める" in pair.mention.render()
    assert pair.mention.header.startswith("[星空環境保全法（")
    assert "法第八条第一項の政令で定める" in passage(documents[ORDER], pair.positions[2]).text
    assert "第八条" not in pair.uncited[2].text
    assert passage(documents[ORDER], 0).render().startswith("[法令全体 星空環境保全法施行令] 内閣は、")


def first_right(encoder, pairs, database):
    cosines = encoder.encode_mentions([pair.mention for pair in pairs]) @ encoder.encode_passages(database.passages).T
    rows = [database.places.index((pair.law_id, pair.positions[2])) for pair in pairs]
    return np.mean([1 / (1 + (row > row[right]).sum()) for row, right in zip(cosines, rows, strict=True)])


def test_the_ngram_encoder_learns_and_encodes_alike_without_torch(training, tmp_path):
    pairs, database = training
    encoder = dense_training.new_encoder("ngrams", "shared")
    before = first_right(encoder, pairs, database)
    trainer.train(encoder, pairs, database, epochs=6)
    assert first_right(encoder, pairs, database) > max(0.8, before + 0.2)
    encoder.save(tmp_path)
    mentions = [pair.mention for pair in pairs]
    np.testing.assert_allclose(
        NgramVectors(tmp_path).encode_mentions(mentions), encoder.encode_mentions(mentions), atol=1e-4
    )


@pytest.mark.parametrize("architecture", ["shared", "dual"])
def test_the_same_trainer_trains_a_transformer(training, tiny_transformer, architecture, tmp_path, monkeypatch):
    import torch

    monkeypatch.setattr(TransformerEncoder, "optimiser", lambda self: torch.optim.AdamW(self.parameters(), 3e-3))
    pairs, database = training
    encoder = dense_training.new_encoder(tiny_transformer, architecture)
    assert encoder.tokenizer.tokenize("[Ms]政令[Me]") == ["[Ms]", "政", "令", "[Me]"]
    assert len(encoder.towers) == (2 if architecture == "dual" else 1)
    before = first_right(encoder, pairs, database)
    trainer.train(encoder, pairs, database, granularities=[2], epochs=20)
    assert first_right(encoder, pairs, database) > before + 0.03
    encoder.save(tmp_path)
    again = TransformerEncoder(str(tmp_path), architecture)
    np.testing.assert_allclose(
        again.encode_passages(database.passages[:3]), encoder.encode_passages(database.passages[:3]), atol=1e-3
    )


def test_hard_negatives_are_never_the_target_or_in_the_sources_own_law(training):
    pairs, database = training
    right = np.array([database.places.index((pair.law_id, pair.positions[1])) for pair in pairs])
    negatives = trainer.hard_negatives(dense_training.new_encoder("ngrams", "shared"), pairs, right, database, 1)
    assert any(pair.source.startswith(ORDER) for pair in pairs)
    for pair, target, rows in zip(pairs, right, negatives, strict=True):
        assert target not in rows
        assert {database.places[row][0] for row in rows if row >= 0} <= {ORDER, ORDINANCE} - {pair.source[:15]}
        assert max(database.depths[row] for row in rows if row >= 0) <= 1


def test_the_index_grows_shrinks_and_reloads(tmp_path):
    vectors = unit(np.random.default_rng(0).normal(size=(6000, 16)).astype(np.float32))
    index = VectorIndex.shaped_by(vectors[:4000], 6000)
    index.add(np.arange(4000) << 21, vectors[:4000])
    index.add(np.arange(4000, 6000) << 21, vectors[4000:])
    index.remove(np.arange(10) << 21)
    index.save(tmp_path / "index.npz")
    index = VectorIndex.load(tmp_path / "index.npz")
    assert (index.search(vectors[[3, 50, 5999]], 1)[1][:, 0] == np.array([3, 50, 5999]) << 21).tolist() == [
        False,
        True,
        True,
    ]
    np.testing.assert_allclose(index.vectors(np.array([3, 5999]) << 21), [np.zeros(16), vectors[5999]], atol=0.02)


def run_jobs():
    kinds = []
    while job := Job.objects.filter(state=JobState.WAITING).order_by("id").first():
        kinds.append((job.training, set(Suggestion.objects.values_list("model_version", flat=True))))
        jobs.run(job.id)
    return kinds


def test_the_worker_suggests_first_then_trains_then_suggests_again(laws, monkeypatch):
    monkeypatch.setattr(dense_training, "LEAST_ORDERS", 2)
    load_sample()
    jobs.request_refresh()
    starter = {active_model.starter_name()}
    assert run_jobs() == [(False, starter), (True, starter), (False, starter)]
    assert set(Suggestion.objects.values_list("model_version", flat=True)) == {active_model.model_version()} != starter
    dense = active_model.library(sample=False, dense=True).dense
    assert set(dense.versions) == {ORDER, ORDINANCE}  # neither the act nor the sample
    jobs.request_refresh()
    assert len(run_jobs()) == 1


def test_a_small_site_or_an_empty_setting_trains_nothing(laws, settings, monkeypatch):
    assert not dense_training.is_due()
    monkeypatch.setattr(dense_training, "LEAST_ORDERS", 2)
    assert dense_training.is_due()
    settings.ININ_ENCODER = ""
    assert not dense_training.is_due()


def test_a_failed_training_leaves_the_suggestions_and_the_model_in_use(laws, monkeypatch):
    monkeypatch.setattr(dense_training, "LEAST_ORDERS", 2)

    def full_disk(*arguments):
        raise OSError("No space left on device")

    monkeypatch.setattr(VectorIndex, "save", full_disk)
    jobs.request_refresh()
    assert [training for training, _ in run_jobs()] == [False, True]
    assert "No space left" in Job.objects.get(state=JobState.FAILED).error
    assert active_model.model_version() == active_model.starter_name()
    assert Suggestion.objects.exists()


def test_only_new_and_amended_orders_are_encoded(laws, tmp_path, monkeypatch):
    call_command("train_dense", stdout=StringIO())
    version, encoded = active_model.model_version(), []
    encode = NgramVectors.encode_passages
    monkeypatch.setattr(
        NgramVectors, "encode_passages", lambda self, texts: encoded.extend(texts) or encode(self, texts)
    )
    write_copy(tmp_path / "more", 1)
    write_law(tmp_path / "more", ORDER, law_xml(ORDER).replace("五年", "七年"), day="20210401")
    import_laws([tmp_path / "more"])
    call_command("suggest_delegations", stderr=StringIO())
    titles = {text.header for text in encoded if text.header.startswith("[法令全体")}
    assert titles == {
        f"[法令全体 {title}]" for title in ("河畔環境保全法施行令", "河畔環境保全法施行規則", "星空環境保全法施行令")
    }
    dense = active_model.library(sample=False, dense=True).dense
    assert set((dense.index.ids >> 20).tolist()) == set(dense.versions.values())
    assert active_model.model_version() == version


def test_gold_is_trained_on_and_the_starter_can_be_rebuilt(labels_file, tmp_path):
    mined = dense_training.build(no_progress)
    call_command("import_gold", "delegation", labels_file, stdout=StringIO())
    targets = sum(len(k.targets) for label in file_labels([labels_file])[0] for k in label.keywords)
    assert dense_training.build(no_progress) == mined + targets
    call_command("train_starter", "--out", tmp_path / "starter", stdout=StringIO())
    assert "570AC0000000901#a8-p1" in Ranker.load(tmp_path / "starter").record["trained_on"].split()
