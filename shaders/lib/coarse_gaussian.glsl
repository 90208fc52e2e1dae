/* A Gaussian blur and a downsample in one pass; see effects/algorithms/coarse_gaussian.py. */

#include "lib/resample.glsl"

#define COARSE_REACH 3.25 /* sigmas */

/* The two texels from the one at `offset` on: the offset of their bilinear tap, and its weight. */
vec2 gaussian_pair(float offset, float sigma, float reach)
{
  vec2 both = offset + vec2(0.0, 1.0);
  vec2 weights = exp2(both * both * (-0.7213475 / (sigma * sigma))) * step(both, vec2(reach));
  weights.x *= offset < 0.25 ? 0.5 : 1.0; /* The middle texel is read from both sides. */
  float sum = weights.x + weights.y;
  return vec2(offset + weights.y / max(sum, 1e-20), sum);
}

/* The mean under a Gaussian around `middle`, which is in texels: the center or a corner of one. */
vec4 tap_gaussian(sampler2D source, vec2 source_texel, vec2 middle, vec2 sigmas)
{
  sigmas = max(sigmas, 0.1);
  vec2 reach = COARSE_REACH * sigmas + 0.5;
  vec2 first = fract(middle + 0.5);
  vec4 sum = vec4(0.0);
  float total = 0.0;
  for (float y = first.y; y <= reach.y; y += 2.0) {
    vec2 up = gaussian_pair(y, sigmas.y, reach.y);
    for (float x = first.x; x <= reach.x; x += 2.0) {
      vec2 across = gaussian_pair(x, sigmas.x, reach.x);
      vec2 offset = vec2(across.x, up.x);
      sum += across.y * up.y * tap_corners(source, (middle - offset) * source_texel, (middle + offset) * source_texel);
      total += across.y * up.y;
    }
  }
  return sum / (4.0 * total);
}

/* @taps 11 * sigmas * sigmas + 17 * sigmas + 7 */
vec4 gaussian_downsample(vec2 pixel, sampler2D source, vec2 source_texel, vec2 ratio, vec2 shift, vec2 sigmas)
{
  return tap_gaussian(source, source_texel, pixel * ratio + shift, sigmas);
}
