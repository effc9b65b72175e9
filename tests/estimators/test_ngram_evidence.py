"""The native n-grams and solver, against plain Python and scikit-learn."""

import math
import random
import re
from collections import Counter

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

from nemo_sklearn._native import Texts, features
from nemo_sklearn.estimators.ngram_evidence import NgramEvidence, Target, default_blocks, layout_of
from nemo_sklearn.estimators.quality_documents import Documents

BITS = 12
VIEWS = ["characters", "ideographs", "words", "shapes", "edges", "lengths", "skeleton", "repeats"]


def mixed(symbols, state=0):
    for symbol in symbols:
        state = ((state << 32 | state >> 32) ^ (symbol + 1)) * 0x9E3779B97F4A7C15 % 2**64
    return state


def views_of(text):
    views = {view: [] for view in VIEWS}
    views["characters"] = list(map(ord, text))
    views["ideographs"] = [ord(each) for each in text if "\u3040" <= each <= "\ud7a3"]
    tokens = list(re.finditer(r"([^\W_]+)|\n|\S", text))
    seen, shift, previous = Counter(), 64 - (len(tokens).bit_length() + 5), 0
    for token in tokens:
        word = shape = ord(token[0][0])
        if token[1]:
            classes = "".join("A" if c.isupper() else "a" if c.isalpha() else "0" for c in token[0])
            word = mixed(ord(part) for each in token[0] for part in each.lower()) >> 32
            shape = mixed(map(ord, re.sub(r"(.)\1+", r"\1", classes))) >> 32
        views["words"] += [word] * (token[0] != "\n")
        views["shapes"].append(shape)
        views["skeleton"].append(word if len(token[0]) <= 3 else shape)
        script, spaced = min(ord(token[0][-1]) >> 8, 0x30), text.startswith(" ", token.end())
        outline = (len(token[0]).bit_length() - 1) << 8 | script << 1 | spaced
        views["lengths"].append(mixed([outline], shape) >> 32)
        repeats = []
        for slot in (mixed([word]) >> shift, mixed([word], previous) >> shift):
            repeats.append(seen[slot])
            seen[slot] += 1
        previous = mixed([word])
        history = min(repeats[0].bit_length(), 3) | min(repeats[1], 2) << 2
        views["repeats"].append(shape ^ history if token[1] else shape)
    ends = [views["shapes"][i] for at in range(min(3, len(tokens))) for i in (at, -1 - at)]
    views["edges"] = [mixed([place], shape) >> 32 for place, shape in enumerate(ends)]
    return views


def frequencies_of(text, blocks):
    """A row of each channel's frequencies."""
    views, rows = views_of(text), []
    for view, lengths in blocks:
        block, symbols = np.zeros((len(lengths), 2**BITS)), views[view]
        for row, n in zip(block, lengths, strict=True):
            starts = range(len(symbols) - n + 1)
            counts = Counter(mixed(symbols[at : at + n]) >> 64 - BITS for at in starts)
            row[list(counts)] = [1 + math.log(count) for count in counts.values()]
        rows.append(block / (np.linalg.norm(block) or 1))
    return np.vstack(rows)


@pytest.mark.parametrize("view", VIEWS)
def test_the_hashing_that_saved_models_rely_on_is_fixed(view):
    pieces = ["McCoy2", "á", "Á", "İz", "茶が", "\ud83d", "𝔸𝟙", "the", "ferry", ",", "\n", *" " * 6]
    draw = random.Random(0)
    texts = ["".join(draw.choices(pieces, k=size)) + "x" for size in (0, 1, 3, 20, 150, 600)]
    texts += ["a" * 511 + end for end in ("", "b", "b c", " b", "Bc.")]
    blocks = [(view, [1, 2, 3, 4, 5]), (view, [2])]
    weights = np.random.default_rng(0).normal(size=(1, 6, 2**BITS, 2)).astype(np.float32)
    values = features.Layout(blocks, BITS).apply(Texts(texts), weights, None)
    for text, [found] in zip(texts, values, strict=True):
        rows = frequencies_of(text, blocks)
        present = (rows > 0) / np.count_nonzero(rows, axis=1, keepdims=True).clip(1)
        expected = (present * weights[0, ..., 0] + rows * weights[0, ..., 1]).sum(axis=1)
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_document_that_fills_every_bucket_is_counted_once_in_each():
    points = np.random.default_rng(0).integers(0x4E00, 0x9FFF, 100_000, dtype="<u4")
    texts = Texts([points.tobytes().decode("utf-32-le"), None, " "])
    counts = features.Layout([("characters", [4])], BITS).document_counts(texts, None)
    assert counts.tolist() == [[1] * 2**BITS]


@pytest.mark.parametrize("hinge", [True, False])
def test_each_folds_model_is_the_one_that_scikit_learn_finds(make_corpus, hinge):
    texts, labels = make_corpus(40, noise=0.1)
    blocks, draw = [("words", [1, 2])], np.random.default_rng(0)
    y, costs, folds = 2.0 * labels - 1, draw.uniform(0.5, 5, 40), np.arange(40) % features.FOLDS
    scales = draw.uniform(0.5, 2, (2, 2**BITS)).astype(np.float32)
    solver = features.Solver(features.Layout(blocks, BITS), scales, y, costs, folds, hinge)
    for _ in range(300):
        solver.visit(Texts(texts), draw.permutation(40))

    X = np.array([[*(frequencies_of(text, blocks) * scales).ravel(), 1] for text in texts])
    for fold in (0, features.FOLDS - 1):
        reference = LinearSVC(tol=1e-8, dual=False) if hinge else Ridge(alpha=0.5)
        train = folds != fold
        reference.set_params(fit_intercept=False).fit(X[train], y[train], costs[train])
        weights, intercept = solver.model(fold)
        found = [*(weights / scales).ravel(), intercept]
        np.testing.assert_allclose(found, reference.coef_.ravel(), atol=1e-3)


def test_the_folded_weights_give_what_the_columns_give(corpus):
    # With the same documents in both folds, each fold's models are the mean models.
    texts, labels = [*corpus[0], "x"] * 2, np.tile([*corpus[1], 0], 2)
    rows, ones = np.arange(82), np.ones(82)
    documents = Documents(Texts(texts), labels, ones, np.full(82, 20), rows, ones == 0)
    target, draw = Target(2.0 * labels - 1, labels == 1, True), np.random.RandomState(0)
    evidence = NgramEvidence(documents, target, rows // 41, rows, draw, None, lambda _: None)
    columns = [evidence.margins[:, None], evidence.parts, evidence.statistics]
    coefficients = [draw.normal(size=each.shape[1]) for each in columns]
    table = evidence.fold_in(coefficients[0][0], *coefficients[1:], constant=-7)
    folded = layout_of(default_blocks(), table.shape[1]).apply(Texts(texts), table[None], None)
    stacked = sum(map(np.matmul, columns, coefficients)).reshape(2, 41).mean(axis=0)
    np.testing.assert_allclose(folded.sum(axis=(1, 2))[:41] + 7, stacked, atol=1e-3)
