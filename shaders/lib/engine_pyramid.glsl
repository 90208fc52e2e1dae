/* The mip pyramid of Godot's glow and Unity's bloom, with those engines' filters: a box downsample,
 * a nine-tap Gaussian, and a bilinear or bicubic upsample. */

#include "lib/resample.glsl"

/* Godot reads texels in pairs from the top left, and moves a pair that crosses the border back in.
 * In a level a few texels tall, that shapes the whole glow. */
vec2 level_paired(vec2 index, vec2 size)
{
  vec2 down = vec2(index.x, size.y - 1.0 - index.y);
  vec2 pair = 2.0 * floor(0.5 * down);
  down = max(min(pair, size - 2.0), 0.0) + down - pair;
  return vec2(down.x, size.y - 1.0 - down.y);
}

/* Nine taps along `axis`, a texel of the result apart. */
/* @filter */
vec4 level_blur(vec2 pixel, vec2 texel, sampler2D source, vec2 axis, float center, vec4 weights,
                bool in_pairs)
{
  vec4 sum = vec4(0.0);
  for (int i = -4; i <= 4; i++) {
    vec2 index = floor(pixel) + float(i) * axis;
    index = in_pairs ? mix(index, level_paired(index, round(1.0 / texel)), axis) : index;
    sum += (i == 0 ? center : weights[max(abs(i) - 1, 0)]) * tap(source, (index + 0.5) * texel);
  }
  return sum;
}

vec4 level_cubic(vec2 uv, sampler2D source, vec2 source_size, vec2 source_texel)
{
  return tap_cubic(source, source_texel, uv * source_size);
}

vec4 level_sum(vec4 first, vec4 second, vec2 weights) { return weights.x * first + weights.y * second; }
