"""The parts of `postfx doctor`: what it runs, on which picture, and its table of times."""
