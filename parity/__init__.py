"""Certify nemo-sklearn against live NeMo Curator."""
