"""NeMo's own object for one of our filters or modifiers."""

from pkgutil import resolve_name


def nemo_twin(ours):
    return resolve_name(ours.nemo_path)(**ours.get_params())
