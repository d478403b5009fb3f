"""The headline results, on the real corpora."""

import avp


def test_the_first_papers_systems_tell_happy_from_sad_faces_and_voices(data):
    runs = avp.run(
        data=data / "ravdess/speech-spans.csv",
        classes=["happy", "sad"],
        normalize="subject",
        sweep={"fusion": ["prediction", "feature"]},
    )
    assert [run.metrics["uar"] > 0.91 for run in runs] == [True, True]


def test_the_speech_recipe_beats_its_peers_on_emodb(data):
    (run,) = avp.run("speech", data=data / "emodb", protocol="loso", normalize="subject")
    assert run.items == 535
    assert run.metrics["uar"] > 0.87


def test_a_pool_of_real_speech_helps(data):
    (run,) = avp.run("few-labels", data=data / "emodb", label_budget=35, repeats=2)
    assert run.metrics["uar"] > run.metrics["control.uar"] + 0.05


def test_co_training_runs_on_seven_classes(data):
    (run,) = avp.run(fusion="co-training", data=data / "emodb", protocol="transductive")
    assert run.metrics["uar"] > 0.4
    assert sum(name.startswith("disagreement.") for name in run.metrics) == 36


def test_co_training_runs_on_six_precomputed_views(data):
    files = {path.name[:3]: path for path in data.glob("mfeat/*.csv.gz")}
    (run,) = avp.run(
        fusion="co-training",
        data=data / "mfeat/manifest.csv",
        view_files=files,
        protocol="transductive",
        label_budget=50,
    )
    assert (len(files), run.items) == (6, 1950)
    assert run.metrics["uar"] > 0.85
