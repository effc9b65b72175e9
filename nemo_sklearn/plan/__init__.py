"""The executor, which every estimator, the command and the stages for NeMo run on.

`steps` names what a user lists, `parameters` changes it, and `layout` flattens its routes. `run`
turns the result into `stages`, and passes a `batch` through them.
"""
