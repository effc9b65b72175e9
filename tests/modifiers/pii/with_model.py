"""PiiModifier with its default model, en_core_web_lg. These tests run only when named:

pytest tests/modifiers/pii/with_model.py
"""

from nemo_sklearn import Modifier
from nemo_sklearn.modifiers.pii import PiiModifier


def test_the_defaults_remove_names_cities_and_dates():
    text = "Sarah Miller moved to Chicago on December 5, 1983. Her passport is 912803456."
    assert PiiModifier().modify_document(text) == " moved to  on . Her passport is ."


def test_nemos_documented_example():
    own = PiiModifier("en", ["PERSON", "EMAIL_ADDRESS"], "replace")
    texts = ["Sarah and Ryan went out to play", "Jensen is the CEO of NVIDIA"]
    expected = ["<PERSON> and <PERSON> went out to play", "<PERSON> is the CEO of NVIDIA"]
    assert Modifier([own]).fit_transform(texts) == expected


def test_a_text_of_many_batches_is_cleaned_throughout():
    text = "The parcel that nobody had ordered was signed for by Sarah Miller \ud83d.\n" * 1000
    assert PiiModifier().modify_document(text) == text.replace("Sarah Miller", "")
