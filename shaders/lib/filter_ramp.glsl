/* For the doctor: 256 samples from the center of the first of two texels to that of the second. */
vec4 filter_ramp(vec2 pixel, sampler2D source) { return tap(source, vec2(0.25 + pixel.x / 512.0, 0.5)); }
