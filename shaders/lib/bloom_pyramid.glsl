/* The bloom's mip pyramid, with a 13-tap downsample and a tent upsample: Jimenez, "Next Generation
 * Post Processing in Call of Duty: Advanced Warfare" (2014). */

#include "lib/resample.glsl"

/* The light above `threshold`, `limit` at most. A parabola, `knee` wide on each side, rounds off
 * the corner. */
vec3 light_above(vec3 light, float threshold, float knee, float limit)
{
  float brightness = max3(light);
  float ramp = clamp(brightness - threshold + knee, 0.0, 2.0 * knee);
  float excess = max(ramp * ramp * (1.0 / (4.0 * knee + 1e-9)), brightness - threshold);
  return max(light, 0.0) * (min(excess, limit) / max(brightness, 1e-9));
}

vec4 highlights(vec4 color, float threshold)
{
  return vec4(light_above(color.rgb, threshold, 0.5 * threshold, 1e38), 1.0);
}

/* Dims `light` so that a level of x, in units of the soft limit, becomes ln(1 + x). */
vec4 soft_limited(vec4 light, vec4 around, float soft_limit)
{
  float x = soft_limit > 0.0 ? max3(around.rgb) / max(soft_limit, 1e-6) : 0.0;
  return vec4(light.rgb * (x < 0.02 ? 1.0 - 0.5 * x : log(1.0 + x) / x), light.a);
}

/* Thirteen taps: half of a 4×4 box in the middle, and an eighth of each of four around it. */
vec4 bloom_downsample(vec2 pixel, sampler2D source, vec2 source_texel, vec2 extent)
{
  vec2 middle = mirrored_uv(2.0 * pixel, extent, source_texel);
  vec2 low = mirrored_uv(2.0 * pixel - 2.0, extent, source_texel);
  vec2 high = mirrored_uv(2.0 * pixel + 2.0, extent, source_texel);
  vec4 inner = tap_corners(source,
                           mirrored_uv(2.0 * pixel - 1.0, extent, source_texel),
                           mirrored_uv(2.0 * pixel + 1.0, extent, source_texel));
  vec4 sides = tap(source, vec2(low.x, middle.y)) + tap(source, vec2(high.x, middle.y)) +
               tap(source, vec2(middle.x, low.y)) + tap(source, vec2(middle.x, high.y));
  return (inner + tap(source, middle)) / 8.0 + sides / 16.0 + tap_corners(source, low, high) / 32.0;
}

/* A 3×3 tent of bilinear taps weighs four texels [1, 5, 7, 3] / 16 or the reverse along each axis,
 * so four taps between pairs of texels give the same. */
vec4 bloom_upsample(vec2 pixel, sampler2D source, vec2 source_texel, vec2 extent)
{
  vec2 is_odd = 2.0 * fract(0.5 * floor(pixel));
  vec2 near = vec2(0.55), far = vec2(11.0 / 12.0);
  vec2 low = mirrored_uv(0.5 * pixel - mix(far, near, is_odd), extent, source_texel);
  vec2 high = mirrored_uv(0.5 * pixel + mix(near, far, is_odd), extent, source_texel);
  vec2 weight = 0.625 - 0.25 * is_odd;
  return mix(mix(tap(source, low), tap(source, vec2(high.x, low.y)), weight.x),
             mix(tap(source, vec2(low.x, high.y)), tap(source, high), weight.x),
             weight.y);
}

/* The first downsample of the horizontal pyramid. The `margin` gets the least light of three places
 * near its side. */
vec4 bloom_start_rows(vec2 pixel, sampler2D source, vec2 source_size, vec2 source_texel, float margin,
                       float apart)
{
  vec3 x = 2.0 * (pixel.x - margin) + vec3(-1.0, 0.0, 1.0);
  vec3 weights = vec3(0.25, 0.5, 0.25) * clamp(min(x, source_size.x - x) + 0.5, 0.0, 1.0);
  vec4 sum = weights.x * tap(source, vec2(x.x, pixel.y) * source_texel) +
             weights.y * tap(source, vec2(x.y, pixel.y) * source_texel) +
             weights.z * tap(source, vec2(x.z, pixel.y) * source_texel);
  float outside = 1.0 - weights.x - weights.y - weights.z;
  if (outside > 0.0) {
    vec3 inward = vec3(0.0, apart, 2.0 * apart);
    x = x.y < 0.5 * source_size.x ? inward : source_size.x - inward;
    sum += outside * min(tap(source, vec2(x.x, pixel.y) * source_texel),
                         min(tap(source, vec2(x.y, pixel.y) * source_texel),
                             tap(source, vec2(x.z, pixel.y) * source_texel)));
  }
  return sum;
}

/* Its other steps. Downsampling with an `offset` of 1.75 gives [1, 3, 4, 4, 3, 1] / 16, and
 * upsampling with 1 gives the tent. */
vec4 bloom_resample_rows(vec2 pixel, sampler2D source, vec2 source_texel, float margin, float scale, float offset)
{
  vec2 middle = vec2(scale * (pixel.x - margin) + margin, pixel.y), side = vec2(offset, 0.0);
  return 0.5 * tap(source, middle * source_texel) +
         0.25 * (tap(source, (middle - side) * source_texel) + tap(source, (middle + side) * source_texel));
}
