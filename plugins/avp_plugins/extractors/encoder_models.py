"""Run Whisper and the wav2vec2 family on a clip's own length. Importing this loads torch."""

import contextlib
import functools
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

import avp
from avp_plugins.extractors import spectra

_PIECE_SAMPLES = 30 * avp.SAMPLE_RATE
_LEAST_SAMPLES = 1600
_WHISPER_WINDOW, _WHISPER_HOP = 400, 160


class Network:
    """A frozen encoder, cut off after the last layer that is needed."""

    def __init__(self, folder: Path, layers: Sequence[int]) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.dtype = torch.bfloat16 if self.device == "cpu" and _has_bfloat16() else torch.float32
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        self.is_whisper = config.model_type == "whisper"
        if not self.is_whisper and not hasattr(config, "conv_kernel"):
            raise avp.InputError(f"{folder} is a {config.model_type} model, not a speech encoder.")
        depth = config.num_hidden_layers
        self.layers = set(layers or range(depth // 4 + 1, max(depth * 3 // 4, 1) + 1))
        if max(self.layers) > depth:
            raise avp.InputError(f"encoder.layers asks for {max(self.layers)} of {depth} layers.")
        if self.is_whisper:
            config.decoder_layers = 0
        model = transformers.AutoModel.from_pretrained(
            folder, config=config, trust_remote_code=False
        )
        model.encoder.layers = model.encoder.layers[: max(self.layers)]
        self.model = (
            (model.encoder if self.is_whisper else model).to(self.device, self.dtype).eval()
        )
        self.front_end = transformers.AutoFeatureExtractor.from_pretrained(folder)

    def embed(self, audio: avp.Floats) -> avp.Floats:
        """``(layers, 2, width)``. A clip over 30 s is cut into equal pieces, pooled together."""
        torch.set_num_threads(1)  # Clips run side by side, which scales better.
        audio = np.pad(audio, (0, max(_LEAST_SAMPLES - len(audio), 0)))
        sums: Any = 0
        frames = 0
        with torch.inference_mode():
            for piece in np.array_split(audio, math.ceil(len(audio) / _PIECE_SAMPLES)):
                states = self._whisper(piece) if self.is_whisper else self._wav2vec(piece)
                kept = torch.cat([s for n, s in enumerate(states, 1) if n in self.layers]).float()
                sums = sums + torch.stack([kept.sum(1), kept.square().sum(1)]).double()
                frames += kept.shape[1]
        mean, power = sums.cpu().numpy() / frames
        return np.stack([mean, np.sqrt(np.maximum(power - mean**2, 0))], axis=1)

    def _whisper(self, audio: avp.Floats) -> Iterator[Any]:
        """The stock encoder insists on 30 s of input, so its layers are called directly."""
        blocks = spectra.frame_blocks(audio, _WHISPER_WINDOW, _WHISPER_HOP)
        power = np.concatenate([spectra.power(b * spectra.hann(_WHISPER_WINDOW)) for b in blocks])
        levels = spectra.decibels(power[:-1] @ self.front_end.mel_filters)
        encoder, gelu = self.model, torch.nn.functional.gelu
        state = gelu(encoder.conv2(gelu(encoder.conv1(self._tensor(levels.T / 40 + 1))))).mT
        state = state.contiguous() + encoder.embed_positions.weight[: state.shape[1]]
        for layer in encoder.layers:
            state = layer(state, None)
            yield state

    def _wav2vec(self, audio: avp.Floats) -> Iterator[Any]:
        if self.front_end.do_normalize:
            audio = (audio - audio.mean()) / np.sqrt(audio.var() + 1e-7)
        yield from self.model(self._tensor(audio), output_hidden_states=True).hidden_states[1:]

    def _tensor(self, values: avp.Floats) -> Any:
        return torch.tensor(values[None], dtype=self.dtype, device=self.device)


@functools.lru_cache(maxsize=1)
def load(folder: Path, layers: tuple[int, ...], fingerprint: str) -> Network:
    """The network, kept for as long as the folder's ``fingerprint`` stays the same."""
    try:
        return Network(folder, layers)
    except avp.InputError:
        raise
    except (OSError, ValueError) as error:
        raise avp.InputError(f"The model in {folder} cannot be loaded: {error}") from error


@contextlib.contextmanager
def keeping_torch_threads() -> Iterator[None]:
    """Afterwards, give the caller's own use of torch the threads that it had."""
    threads = torch.get_num_threads()
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def _has_bfloat16() -> bool:
    """Whether the processor multiplies in bfloat16, which is then about twice as fast."""
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16"))
