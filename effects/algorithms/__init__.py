"""Algorithms that several effects share: pyramids, blurs, convolution and tone curves."""
