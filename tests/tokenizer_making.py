"""Tiny tokenizers of each family, trained on the spot."""

import io

import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers

MARKS = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}


def trained(texts, splitter, template="<s> $A </s>", alphabet=(), **marks):
    tokenizer = Tokenizer(models.BPE(unk_token="<unk>"))
    tokenizer.pre_tokenizer = splitter
    special = [*MARKS.values()]
    trainer = trainers.BpeTrainer(
        vocab_size=330, special_tokens=special, initial_alphabet=[*alphabet], show_progress=False
    )
    tokenizer.train_from_iterator(texts, trainer)
    wrap = processors.TemplateProcessing(
        template, special_tokens=[(mark, special.index(mark)) for mark in special]
    )
    trim = [processors.ByteLevel(trim_offsets=True)] if alphabet else []
    tokenizer.post_processor = processors.Sequence([*trim, wrap])
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **MARKS | marks)


def byte_level(texts, prefix_space=False, **options):
    splitter = pre_tokenizers.ByteLevel(add_prefix_space=prefix_space)
    return trained(texts, splitter, alphabet=splitter.alphabet(), **options)


def metaspace(texts, **options):
    return trained(texts, pre_tokenizers.Metaspace(**options))


def sentencepiece_file(texts, file):
    import sentencepiece

    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=model,
        vocab_size=60,
        hard_vocab_limit=False,
        character_coverage=1,
        minloglevel=2,
        num_threads=1,
    )
    file.write_bytes(model.getvalue())
