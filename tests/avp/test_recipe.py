from pathlib import Path

import pytest

import avp
from avp.cli.flags import config_options, sweep
from avp.experiment import plan_runs
from avp.recipe import plan_batch


def resolved(recipe=None, swept=None, **options):
    return [plan.config for plan in plan_runs(plan_batch(recipe, options, swept or {}))]


def test_flags_toml_and_python_give_one_configuration():
    Path("mine.toml").write_text(
        'name = "n"\nviews = ["mfcc", "face"]\nfolds = 3\npredictor.face = "ridge"\n'
        'filter.site = ["easy"]\n[prediction]\nw = 0.4\nlags = [0.03, 0.06]\n'
    )
    flags = config_options(
        name="n", views="mfcc,face", folds=3, predictor=["face=ridge"], filters=["site=easy"],
        settings=["w=0.4", "fusion.lags=0.03,0.06"],
    )  # fmt: skip
    python = {
        "name": "n", "folds": 3, "predictor": {"face": "ridge"}, "filters": {"site": ["easy"]},
        "settings": {"prediction.w": 0.4, "prediction.lags": (0.03, 0.06)},
    }  # fmt: skip
    (config,) = resolved("mine.toml")
    assert [config] == resolved(**flags) == resolved(**python)
    assert config.predictors == {"mfcc": "mlp", "face": "ridge"}
    assert config.settings["mlp.hidden"] == 15


def test_a_resolved_configuration_resolves_to_itself():
    (config,) = resolved("prediction-memory", settings={"mfcc.ridge.alpha": 3})
    assert resolved(**config.to_dict()) == [config]


def test_flags_override_a_recipe_and_its_sweep():
    configs = resolved("co-training-paper", label_budget=20, repeats=2)
    assert [(c.name, c.label_budget, c.repeats) for c in configs] == [
        ("co-training", 20, 2),
        ("self-training", 20, 2),
    ]


def test_the_laughter_recipe_crosses_two_corpora_or_stays_within_one():
    crossed = [(c.data, c.test_data) for c in resolved("laughter-paper")]
    assert (
        crossed == [(("demo:easy",), ("demo:hard",))] * 4 + [(("demo:hard",), ("demo:easy",))] * 4
    )
    assert [c.protocol for c in resolved("laughter-paper", data="demo")] == ["kfold"] * 4


def test_a_sweep_is_a_product_without_the_runs_that_come_out_the_same():
    axes = sweep(
        ["fusion=prediction,feature", "w=0.2,0.8", 'views=[["mfcc", "face"], ["face", "mfcc"]]']
    )
    found = [(c.fusion, c.settings.get("prediction.w"), c.views[0]) for c in resolved(swept=axes)]
    assert len(found) == len(set(found)) == 6


def test_paths_in_a_recipe_start_from_its_folder(tmp_path):
    Path("study").mkdir()
    Path("study/r.toml").write_text('data = "clips.csv"\ntest_data = "demo:hard"')
    (config,) = plan_batch(tmp_path / "study/r.toml", {}, {}).configs
    assert (config.data, config.test_data) == ((str(tmp_path / "study/clips.csv"),), ("demo:hard",))


@pytest.mark.parametrize("recipe", avp.recipes(), ids=lambda recipe: recipe.name)
def test_every_shipped_recipe_resolves_and_only_the_papers_normalises_by_subject(recipe):
    expected = "subject" if recipe.name == "laughter-paper" else "train"
    assert {config.normalize for config in resolved(recipe.name)} == {expected}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--fusion predicton", "Did you mean 'prediction'"),
        ("--views mfc,face", "Did you mean 'mfcc'"),
        ("--predictor rigde", "Did you mean 'ridge'"),
        ("--normalize subjects", "Did you mean 'subject'"),
        ("--protocol lso", "Did you mean 'loso'"),
        ("--set mlp.hiden=3", "Did you mean 'mlp.hidden'"),
        ("--set repeets=3", "Did you mean 'repeats'"),
        ("--set direction=bth", "Did you mean 'both'"),
        ("--classes laughter,speach", "Did you mean 'speech'"),
        ("--map speach=talk", "Did you mean 'speech'"),
        ("laughter-papr", "Did you mean 'laughter-paper'"),
        ("--set w=1.5", "at most 1"),
        ("--set w=nan", "finite"),
        ("--set mlp.hidden=many", "integer"),
        ("--set w", "NAME=VALUE"),
        ("--set svm.cost=2", "no component that this run uses"),
        ("--predictor nose=mlp", "no view 'nose'"),
        ("--fusion kernel --predictor svm", "takes no predictor"),
        ("--predictor svm", "no regressor"),
        ("--views mfcc", "two views"),
        ("--views mfcc,mfcc", "twice"),
        ("--label-budget 1", "minimum is 2"),
        ("--protocol transductive --label-budget 999", "leaves none"),
        ("--protocol loso --test-data demo:hard", "its own split"),
        ("--protocol loso --folds 3", "no component that this run uses"),
        ("--classes speech", "two classes"),
        ("--repeats 0", "at least 1"),
        ("--seed 1 --sweep seed=1,2", "both set and swept"),
        ("--sweep views=[mfcc", "TOML array"),
        ("missing.toml", "missing.toml"),
    ],
)
def test_a_mistake_is_named_and_nothing_runs(cli, arguments, message):
    called = cli("run", *arguments.split())
    assert called.code == 2
    assert message in called.err
    assert not Path("experiments.db").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fusion = ", "line 1"),
        ("runs = 3", "[[runs]]"),
        ("repeats = 'x'", "repeats"),
        ("fussion = 1", "'fusion'"),
    ],
)
def test_a_bad_recipe_is_refused(cli, text, message):
    Path("bad.toml").write_text(text + "\n")
    called = cli("run", "bad.toml")
    assert called.code == 2
    assert message in called.err


def test_too_large_a_sweep_is_refused_before_it_is_expanded():
    with pytest.raises(avp.InputError, match="limit is 10,000"):
        avp.run(sweep={"seed": range(10**6), "w": range(10**6)})


def test_a_misspelt_keyword_is_named():
    with pytest.raises(avp.InputError, match="Did you mean 'fusion'"):
        avp.run(fusoin="feature")
