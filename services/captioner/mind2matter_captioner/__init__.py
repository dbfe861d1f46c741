"""From an embedding to a caption, through soft prompts to a frozen language model."""
