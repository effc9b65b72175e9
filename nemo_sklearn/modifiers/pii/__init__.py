"""Removal of personal data. Presidio and spaCy are imported only when it is first used."""

from nemo_sklearn.modifiers.pii.modifier import PiiModifier

__all__ = ["PiiModifier"]
