"""What the layout and the library know of English: colours, noun phrases and WordNet."""
