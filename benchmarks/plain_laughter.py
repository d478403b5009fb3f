"""The prediction paper's four systems as one would script them with librosa and scikit-learn.

It uses no avp. It runs happy against sad on a RAVDESS manifest's folds, on every core, and
prints each system's UAR as JSON. The three prediction systems share their networks.

    python benchmarks/plain_laughter.py MANIFEST REPEATS
"""

import json
import sys
import warnings
from pathlib import Path

import librosa
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.spatial import procrustes
from sklearn.decomposition import PCA
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GroupKFold
from sklearn.neural_network import MLPClassifier, MLPRegressor

POINTS = [17, 21, 22, 26, 36, 37, 39, 41, 42, 44, 45, 46, 30, 31, 35, 48, 51, 54, 57, 8]
NETWORK = {"hidden_layer_sizes": 15, "activation": "logistic", "max_iter": 100}


def read_face(path):
    table = pd.read_csv(path)
    points = np.stack([table[[f"{axis}_{p}" for p in POINTS]] for axis in "xy"], axis=2)
    return table["timestamp"].to_numpy(), points.astype(float)


def features(folder, clip, reference):
    audio, _ = librosa.load(
        folder / clip.audio, sr=16000, offset=clip.start, duration=clip.end - clip.start
    )
    mfcc = librosa.feature.mfcc(y=audio, sr=16000, n_mfcc=6, n_fft=640, hop_length=160, n_mels=40)
    times, points = read_face(folder / clip.landmarks)
    aligned = np.array([procrustes(reference, shape)[1].ravel() for shape in points])
    clock = clip.start + np.arange(mfcc.shape[1]) / 100
    return np.column_stack([mfcc.T, *(np.interp(clock, times, column) for column in aligned.T)])


def errors(audio, video, labels, train, test, seed):
    """``(direction, frames, class)`` squared errors."""
    found = np.empty((2, test.sum(), 2))
    for side, (source, target) in enumerate([(audio, video), (video, audio)]):
        for label in (0, 1):
            own = train & (labels == label)
            model = MLPRegressor(**NETWORK, random_state=seed).fit(source[own], target[own])
            found[side, :, label] = ((model.predict(source[test]) - target[test]) ** 2).mean(axis=1)
    return found


def vote(frame_labels, clips):
    return (pd.Series(frame_labels).groupby(clips).mean() > 0.5).astype(int)


def trial(frames, clips, labels, subjects, test, seed):
    warnings.simplefilter("ignore")
    train, table = ~test, pd.DataFrame(frames)
    shapes = (table - table.groupby(subjects).transform("mean")).to_numpy()[:, 6:]
    table = pd.DataFrame(np.hstack([frames[:, :6], PCA(4).fit(shapes[train]).transform(shapes)]))
    by_subject = table.groupby(subjects)
    both = ((table - by_subject.transform("mean")) / by_subject.transform("std")).to_numpy("f4")
    audio, video = both[:, :6], both[:, 6:]

    def decide(found, w, rows):
        return vote((w * found[0] + (1 - w) * found[1]).argmin(axis=1), clips[rows])

    inner = np.zeros((2, len(frames), 2))
    for _, held in GroupKFold(3).split(both[train], groups=subjects[train]):
        held = np.isin(np.arange(len(frames)), np.flatnonzero(train)[held])
        inner[:, held] = errors(audio, video, labels, train & ~held, held, seed)
    truth = vote(labels[train], clips[train])
    w = max(
        np.linspace(0, 1, 11),
        key=lambda w: balanced_accuracy_score(truth, decide(inner[:, train], w, train)),
    )
    found = errors(audio, video, labels, train, test, seed)
    fused = MLPClassifier(**NETWORK, random_state=seed).fit(both[train], labels[train])
    return pd.DataFrame({
        "feature fusion": vote(fused.predict(both[test]), clips[test]),
        "audio to video": decide(found, 1, test),
        "video to audio": decide(found, 0, test),
        "both directions": decide(found, w, test),
    })  # fmt: skip


def main(manifest, repeats):
    table = pd.read_csv(manifest).query("label in ['happy', 'sad']").reset_index(drop=True)
    reference = read_face(manifest.parent / table.landmarks[0])[1].mean(axis=0)
    each = [features(manifest.parent, clip, reference) for clip in table.itertuples()]
    frames, clips = np.concatenate(each), np.repeat(table.index, [len(rows) for rows in each])
    truth = (table.label == "sad").to_numpy(int)
    shared = (frames, np.asarray(clips), truth[clips], table.subject.to_numpy()[clips])
    done = pd.concat(
        Parallel(n_jobs=-1)(
            delayed(trial)(*shared, table.fold.to_numpy()[clips] == fold, seed)
            for seed in range(repeats)
            for fold in table.fold.unique()
        )
    )
    print(
        json.dumps({name: balanced_accuracy_score(truth[done.index], done[name]) for name in done})
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
