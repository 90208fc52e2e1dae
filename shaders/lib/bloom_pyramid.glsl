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

/* The calls at full size are cheap, so the next effect computes them again and no frame is stored
 * between the two. `knee` is a share of the threshold. */
/* @cheap */
vec4 highlights(vec4 color, float threshold, float knee, float limit)
{
  return vec4(light_above(color.rgb, threshold, knee * threshold, limit), 1.0);
}

/* The mask is stored, since some kinds are costly. */
/* @cheap */
vec4 masked_light(vec4 light, vec2 pixel, sampler2D mask) { return light * texelFetch(mask, ivec2(pixel), 0).r; }

/* @cheap */
vec4 take_light(vec4 color, vec4 light, float intensity, vec3 tint)
{
  return vec4(color.rgb - light.rgb * min(intensity * tint, 1.0), color.a);
}

/* Two bilinear upsamples by two, in one step. A single tap would show the texels' grid. */
/* @cheap */
vec4 bloom_to_frame(vec2 pixel, sampler2D source, vec2 source_texel)
{
  vec2 scale = 0.25 * source_texel;
  return 0.25 * tap_corners(source, pixel * scale - scale, pixel * scale + scale);
}

/* @cheap */
vec4 bloom_mix_halved(vec4 wider, vec2 pixel, sampler2D source, vec2 source_texel, float amount)
{
  return mix(wider, tap(source, pixel * (0.5 * source_texel)), amount);
}

/* @cheap */
vec4 add_glow(vec4 color, vec4 glow, float intensity, vec3 tint, float most)
{
  return add_light(color, glow.rgb * min(intensity * tint, most));
}

/* Dims `light` so that a level of x, in units of the soft limit, becomes ln(1 + x). */
vec4 soft_limited(vec4 light, vec4 around, float soft_limit)
{
  float x = soft_limit > 0.0 ? max3(around.rgb) / max(soft_limit, 1e-6) : 0.0;
  return vec4(light.rgb * (x < 0.02 ? 1.0 - 0.5 * x : log(1.0 + x) / x), light.a);
}

vec4 tap_sides(sampler2D source, vec2 low, vec2 middle, vec2 high)
{
  return tap(source, vec2(low.x, middle.y)) + tap(source, vec2(high.x, middle.y)) +
         tap(source, vec2(middle.x, low.y)) + tap(source, vec2(middle.x, high.y));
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
  vec4 sides = tap_sides(source, low, middle, high);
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

/* The tent of `bloom_upsample` alone. Four taps between texels would gain light at the border. */
vec4 bloom_tent(vec2 uv, vec2 pixel, vec2 texel, sampler2D source, vec2 extent)
{
  vec2 low = mirrored_uv(pixel - 1.0, extent, texel), high = mirrored_uv(pixel + 1.0, extent, texel);
  return tap(source, uv) / 4.0 + tap_sides(source, low, uv, high) / 8.0 + tap_corners(source, low, high) / 16.0;
}
