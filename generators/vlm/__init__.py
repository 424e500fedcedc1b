"""Vision-language models: what they are shown and asked, how they are called, and what they answer."""
