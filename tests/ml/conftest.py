import json

import pytest
from kanjize import number2kanji

from legaldb.importing import import_laws
from tests.laws import ACT, ORDER, ORDINANCE, ROOT, SAMPLE, law_xml, write_law

SUBJECTS = ("星空", "河畔", "湖沼", "砂丘", "湿原", "高原", "海浜", "渓谷", "洞窟", "島嶼", "雪原", "草原")


def answers(year=98):
    """The sample's intended answers, for the copy of it that bears this year."""
    text = (ROOT / "tests" / "data" / "sample-answers.jsonl").read_text()
    return [json.loads(line) for line in text.replace('"599', f'"5{year}').replace("#s599", f"#s5{year}").splitlines()]


def write_copy(folder, index):
    year, subject = 70 + index, SUBJECTS[index]
    for law_id in (ACT, ORDER, ORDINANCE):
        xml = law_xml(law_id).replace("九十八年", f"{number2kanji(year)}年").replace("星空", subject)
        write_law(folder, f"5{year}{law_id[3:]}", xml)
    return answers(year)


@pytest.fixture
def labels_file(db, tmp_path):
    """Eleven families of laws, imported, and a file of their answers."""
    lines = [line for index in range(11) for line in write_copy(tmp_path / "laws", index)]
    import_laws([tmp_path / "laws"])
    path = tmp_path / "labels.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


@pytest.fixture(scope="session")
def tiny_transformer(tmp_path_factory):
    """A random one-layer BERT that reads characters, except that it joins 定める as real vocabularies do."""
    import torch
    from tokenizers import Tokenizer, models, processors
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    characters = sorted({*"".join(path.read_text() for path in SAMPLE.glob("*.xml")), *"".join(SUBJECTS), *"【】：[]"})
    pieces = [("[PAD]", 0), ("[UNK]", 0), ("[CLS]", 0), ("定める", -1), *((character, -2) for character in characters)]
    tokenizer = Tokenizer(models.Unigram(pieces, unk_id=1))
    tokenizer.post_processor = processors.TemplateProcessing(single="[CLS] $A", special_tokens=[("[CLS]", 2)])
    folder = tmp_path_factory.mktemp("transformer")
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]", unk_token="[UNK]").save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    sizes |= {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0, "initializer_range": 0.2}
    BertModel(BertConfig(vocab_size=len(pieces), max_position_embeddings=256, **sizes)).save_pretrained(folder)
    return str(folder)
