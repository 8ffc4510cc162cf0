"""Each way in which a text gives a credential away, and the words and shapes that tell."""
