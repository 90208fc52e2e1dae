/* Color quantization with ordered dithering, by Bayer matrices or interleaved gradient noise. */

#include "lib/noise.glsl"

/* Bayer's matrix of side 2^order: the cell's bits, interleaved and reversed. */
float posterize_bayer(ivec2 cell, int order)
{
  int rank = 0;
  for (int bit = 0; bit < order; bit++) {
    rank = rank * 4 + 2 * (((cell.x ^ cell.y) >> bit) & 1) + ((cell.y >> bit) & 1);
  }
  return (float(rank) + 0.5) / float(1 << (2 * order));
}

/* The dither threshold: how far a pixel must be from one color toward the next to take the next. */
float posterize_threshold(vec2 pixel, const int pattern, float dither, float dither_size)
{
  vec2 cell = floor((pixel + frame_pixel(vec2(0.0))) / max(to_pixels(vec2(dither_size)), 1.0));
  float rank = pattern == POSTERIZE_PATTERN_NOISE ?
                   gradient_noise(cell) :
                   posterize_bayer(ivec2(cell), pattern - POSTERIZE_PATTERN_BAYER_2 + 1);
  return mix(0.5, clamp(rank, 0.004, 0.996), dither);
}

vec3 posterize_channels(vec3 color, float threshold, float levels)
{
  return floor(clamp(color, 0.0, 1.0) * (levels - 1.0) + 1.0 - threshold) / (levels - 1.0);
}

/* The levels end at white but start half a step above black, so that the darkest keeps its hue.
 * The limit on the gain leaves what is all but black as it is. */
vec3 posterize_bands(vec3 color, float threshold, float levels, float softness)
{
  float value = max(max3(color), 1e-6);
  float steps = levels - 0.5;
  float place = value * steps + 0.5 - threshold + 0.5 * softness;
  float rest = softness > 0.0 ? 1.0 - smoothstep(0.0, softness, fract(place)) : 0.0;
  float band = clamp(floor(place) - rest, 0.0, levels - 1.0);
  return color * min((band + 0.5) / (steps * value), 4.0);
}

vec3 posterize_duotone(vec3 color, float threshold, float levels, vec3 dark, vec3 light)
{
  return mix(dark, light, posterize_channels(vec3(luma(color)), threshold, levels));
}

vec4 posterize_read_palette(vec2 uv, sampler2D source)
{
  vec4 color = texelFetch(source, ivec2(vec2(uv.x, 0.5) * vec2(textureSize(source, 0))), 0);
  return vec4(linear_to_srgb(color.rgb), 1.0);
}

/* Dithers between the nearest palette color and the partner that brings the mix closest. Distant
 * partners cost extra, since their pattern shows more. Channels are weighted as the eye weighs
 * them. */
/* @taps 2 * colors_size */
vec3 posterize_palette(vec3 color, float threshold, sampler2D colors, vec2 colors_size)
{
  const vec3 weights = vec3(0.3, 0.5, 0.2);
  int count = int(colors_size.x);
  vec3 nearest = vec3(0.0);
  float least = 1e30;
  for (int i = 0; i < count; i++) {
    vec3 entry = texelFetch(colors, ivec2(i, 0), 0).rgb;
    float cost = dot((color - entry) * (color - entry), weights);
    nearest = cost < least ? entry : nearest;
    least = min(least, cost);
  }
  vec3 wanted = color - nearest;
  vec3 partner = nearest;
  float share = 0.0;
  for (int i = 0; i < count; i++) {
    vec3 entry = texelFetch(colors, ivec2(i, 0), 0).rgb;
    vec3 way = entry - nearest;
    float span = max(dot(way * way, weights), 1e-9);
    float t = clamp(dot(wanted * way, weights) / span, 0.0, 1.0);
    vec3 miss = wanted - t * way;
    float cost = dot(miss * miss, weights) + 0.15 * t * (1.0 - t) * span;
    if (cost < least) {
      least = cost;
      partner = entry;
      share = t;
    }
  }
  /* The lighter of the two always takes the same dots, so the pattern has no seam halfway. */
  return share > (luma(partner) > luma(nearest) ? threshold : 1.0 - threshold) ? partner : nearest;
}
