"""Embeddings from a frozen, pretrained speech encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import avp
from avp_plugins.extractors.activity import trimmed

_FILES = ["*.json", "model*.safetensors"]
_OLDER_WEIGHTS = "pytorch_model.bin"


@dataclass(frozen=True)
class Encoder(avp.Extractor):
    """The mean and deviation over time of a pretrained encoder's layers (extra 'encoders')."""

    name = "encoder"
    uses_all_cores = True
    model: str = avp.setting(
        "openai/whisper-small", "A Whisper or wav2vec2-family model: a hub name or a folder."
    )
    layers: tuple[int, ...] = avp.setting((), "Layers to use, from 1; none: the middle half.", ge=1)
    trim: bool = avp.setting(True, "Drop the silence at either end of the clip.")

    def extract(self, media: avp.Media) -> avp.Rows:
        return self.extract_many([media])[0]

    def extract_many(self, batch: Sequence[avp.Media]) -> list[avp.Rows]:
        for module in ("torch", "transformers"):
            avp.require(module, extra="encoders")
        from avp_plugins.extractors.encoder_models import keeping_torch_threads, load

        network = load(model_folder(self.model), self.layers, self.fingerprint())

        # Clips go through one at a time, unpadded, so none can affect another.
        def embed(media: avp.Media) -> avp.Rows:
            audio = trimmed(media.audio) if self.trim else media.audio
            return avp.Rows(np.ravel(network.embed(audio))[None])

        with keeping_torch_threads():
            return avp.spread(embed, batch)

    def fingerprint(self) -> str:
        folder = model_folder(self.model)
        files = _weights(folder) + sorted(folder.glob("*config.json"))
        return " ".join(avp.file_hash(file) for file in files)


def model_folder(model: str) -> Path:
    """The folder that ``model`` names, or its copy from huggingface.co, downloaded once."""
    folder = Path(model).expanduser()
    if not folder.is_dir():
        hub = avp.require("huggingface_hub", extra="encoders")
        kept = hub.try_to_load_from_cache(model, "config.json") if _is_hub_name(model) else None
        if isinstance(kept, str) and _weights(Path(kept).parent):
            return Path(kept).parent
        try:
            folder = Path(hub.snapshot_download(model, allow_patterns=_FILES))
            if not _weights(folder):
                hub.snapshot_download(model, allow_patterns=[_OLDER_WEIGHTS])
        except Exception as error:  # The hub's errors share no base class.
            cause = str(error).strip().partition("\n")[0]
            raise avp.InputError(
                f"encoder.model '{model}' is not a folder, and could not be downloaded: {cause}"
            ) from error
    if not (folder / "config.json").is_file() or not _weights(folder):
        raise avp.InputError(f"{folder} lacks a model's config.json or its weights.")
    return folder


def _is_hub_name(model: str) -> bool:
    return model.count("/") <= 1 and all(part[:1].isalnum() for part in model.split("/"))


def _weights(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.safetensors")) or sorted(folder.glob(_OLDER_WEIGHTS))
