"""Real architectures with random weights, saved as their publishers lay them out."""

import string

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors
from transformers import (
    Gemma3ForCausalLM,
    Gemma3TextConfig,
    GPT2Config,
    GPT2LMHeadModel,
    MistralConfig,
    MistralForCausalLM,
    PreTrainedTokenizerFast,
)

# What matters of Mistral v0.3's: it writes <s> itself, takes strictly alternating turns, and
# puts a space before each message.
MISTRAL_TEMPLATE = (
    "{{ bos_token }}{% for message in messages %}"
    "{% if (message.role == 'user') != loop.index0 is even %}{{ raise_exception('roles') }}"
    "{% elif message.role == 'user' %}[INST] {{ message.content }}[/INST]"
    "{% else %} {{ message.content | trim }}{{ eos_token }}{% endif %}{% endfor %}"
)
SPECIAL = ["<unk>", "<s>", "</s>", "[INST]", "[/INST]"]
PIECES = [*SPECIAL, "▁", "\n", *string.ascii_letters, *string.digits, *string.punctuation]


def _save_tokenizer(folder, template):
    """As SentencePiece's: it marks the start of a text as a space, and adds <s> unless told not."""
    tokenizer = Tokenizer(models.BPE({p: i for i, p in enumerate(PIECES)}, [], unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first", split=False)
    tokenizer.decoder = decoders.Metaspace(prepend_scheme="first")
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 1)])
    tokenizer.add_special_tokens(SPECIAL)
    PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, bos_token="<s>", eos_token="</s>", chat_template=template
    ).save_pretrained(folder)


def save_mistral(folder):
    """In bf16 and in several files, with an output matrix of its own."""
    torch.manual_seed(0)
    config = MistralConfig(
        vocab_size=len(PIECES),
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        sliding_window=None,
        initializer_range=0.2,
    )
    MistralForCausalLM(config).bfloat16().save_pretrained(folder, max_shard_size="20KB")
    _save_tokenizer(folder, MISTRAL_TEMPLATE)
    return str(folder)


def save_gemma(folder):
    """It scales its embeddings."""
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "head_dim": 8}
    config = Gemma3TextConfig(vocab_size=len(PIECES), initializer_range=0.2, **shape)
    Gemma3ForCausalLM(config).save_pretrained(folder)
    _save_tokenizer(folder, None)
    return str(folder)


def save_gpt2(folder):
    """With dropout, learned positions and no chat template."""
    torch.manual_seed(0)
    config = GPT2Config(
        vocab_size=len(PIECES),
        n_embd=32,
        n_layer=2,
        n_head=4,
        initializer_range=0.2,
        bos_token_id=1,
        eos_token_id=2,
    )
    GPT2LMHeadModel(config).save_pretrained(folder)
    _save_tokenizer(folder, None)
    return str(folder)
