"""The built-in extractors."""

from __future__ import annotations

import avp


@avp.hookimpl
def avp_extractors() -> list[type[avp.Extractor]]:
    from avp_plugins.extractors.acoustic import Cepstra, SpectralShape, VoiceQuality
    from avp_plugins.extractors.bark import Bark96, BarkMv, BarkSl, BarkTl
    from avp_plugins.extractors.cepstra import Mfcc, Mfcc16
    from avp_plugins.extractors.descriptors import FrameDescriptors
    from avp_plugins.extractors.encoder import Encoder
    from avp_plugins.extractors.face import Face, Face68
    from avp_plugins.extractors.face_statistics import FaceStatistics
    from avp_plugins.extractors.prosody import Energy35, Pitch35, PitchEnergy6, PitchEnergy70
    from avp_plugins.extractors.smile import OpenSmile

    return [
        Mfcc,
        Mfcc16,
        Face,
        Face68,
        Energy35,
        Pitch35,
        PitchEnergy6,
        PitchEnergy70,
        Bark96,
        BarkMv,
        BarkSl,
        BarkTl,
        Encoder,
        OpenSmile,
        Cepstra,
        SpectralShape,
        VoiceQuality,
        FrameDescriptors,
        FaceStatistics,
    ]
