"""The screen reads the `re` module's private syntax tree, so each Python must pass this."""

import re

from ftfy import TextFixerConfig

from nemo_sklearn.modifiers.screen import _shapes, screen_for


def test_a_pattern_is_read_as_runs_of_classes():
    shapes = _shapes(re.compile("é[^a-c]|ü{1,2}"))
    assert [[tuple(each) for each in shape] for shape in shapes] == [
        [([(233, 233)], False), ([(97, 99)], True)],
        [([(252, 252)], False)],
        [([(252, 252)], False), ([(252, 252)], False)],
    ]


def test_anchors_wildcards_and_escapes_are_understood():
    (shape,) = _shapes(re.compile(r"^é.[^a]\d"))
    not_digits = [(n, n) for n in range(128) if not chr(n).isdigit()]
    assert [tuple(each) for each in shape] == [
        ([(233, 233)], False),
        ([], True),
        ([], True),
        (not_digits, True),
    ]


def test_ftfys_own_patterns_are_understood():
    screen = screen_for(TextFixerConfig(uncurl_quotes=False, normalization=None))
    assert screen.one("Café & “bar”\nCafÃ©\nfine") == [(13, 19)]
