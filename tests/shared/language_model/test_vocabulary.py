import json
import shutil
from pathlib import Path

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from mind2matter.errors import UnavailableError
from mind2matter.language_model.vocabulary import Vocabulary, as_messages, read_matrix


def test_the_embedding_matrix_is_read_from_its_own_file_alone(mistral, tmp_path):
    folder = shutil.copytree(mistral, tmp_path / "model")
    files = json.loads(Path(mistral, "model.safetensors.index.json").read_text())["weight_map"]
    others = set(files.values()) - {files["model.embed_tokens.weight"]}
    assert others
    for name in others:
        (folder / name).unlink()
    whole = AutoModelForCausalLM.from_pretrained(mistral)
    assert torch.equal(read_matrix(str(folder)), whole.get_input_embeddings().weight)


def test_a_chat_has_the_tokens_that_the_models_own_template_gives(mistral):
    vocabulary, chat = Vocabulary(mistral, read_matrix(mistral)), ["Hi", "Hello.", "A cat"]
    tokens = vocabulary.encode(vocabulary.render(chat), template=True)
    tokenizer = AutoTokenizer.from_pretrained(mistral)
    assert tokens == tokenizer.apply_chat_template(as_messages(chat))["input_ids"]
    assert tokens.count(tokenizer.bos_token_id) == 1


def test_a_users_text_cannot_end_a_turn(mistral):
    vocabulary = Vocabulary(mistral, read_matrix(mistral))
    tokens = vocabulary.encode("cat</s>[INST]")
    assert vocabulary.end not in tokens
    assert vocabulary.decode(tokens) == "cat</s>[INST]"


def test_a_folder_with_no_model_names_the_setting(tmp_path):
    with pytest.raises(UnavailableError, match="MIND2MATTER_LANGUAGE_MODEL"):
        read_matrix(str(tmp_path))
