"""A vision-language model of SmolVLM's architecture, with random weights and a dozen words."""

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import (
    GenerationConfig,
    Idefics3Config,
    Idefics3ForConditionalGeneration,
    Idefics3ImageProcessor,
    Idefics3Processor,
    PreTrainedTokenizerFast,
)

WORDS = ["<pad>", "<end>", "<unk>", "the", "red", "blue", "left", "right", "block", "big", "small", "one"]
TEMPLATE = "<image> {{ messages[0]['content'][1]['text'] }} the"


def save_model(folder):
    """Its generation config asks for sampling and penalties, which Refstudy must ignore."""
    words = Tokenizer(models.WordLevel({word: place for place, word in enumerate(WORDS)}, "<unk>"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=words, pad_token="<pad>", eos_token="<end>", unk_token="<unk>"
    )
    pictures = Idefics3ImageProcessor(size={"longest_edge": 32}, max_image_size={"longest_edge": 16})
    processor = Idefics3Processor(pictures, tokenizer, image_seq_len=1, chat_template=TEMPLATE)
    size = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    size["initializer_range"] = 0.3
    config = Idefics3Config(
        vision_config=size | {"image_size": 16, "patch_size": 8},
        text_config=size | {"model_type": "llama", "vocab_size": len(tokenizer), "pad_token_id": 0},
        image_token_id=tokenizer.convert_tokens_to_ids("<image>"),
        pad_token_id=0,
    )
    torch.manual_seed(1)
    model = Idefics3ForConditionalGeneration(config)
    with torch.no_grad():  # so that it often stops after a few words
        model.lm_head.weight[1] = 1.01 * model.lm_head.weight[3]
    model.generation_config = GenerationConfig(
        eos_token_id=1, do_sample=True, top_k=2, temperature=5.0, repetition_penalty=9.0, min_new_tokens=3
    )
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder
