"""References for our filters that NeMo lacks, where another library defines the score."""

from importlib import import_module


class FastTextProbabilityFilter:
    """Asks fastText for the probability of every label."""

    def __init__(self, model_path: str, label: str, min_probability: float = 0.5) -> None:
        self.model_path = model_path
        self.label = label
        self.min_probability = min_probability

    def load_model(self) -> None:
        self.model = import_module("fasttext").load_model(self.model_path)

    def score_document(self, text: str) -> float:
        # On NumPy 2, `predict` takes only a list.
        (labels,), (probabilities,) = self.model.predict([text.replace("\n", " ")], k=-1)
        return float(dict(zip(labels, probabilities, strict=True)).get(self.label, 0.0))

    def keep_document(self, score: float) -> bool:
        return score >= self.min_probability
