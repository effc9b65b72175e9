"""Time and memory of the English cascade on one awkward document, at two sizes.

python -m bench.scaling [MEGABYTES]
"""

import random
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from nemo_sklearn import Modifier, ScoreTransformer
from nemo_sklearn.modifiers import MarkdownRemover, UrlRemover

DOCUMENTS = {
    "one word repeated": lambda size: "a " * (size // 2),
    "all words distinct": lambda size: " ".join(f"{i:08x}" for i in range(size // 9)),
    "every n-gram tied": lambda size: "".join(f"{i:x} " for i in range(size // 14)) * 2,
    "random letters": lambda size: " ".join(random.Random(0).choices("abcdefghij", k=size // 2)),
    "one-letter lines": lambda size: "a\n" * (size // 2),
    "unclosed brackets": lambda size: "[](" * (size // 3),
    "one long word": lambda size: "é" * (size // 2),
    "only newlines": lambda size: "\n" * size,
    "policy phrases": lambda size: "use cookies\n\n" * (size // 13),
    "unfinished URLs": lambda size: "http://%" * (size // 8),
}


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def measure(kind, size):
    steps = [ScoreTransformer(threads=1).fit(), Modifier([MarkdownRemover(), UrlRemover()]).fit()]
    documents = [DOCUMENTS[kind](size)]
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, start = resident_megabytes(), time.process_time()
    for step in steps:
        step.transform(documents)
    seconds = time.process_time() - start
    peak = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    bytes_per_character = (int(peak) * 1024 - before * 1e6) / len(documents[0])
    return seconds, bytes_per_character, resident_megabytes() - before


if __name__ == "__main__":
    megabytes = int(sys.argv[1]) if sys.argv[1:] else 50
    sizes = f"{megabytes // 10} and {megabytes} MB"
    print(f"| document | seconds, {sizes} | peak bytes per character | MB held after |")
    print("|---|--:|--:|--:|")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as children:
        for kind in DOCUMENTS:
            small, large = children.map(measure, [kind] * 2, [megabytes * 10**5, megabytes * 10**6])
            print(
                f"| {kind} | {small[0]:.3f}, {large[0]:.2f} | {small[1]:.0f}, {large[1]:.0f} "
                f"| {large[2]:.0f} |"
            )
