"""Steps that clean and scale features without looking at labels."""
