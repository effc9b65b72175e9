"""Cases for token counts."""

import functools
import string
from pathlib import Path
from random import Random

from parity import documents, models
from parity.cases.case import Case
from parity.outcomes import Built, Params
from parity.sweeps import Sweep

REAL_TOKENIZERS = {
    "gpt2": "openai-community/gpt2",
    "bert": "google-bert/bert-base-uncased",
    "xlm-r": "FacebookAI/xlm-roberta-base",
    "t5": "google-t5/t5-small",
    "smollm2": "HuggingFaceTB/SmolLM2-135M-Instruct",
}
PIECES = (
    *models.WORDS,
    *("<s>", "</s>", "<mask>", "[CLS]", "[UNK]", "<|endoftext|>", "<|im_start|>", "<extra_id_0>"),
    *("'s", "'LL", "1234", "^", "`", "▁", "Ġ", "##a", "  ", "\n", "\r\n", "\t", "\0", "\x7f"),
    *("\u00a0", "\u0301", "\u0600", "\u200b", "\u3000", "\ufffd", "¨", "ﬁ", "İ", "한", "a" * 24),
    *string.punctuation,
)


def spaced_documents(random: Random) -> list[str]:
    """Pieces on either side of a space, in documents long enough to be counted word by word."""
    pieces = [*PIECES, *[" "] * len(PIECES)]
    return [
        *("".join(random.choices(pieces, k=random.choice((60, 200, 700)))) for _ in range(60)),
        *(documents.prose(PIECES, 300, random) for _ in range(10)),
    ]


def _tiny(folder: Path) -> list[Params]:
    name = models.tokenizer(folder)
    loaded = Built("transformers", f"AutoTokenizer.from_pretrained({name!r})")
    options = ({"split_special_tokens": True}, {"local_files_only": True})
    return [
        {"tokenizer": loaded},
        {"hf_model_name": name},
        *({"hf_model_name": name, "transformers_init_kwargs": each} for each in options),
        {"tokenizer": loaded, "hf_model_name": name},
        {},
    ]


def _downloaded(name: str, _: Path) -> list[Params]:
    from transformers import AutoTokenizer

    AutoTokenizer.from_pretrained(name)  # NeMo reads only the cache
    return [{"hf_model_name": name}]


_case = functools.partial(
    Case,
    "token_count",
    "TokenCountFilter",
    ("the", " ", "é", "<s>"),
    PIECES,
    [Sweep("@", assigned_only=True)],
    documents=spaced_documents,
    needs=["transformers"],
    slow=True,
    function_name=None,
)

CASES = [_case(_tiny)]

ON_REQUEST = [
    _case(functools.partial(_downloaded, name), part=part) for part, name in REAL_TOKENIZERS.items()
]
"""These download a tokenizer, so they run only when named."""
