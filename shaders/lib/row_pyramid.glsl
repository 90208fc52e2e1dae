/* A bloom's pyramid along the rows alone; see effects/algorithms/row_pyramid.py. Each level has
 * `margin` more texels at each side. */

#include "lib/coarse_gaussian.glsl"

/* The first level: a small blur. Alpha is the share of it that lies in the picture, and the rest gets
 * the least light of three places near that side. */
/* @taps 60 * sigmas + 32 */
vec4 rows_start(vec2 pixel, sampler2D source, vec2 source_size, vec2 source_texel, float margin, vec2 sigmas,
                float apart)
{
  vec4 own = tap_gaussian(source, source_texel, pixel, sigmas);
  vec3 least = vec3(0.0);
  if (min(pixel.x, source_size.x - pixel.x) < 2.0 * margin) {
    least = vec3(65504.0);
    for (int i = 0; i < not_unrolled(3); i++) {
      float inward = min(margin + 0.5 + float(i) * apart, source_size.x - margin - 0.5);
      float x = pixel.x < 0.5 * source_size.x ? inward : source_size.x - inward;
      vec4 other = tap_gaussian(source, source_texel, vec2(floor(x) + 0.5, pixel.y), vec2(0.0, sigmas.y));
      least = min(least, other.rgb / max(other.a, 1e-4));
    }
  }
  return vec4(own.rgb + (1.0 - own.a) * least, 1.0);
}

vec4 rows_three_taps(vec2 pixel, sampler2D source, vec2 source_texel, float margin, float scale, float offset)
{
  vec2 middle = vec2(scale * (pixel.x - margin) + margin, pixel.y), side = vec2(offset, 0.0);
  return 0.5 * tap(source, middle * source_texel) +
         0.25 * (tap(source, (middle - side) * source_texel) + tap(source, (middle + side) * source_texel));
}

/* An `offset` of 1.75 gives [1, 3, 4, 4, 3, 1] / 16, and one of 1 gives [1, 3, 3, 1] / 8. */
vec4 rows_downsample(vec2 pixel, sampler2D source, vec2 source_texel, float margin, float offset)
{
  return rows_three_taps(pixel, source, source_texel, margin, 2.0, offset);
}

/* Adds the wider levels, under a tent that reaches `offset`. */
vec4 rows_upsample(vec4 own, vec2 pixel, sampler2D source, vec2 source_texel, float margin, float offset)
{
  return own + rows_three_taps(pixel, source, source_texel, margin, 0.5, offset);
}

/* Upsamples with a cubic B-spline across, in two taps, and linearly up. */
vec4 rows_to_frame(vec2 pixel, sampler2D source, vec2 source_texel, vec2 scale, float margin)
{
  vec2 position = pixel * scale;
  float x = position.x + margin - 0.5, base = floor(x), f = x - base, g = 1.0 - f;
  float second = 2.0 / 3.0 - f * f * (1.0 - 0.5 * f), left = g * g * g / 6.0 + second;
  vec2 across = base + vec2(second / left - 0.5, f * f * f / (6.0 - 6.0 * left) + 1.5);
  return mix(tap(source, vec2(across.y, position.y) * source_texel),
             tap(source, vec2(across.x, position.y) * source_texel),
             left);
}
