"""Shared Look: an entry that runs the effects of a preset file or an asset. See docs/looks.md."""

from ..pipeline import Category, Phase
from ..pipeline.graph import glsl_source
from ..pipeline.record.nested_stack import LookAsset, LookEffect, LookFile, LookOverrides

EFFECT = LookEffect(
    type="look",
    label="Shared Look",
    description="A whole look from a file or an asset. Change it there, and every shot follows",
    category=Category.CUSTOM,
    phase=Phase.GRADE,
    params=(
        LookFile(
            "file",
            None,
            "A preset. The .blend keeps a copy, which is used where the file is missing",
            max_bytes=256 * 2**20,
        ),
        LookAsset("asset", None, "A look of this .blend or of a library, in place of a file"),
        LookOverrides(
            "overrides", {}, 'Values of this shot alone, such as {"Bloom.intensity": 0.5}'
        ),
    ),
    run=lambda fx, image, p: image,  # its effects have run; mix and mask lay them over the picture
    shader=glsl_source.load("lib/core"),
    neutral=lambda p: not (p.file or p.asset),
    per_pixel=True,
    color_only=True,
    keywords=("preset", "show", "link", "reference", "group"),
)
