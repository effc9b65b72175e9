"""Run a whole pipeline over a corpus: on NeMo and on our executor, or on two NeMos."""
