"""Print a sample of what PiiModifier removes without a model, to be read for its precision.

python bench/pii_sample.py CORPUS.jsonl.gz [...]
"""

import json
import sys
from collections import defaultdict
from random import Random

import fsspec

from nemo_sklearn.modifiers import PiiModifier

KINDS = ["ADDRESS", "CREDIT_CARD", "EMAIL_ADDRESS", "IP_ADDRESS", "PHONE_NUMBER", "URL"]
KINDS += ["US_DRIVER_LICENSE", "US_PASSPORT", "US_SSN"]
SAMPLE, CONTEXT = 100, 30


def main(corpora):
    deidentifier = PiiModifier(supported_entities=KINDS).load_deidentifier()
    contexts = defaultdict(dict)
    for corpus in corpora:
        with fsspec.open(corpus, compression="infer") as lines:
            texts = [json.loads(line)["text"] for line in lines if line.strip()]
        for text, spans in zip(texts, deidentifier.analyze_text_batch(texts), strict=True):
            for span in spans:
                around = text[max(0, span.start - CONTEXT) : span.end + CONTEXT]
                contexts[span.entity_type][text[span.start : span.end]] = around
    for kind in KINDS:
        values = list(contexts[kind].items())
        Random(7).shuffle(values)
        print(f"{kind}: {len(values)} distinct values")
        for value, around in values[:SAMPLE]:
            print(f"  {value!r} in {around!r}")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
