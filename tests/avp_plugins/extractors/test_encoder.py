import numpy as np
import pytest

import avp
from avp_plugins.extractors.encoder import Encoder, model_folder

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")


@pytest.fixture(scope="module")
def tiny():
    try:
        return str(model_folder("openai/whisper-tiny"))
    except avp.InputError as error:
        pytest.skip(str(error))


@pytest.fixture
def wav2vec(tmp_path):
    """A small model of the wav2vec2 family with random weights, as a function of their seed."""

    def save(seed):
        torch.manual_seed(seed)
        config = transformers.HubertConfig(
            hidden_size=32, num_hidden_layers=4, num_attention_heads=2, intermediate_size=32,
            conv_dim=[16] * 7, num_conv_pos_embedding_groups=2,
        )  # fmt: skip
        model = transformers.HubertModel(config).eval()
        model.save_pretrained(tmp_path / "model")
        transformers.Wav2Vec2FeatureExtractor().save_pretrained(tmp_path / "model")
        return model

    return save


def embed(encoder, *signals):
    rows = encoder.extract_many([avp.Media.from_arrays(audio=audio) for audio in signals])
    return [row.values[0] for row in rows]


def pooled(states):
    return np.ravel([(s[0].mean(0).numpy(), s[0].std(0, correction=0).numpy()) for s in states])


def test_thirty_seconds_give_the_stock_whisper_encoders_states(tiny, voice):
    audio = voice(seconds=30) + np.random.default_rng(0).normal(0, 0.01, 480000).astype("f4")
    inputs = transformers.AutoFeatureExtractor.from_pretrained(tiny)(audio, sampling_rate=16000)
    with torch.inference_mode():
        stock = transformers.WhisperModel.from_pretrained(tiny).encoder
        states = stock(torch.tensor(inputs.input_features), output_hidden_states=True).hidden_states
    (found,) = embed(Encoder(tiny, trim=False), audio)
    assert np.corrcoef(found, pooled(states[2:4]))[0, 1] > 0.999


def test_a_wav2vec_family_folder_gives_its_models_states(wav2vec, voice, tmp_path):
    audio = voice()
    with torch.inference_mode():
        inputs = torch.tensor((audio - audio.mean()) / audio.std())[None]
        states = wav2vec(0)(inputs, output_hidden_states=True).hidden_states
    (found,) = embed(Encoder(str(tmp_path / "model"), layers=(1, 3), trim=False), audio)
    assert np.corrcoef(found, pooled([states[1], states[3]]))[0, 1] > 0.999


def test_other_weights_in_the_same_folder_are_used_and_change_the_cache_key(wav2vec, voice):
    encoder, seen = Encoder("model"), []
    for seed in (1, 2):
        wav2vec(seed)
        seen.append((encoder.fingerprint(), embed(encoder, voice())[0].tobytes()))
    assert seen[0][0] != seen[1][0]
    assert seen[0][1] != seen[1][1]


def test_an_embedding_does_not_depend_on_its_batch(tiny, voice):
    clips = [voice(120, 0.4), voice(300, 2.0), voice(200, 0.03)]
    together = embed(Encoder(tiny), *clips)
    for clip, row in zip(clips, together, strict=True):
        np.testing.assert_array_equal(embed(Encoder(tiny), clip)[0], row)


def test_sound_after_thirty_seconds_counts(tiny, voice):
    start = voice(120, 31)
    low, high = embed(Encoder(tiny), *(np.append(start, voice(hz, 4)) for hz in (120, 500)))
    assert np.isfinite(low).all()
    assert np.abs(low - high).max() > 0.01


def test_a_folder_without_a_model_and_a_layer_too_deep_are_named(tiny, voice, tmp_path):
    with pytest.raises(avp.InputError, match=r"config\.json"):
        Encoder(str(tmp_path)).fingerprint()
    with pytest.raises(avp.InputError, match="9 of 4 layers"):
        embed(Encoder(tiny, layers=(9,)), voice())
