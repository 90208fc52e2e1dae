/* Convolution bloom: moves a share of each highlight into a kernel. An image as the kernel is
 * applied by FFT (lib/fft.glsl), and the aperture's star by lib/star_streaks.glsl. */

#include "lib/fft.glsl"
#include "lib/resample.glsl"

/* The integral of the image over the rectangle from `low` to `high`, in uv. */
vec3 glare_light_in(sampler2D picture, vec2 size, bool is_straight, vec2 low, vec2 high)
{
  vec2 extent = max(high - low, 0.0);
  ivec2 taps = ivec2(ceil(0.99 * extent * size));
  vec3 sum = vec3(0.0);
  for (int i = 0; i < taps.x * taps.y; i++) {
    vec2 place = (vec2(float(i % taps.x), float(i / taps.x)) + 0.5) / vec2(taps);
    place = clamp(low + place * extent, 0.5 / size, 1.0 - 0.5 / size);
    sum += clamp(on_black(drop_non_finite(tap(picture, place)), is_straight), 0.0, 1e12);
  }
  return sum * extent.x * extent.y / float(max(taps.x * taps.y, 1));
}

vec3 glare_downsample(vec2 uv, vec2 texel, sampler2D picture, vec2 picture_size, bool is_straight)
{
  return glare_light_in(picture, picture_size, is_straight, uv - 0.5 * texel, uv + 0.5 * texel) /
         (texel.x * texel.y);
}

/* One texel of the kernel, which spans `cell` of the picture. */
vec3 glare_weight(sampler2D picture, vec2 size, bool is_straight, vec2 cell, vec2 offset)
{
  vec2 low = max(0.5 + (offset - 0.5) * cell, 0.0), high = min(0.5 + (offset + 0.5) * cell, 1.0);
  return glare_light_in(picture, size, is_straight, low, high);
}

/* The kernel, wrapped around texel (0, 0). Alpha holds it turned by 180°, to measure how much of a
 * pixel's light lands within the image. */
vec4 glare_kernel(
    vec2 pixel, vec2 texel, sampler2D picture, vec2 picture_size, bool is_straight, vec2 cell)
{
  vec2 offset = floor(pixel) - step(0.5, pixel * texel - 0.25 * texel) / texel;
  return vec4(glare_weight(picture, picture_size, is_straight, cell, offset),
              dot(glare_weight(picture, picture_size, is_straight, cell, -offset), vec3(1.0)));
}

/* Alpha shares a complex number with blue, and so the rounding errors of the brightest lamp. It goes
 * through the FFT this much larger, to stand clear of them. */
#define GLARE_HEADROOM vec4(1.0, 1.0, 1.0, 16.0)

vec4 glare_padded(vec2 pixel, sampler2D light, vec2 light_size)
{
  return all(lessThan(pixel, light_size)) ? texelFetch(light, ivec2(pixel), 0) * GLARE_HEADROOM : vec4(0.0);
}

/* The gain that normalizes the kernel's strongest channel, and its alpha, to a sum of 1. */
vec4 glare_gain(sampler2D weights)
{
  vec4 sums = max(texelFetch(weights, ivec2(0), 0), 1e-20);
  return 1.0 / vec4(vec3(max3(sums.rgb)), sums.a);
}

vec4 glare_product(vec2 pixel, vec2 texel, sampler2D spectrum, sampler2D weights)
{
  return fft_convolved(spectrum, weights, ivec2(pixel), glare_gain(weights) * texel.x * texel.y);
}

vec4 glare_cropped(vec2 pixel, sampler2D padded)
{
  return max(texelFetch(padded, ivec2(pixel), 0), 0.0) / GLARE_HEADROOM;
}

/* The light that leaves each pixel. It has the kernel's color: a blue kernel moves blue light. */
vec4 glare_taken(vec4 light, sampler2D weights)
{
  return light * (texelFetch(weights, ivec2(0), 0) * glare_gain(weights));
}

vec4 glare(vec4 color, vec4 taken, vec4 spread, float intensity)
{
  color.rgb -= intensity * min(spread.a, 1.0) * taken.rgb;
  return add_light(color, intensity * spread.rgb);
}

vec4 glare_preview(vec4 spread, float intensity) { return vec4(intensity * spread.rgb, 1.0); }
