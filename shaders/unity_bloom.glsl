/* The bloom of Unity's URP, HDRP and Post Processing v2: a soft-knee threshold, and a Gaussian mip
 * pyramid (lib/engine_pyramid.glsl). */

#include "lib/bloom_pyramid.glsl"
#include "lib/resample.glsl"

vec4 unity_bloom_source(vec4 light, float level, float knee, float limit)
{
  return vec4(light_above(min(light.rgb, limit), level, knee, 1e38), 1.0);
}

/* HDRP's prefilter: the center and four taps on a rotated square, weighted by 1 / (1 + luma) to
 * suppress fireflies. `spacing` is a pixel of the reference frame. */
vec4 unity_bloom_prefilter(vec2 uv, sampler2D source, vec2 spacing, float level, float knee, float limit)
{
  vec4 sum = vec4(0.0);
  vec2 offset = vec2(0.0);
  for (int i = 0; i < 5; i++) {
    vec3 light = unity_bloom_source(tap(source, uv + offset * spacing), level, knee, limit).rgb;
    sum += vec4(light, 1.0) / (1.0 + dot(light, vec3(0.2126729, 0.7151522, 0.072175)));
    offset = i == 0 ? vec2(0.4, 0.9) : vec2(-offset.y, offset.x);
  }
  return sum / sum.a;
}

vec4 unity_bloom_subtract(vec4 color, vec4 light, float gain)
{
  return vec4(color.rgb - gain * light.rgb, color.a);
}

vec4 unity_bloom_lit(vec4 glow, vec3 gain) { return vec4(glow.rgb * gain, 1.0); }

vec4 unity_bloom_dirty(vec4 lit, vec4 glow, vec2 uv, sampler2D picture, vec2 picture_size, float gain)
{
  return vec4(lit.rgb + gain * glow.rgb * tap_covering(picture, picture_size, uv).rgb, 1.0);
}

vec4 unity_bloom_add(vec4 color, vec4 lit) { return add_light(color, lit.rgb); }
