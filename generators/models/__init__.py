"""The networks of Panagiaris, Hart and Gkatzia, Generating Unambiguous and Diverse Referring Expressions."""

from generators.models.attention_lstm import AttentionLstmSpeaker
from generators.models.config import ModelConfig
from generators.models.lstm import LstmSpeaker
from generators.models.speaker import Speaker
from generators.models.transformer import TransformerSpeaker


def build_model(config: ModelConfig) -> Speaker:
    if config.arch == "lstm":
        return LstmSpeaker(config)
    if config.arch == "lstm-att":
        return AttentionLstmSpeaker(config)
    return TransformerSpeaker(config)
