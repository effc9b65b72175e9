"""The memory and CPU time that training a QualityClassifier takes, by the size of its training set.

    python bench/quality_training.py pages.jsonl[.gz] [--megabytes 13 130] [--length 2000]

Each document is made of runs of words drawn from the corpus, so that none is a copy of another. The
memory is how far the peak resident size rises above what the process held before `fit`. Each size
runs in a process of its own. This needs Linux with glibc.
"""

import argparse
import ctypes
import random
import re
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd

from nemo_sklearn import QualityClassifier

RUN = 4


def resident_bytes(kind):
    return 1024 * int(re.search(rf"{kind}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def measure(words, megabytes, length):
    draw, half = random.Random(0), len(words) // 2
    runs = max(1, round(length * len(words) / (RUN * len(" ".join(words)))))
    texts, labels, characters = [], [], 0
    while characters < megabytes * 1e6:
        label = len(texts) % 2
        starts = (label * half + draw.randrange(half) for _ in range(runs))
        texts.append(" ".join(" ".join(words[at : at + RUN]) for at in starts))
        # One label in ten is wrong, or the SVM would have little to do after its first pass.
        labels.append(label ^ (draw.random() < 0.1))
        characters += len(texts[-1])
    ctypes.CDLL(None).malloc_trim(0)  # or `fit` would reuse freed memory that is still resident
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, start = resident_bytes("VmRSS"), time.process_time()
    QualityClassifier(threads=1).fit(texts, labels)
    seconds, memory = time.process_time() - start, resident_bytes("VmHWM") - before
    return (
        f"| {characters / 1e6:.0f} | {len(texts):,} | {memory / 1e6:.0f} "
        f"| {memory / characters:.1f} | {seconds:.1f} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus")
    parser.add_argument("--megabytes", type=float, nargs="+", default=[13, 130])
    parser.add_argument("--length", type=int, default=2000, help="characters per document")
    arguments = parser.parse_args()
    words = " ".join(pd.read_json(arguments.corpus, lines=True)["text"]).split(" ")
    print("| million characters | documents | MB of memory | bytes per character | CPU seconds |")
    print("|--:|--:|--:|--:|--:|")
    for megabytes in arguments.megabytes:
        with ProcessPoolExecutor(1) as pool:
            print(pool.submit(measure, words, megabytes, arguments.length).result(), flush=True)


if __name__ == "__main__":
    main()
