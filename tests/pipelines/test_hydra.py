"""Overrides and interpolations, against live Hydra."""

import json
import subprocess
import sys

import pytest
from hydra import compose, initialize_config_dir
from hydra.errors import HydraException
from omegaconf import OmegaConf

from nemo_sklearn.filters import WordCountFilter
from nemo_sklearn.pipelines import PipelineError, configured_steps, steps_of
from nemo_sklearn.pipelines.config import Config
from tests.pipelines.nodes import heuristic, stage

SHOWN = {"_target_": "shown", "n": "${oc.select:n,gone}", "nothing": None, "list": [1, 2]}
SHOWN |= {key: f"${{oc.select:{key},gone}}" for key in ("input_path", "drop_paths", "path_depth")}
OVERRIDES = [
    "n=4",
    "+n=5",
    "++n=5",
    "~n",
    "~n=3",
    "~n=4",
    "~n='3'",
    "m=1",
    "+m=1",
    "++m=1",
    "~m",
    "~open",
    "open=1",
    "+open=1",
    "n",
    "n=",
    "=3",
    "n=1,2",
    "n=[1,2]",
    "n=range(1,3)",
    "n=int('7')",
    "n={a:1}",
    "n=${open}",
    "n='a,b'",
    "n=a=b",
    "n=é",
    "n@pkg=1",
    "stages.1.n=7",
    "stages.1.new=7",
    "+stages.1.new=7",
    "+stages.1.n=7",
    "~stages.1.nothing",
    "+stages.1.nothing=1",
    "stages.1.nothing=1",
    "stages.1.list.0=9",
    "stages.1.list.5=9",
    "stages.1.list=[3]",
    "+stages.1.list=[3]",
    "~stages.1.list=[1,2]",
    "~stages.1.list=[1]",
    "stages.1={n:8}",
    "stages.1={new:8}",
    "+stages.1={new:8}",
    "+stages.1.a.b=1",
    "input_path=pages/*.jsonl",
    "input_path=s3://bucket/my pages",
    "input_path=null",
    "input_path=[a,b]",
    "input_path=a,b",
    "+input_path=pages",
    "~input_path=old",
    "~input_path=new",
    "other_path=pages",
    "+other_path=pages",
    "input path=pages",
    "input_path= pages ",
    "drop_paths=false",
    "drop_paths=bool(0)",
    "path_depth=5",
    "~path_depth=3",
    "+stages.1.max_path=1e3",
]


def outcome(read):
    try:
        return repr(read())
    except (HydraException, PipelineError, ValueError):
        return "refused"


@pytest.mark.parametrize("override", OVERRIDES)
def test_an_override_does_what_it_does_in_hydra(override, save):
    path = save(SHOWN, n=3, open="???", input_path="old", drop_paths=True, path_depth=3)

    def theirs():
        with initialize_config_dir(str(path.parent), version_base=None):
            return OmegaConf.to_container(compose(path.stem, [override]).stages[1], resolve=True)

    assert outcome(lambda: Config(path, [override]).stage(1)) == outcome(theirs)


def test_hydras_resolvers_give_what_they_give_in_a_running_application(save, tmp_path, monkeypatch):
    shown = {
        "year": "${now:%Y}",
        "python": "${python_version:minor}",
        **{key: f"${{hydra:{key}}}" for key in ("runtime.cwd", "runtime.output_dir", "run.dir")},
        **{key: f"${{hydra:{key}}}" for key in ("job.name", "job.config_name")},
    }
    path = save(shown, hydra={"run": {"dir": "logs/${now:%Y}"}, "output_subdir": None})
    (tmp_path / "run.py").write_text(
        "import hydra, json, omegaconf\n"
        "@hydra.main(version_base=None, config_path='.', config_name='pipeline')\n"
        "def main(config):\n"
        "    print(json.dumps(omegaconf.OmegaConf.to_container(config.stages[1], resolve=True)))\n"
        "main()"
    )
    monkeypatch.chdir(tmp_path)
    assert Config(path).stage(1) == json.loads(subprocess.check_output([sys.executable, "run.py"]))


def test_hydras_reserved_keys_are_understood(save, nemo_stages):
    words = heuristic("WordCountFilter", min_words=7, _partial_=False, _recursive_=False)
    path = save(stage("ScoreFilter", words, _partial_=False, _recursive_=True))
    assert steps_of(path) == steps_of(nemo_stages(path)) == steps_of(WordCountFilter(7))


@pytest.mark.parametrize(
    ("options", "message"),
    [({"_partial_": True}, "_partial_"), ({"_recursive_": False}, "must be a filter")],
)
def test_a_stage_that_hydra_would_leave_unmade_is_refused(options, message, save):
    with pytest.raises(PipelineError, match=message):
        steps_of(save(stage("ScoreFilter", heuristic("WordCountFilter"), **options)))


@pytest.mark.parametrize(
    ("value", "key"),
    [
        ("${least}", "least"),
        ("${limits.low}", "limits.low"),
        ("???", "stages.1.filter_obj.min_words"),
    ],
)
def test_the_advice_for_a_missing_value_works(value, key, save):
    path = str(
        save(
            stage("ScoreFilter", heuristic("WordCountFilter", min_words=value)),
            least="???",
            limits={"low": "???"},
        )
    )
    with pytest.raises(PipelineError, match=f"add --set {key}=VALUE"):
        configured_steps([path])
    [step] = configured_steps([path], [(key, "7"), ("word_count.max_words", "9")])
    assert step.operator == WordCountFilter(7, 9)
