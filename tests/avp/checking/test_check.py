import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from tests.recordings import voice, write, write_landmarks, write_sound

import avp
from avp.checking.confounds import measure_confound


def corpus(make):
    """24 clips of 4 subjects; ``make(number, loud)`` gives each one's signal and rate."""
    rows = [
        f"{write_sound(f'{n}.wav', *make(n, n % 2))},{'ab'[n % 2]},s{n // 6}" for n in range(24)
    ]
    return write("m.csv", "\n".join(["audio,label,subject", *rows]))


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda n, b: (voice(0.5 + n // 2 / 50, seed=n), 16000), []),
        (lambda n, b: (voice(0.5 + b + n / 100, seed=n), 16000), ["clip length"]),
        (lambda n, b: (voice(1, 8000 << b, seed=n), 8000 << b), ["sample rate"]),
        (lambda n, b: (voice(seed=n) / (1 + 9 * b), 16000), ["loudness"]),
    ],
)
def test_only_a_planted_confound_is_reported(make, expected):
    findings = avp.check(corpus(make), jobs=1)
    assert [confound.feature for confound in findings.confounds if confound.suspect] == expected
    assert len(findings.warnings) == len(expected)


def test_a_confounds_score_is_that_of_scikit_learns_gaussian_classifier():
    labels, subjects = np.arange(600) % 3, np.arange(600) // 60
    values = np.random.default_rng(0).normal(labels, 1 + labels / 2)
    classifier, folds = GaussianNB(priors=[1 / 3] * 3), LeaveOneGroupOut()
    predicted = cross_val_predict(classifier, values[:, None], labels, groups=subjects, cv=folds)
    found = measure_confound("x", values, labels.astype(str), subjects.astype(str))
    assert found.uar == pytest.approx(balanced_accuracy_score(labels, predicted), abs=0.005)


def test_copies_leaking_subjects_and_faces_are_found():
    write_sound("a.wav")
    write_sound("b.flac", voice(rate=44100) / 3, 44100)
    write_sound("c.wav", voice(seed=1))
    write_sound("d.wav", np.zeros(16000))
    write_landmarks("c.csv", np.arange(13) / 25)
    rows = "a,a.wav,,x,p,1\nb,b.flac,,y,p,2\nc,c.wav,c.csv,x,q,2\nd,d.wav,,,q,2\n"
    findings = avp.check(write("m.csv", "id,audio,landmarks,label,subject,fold\n" + rows), jobs=1)
    assert (findings.duplicates, findings.silent) == ([["a", "b"]], ["d"])
    assert findings.subjects_in_several_folds == {"p": ["1", "2"]}
    assert findings.subjects_with_one_class == {"q": "x"}
    assert findings.length_mismatches == {"c": (1, pytest.approx(0.52))}
    assert findings.lost_faces == {"c": pytest.approx(0.5, abs=0.03)}
    assert [(g.label, g.clips, g.seconds) for g in findings.classes] == [
        ("x", 2, 2),
        ("y", 1, 1),
        (None, 1, 1),
    ]


def test_every_bad_file_is_listed_and_users_text_stays_text(cli):
    write("empty.wav", "")
    write_sound("good.wav")
    for name, header in (("f", "a,b"), ("g", "a,b"), ("h", "a,c")):
        write(f"{name}.csv", f"{header}\n1.5,2\n")
    rows = "empty.wav,,f.csv,[bold]x\ngone.wav,gone.csv,g.csv,\x1b[31m\ngood.wav,,h.csv,y\n"
    manifest = write("m.csv", "audio,landmarks,features.f,label\n" + rows)
    called = cli("check", manifest)
    assert called.code == 2 and "[bold]x" in called.out and "\x1b" not in called.out
    for fault in ("empty.wav: it is empty", "gone.wav: no such", "gone.csv: no such", "h.csv: its"):
        assert fault in called.out


def test_a_misspelt_setting_is_refused(cli):
    called = cli("check", write("m.csv", "id\na\n"), "--set", "manifest.lable=x")
    assert called.code == 2 and "Did you mean 'manifest.label'" in called.err


def test_the_confounds_of_manybabies_are_reported(data, cli):
    found = cli("check", data / "manybabies", "--format", "json").json
    suspects = [confound["feature"] for confound in found["confounds"] if confound["suspect"]]
    assert suspects == ["clip length", "sample rate"]
    assert len(found["subjects_with_one_class"]) == 2
