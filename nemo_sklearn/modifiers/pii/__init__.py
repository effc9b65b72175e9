"""Removal of personal data. spaCy and Presidio are imported only by the features that use them."""

from nemo_sklearn.modifiers.pii.modifier import PiiModifier

__all__ = ["PiiModifier"]
