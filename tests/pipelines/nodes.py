"""The mappings that a pipeline file is made of."""

TEXT = "nemo_curator.stages.text"


def heuristic(name, /, **params):
    return {"_target_": f"{TEXT}.filters.heuristic.{name}", **params}


def fasttext(name, /, **params):
    return {"_target_": f"{TEXT}.filters.fasttext.{name}", **params}


def modifier(name, /, **params):
    return {"_target_": f"{TEXT}.modifiers.{name}", **params}


def stage(kind, operators, /, **params):
    package, parameter = {
        "Score": ("filters", "score_fn"),
        "Filter": ("filters", "filter_fn"),
        "ScoreFilter": ("filters", "filter_obj"),
        "Modify": ("modifiers", "modifier_fn"),
    }[kind]
    # Without `_convert_`, Hydra hands NeMo lists of a type that it refuses.
    return {
        "_target_": f"{TEXT}.{package}.{kind}",
        parameter: operators,
        "_convert_": "all",
        **params,
    }
