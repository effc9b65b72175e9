"""How much labelled personal data PiiModifier removes, and how much clean text it spares.

    python bench/pii_accuracy.py CORPUS.jsonl.gz [--model NAME]

A record has `text` and `spans`, each with `entity_type`, `start` and `end`.
"""

import argparse
import json
from collections import Counter, defaultdict

import fsspec

from nemo_sklearn.modifiers.pii import PiiModifier

UNLISTED = {"ORGANIZATION", "ORG", "AGE", "ZIP_CODE", "TITLE", "IBAN_CODE", "NRP"}


def measure(records, cleaned, found):
    """Counts for each label, and for the text that has none."""
    kinds, other = defaultdict(Counter), Counter()
    for record, output, spans in zip(records, cleaned, found, strict=True):
        text = record["text"]
        removed = {at for span in spans for at in range(span.start, span.end)}
        unlabelled = set(range(len(text)))
        for span in record["spans"]:
            places = set(range(span["start"], span["end"]))
            unlabelled -= places
            if span["entity_type"] not in UNLISTED:
                kinds[span["entity_type"]].update(
                    spans=1,
                    gone=text[span["start"] : span["end"]] not in output,
                    chars=len(places),
                    chars_gone=len(places & removed),
                )
        other.update(chars=len(unlabelled), chars_gone=len(unlabelled & removed))
        if not record["spans"]:
            other.update(clean=1, spared=output == text)
    return kinds, other


def report(kinds, other):
    print("| label | spans | spans removed | their characters removed |\n|---|--:|--:|--:|")
    for label, n in [*sorted(kinds.items()), ("all", sum(kinds.values(), Counter()))]:
        spans, chars = n["gone"] / n["spans"], n["chars_gone"] / n["chars"]
        print(f"| {label} | {n['spans']:,} | {spans:.1%} | {chars:.1%} |")
    print(f"\nClean sentences left alone: {other['spared']} of {other['clean']}")
    print(f"Characters outside any span removed: {other['chars_gone'] / other['chars']:.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus")
    parser.add_argument("--model", default=PiiModifier().model)
    arguments = parser.parse_args()
    with fsspec.open(arguments.corpus, compression="infer") as lines:
        records = [json.loads(line) for line in lines if line.strip()]
    texts = [record["text"] for record in records]
    modifier = PiiModifier(model=arguments.model)
    found = modifier.load_deidentifier().analyze_text_batch(texts)
    report(*measure(records, modifier.modify_document(texts), found))


if __name__ == "__main__":
    main()
