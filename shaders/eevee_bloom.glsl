/* The bloom of EEVEE before Blender 4.2: a median and a soft-knee threshold, a pyramid of box filters
 * whose first step weighs highlights less (Karis 2013), and the sum of all levels through tents.
 * `grid` is the size at which EEVEE would hold the image that is read. */

#include "lib/bloom_pyramid.glsl"

/* EEVEE truncates each level to floats of 11, 11 and 10 bits, which dims and warms a wide glow by up
 * to a tenth. This is the mean share that one store keeps, so the same color comes with no bands. */
#define EEVEE_BLOOM_KEPT vec3(0.995, 0.995, 0.99)

vec3 eevee_bloom_median(vec3 a, vec3 b, vec3 c) { return max(min(a, b), min(max(a, b), c)); }

/* The light that the pixel `offset` away from `origin` gives to the glow. */
vec3 eevee_bloom_light(sampler2D source, vec2 origin, vec2 offset, vec2 spacing, vec3 curve)
{
  vec3 across = eevee_bloom_median(tap(source, origin + offset * spacing).rgb,
                                   tap(source, origin + (offset - vec2(1.0, 0.0)) * spacing).rgb,
                                   tap(source, origin + (offset + vec2(1.0, 0.0)) * spacing).rgb);
  vec3 light = eevee_bloom_median(across,
                                  tap(source, origin + (offset - vec2(0.0, 1.0)) * spacing).rgb,
                                  tap(source, origin + (offset + vec2(0.0, 1.0)) * spacing).rgb);
  return light_above(light, curve.x, curve.y, curve.z);
}

/* The first level, from four bilinear taps of a thresholded picture that is never stored. Of its 80
 * fetches only 32 differ, which a compiler sees once it has unrolled the loops. */
/* @taps 80 */
vec4 eevee_bloom_highlights(vec2 uv, sampler2D source, vec2 grid, float threshold, float knee, float limit)
{
  vec3 curve = vec3(threshold, knee, limit > 0.0 ? limit : 1e38);
  vec2 place = uv * grid - 0.5, part = fract(place), spacing = 1.0 / grid;
  vec2 origin = (floor(place) + 0.5) * spacing;
  vec4 sum = vec4(0.0);
  for (int i = 0; i < 4; i++) {
    vec2 corner = vec2(i % 2, i / 2) * 2.0 - 1.0;
    vec3 lower = mix(eevee_bloom_light(source, origin, corner, spacing, curve),
                     eevee_bloom_light(source, origin, corner + vec2(1.0, 0.0), spacing, curve), part.x);
    vec3 upper = mix(eevee_bloom_light(source, origin, corner + vec2(0.0, 1.0), spacing, curve),
                     eevee_bloom_light(source, origin, corner + vec2(1.0, 1.0), spacing, curve), part.x);
    vec3 light = EEVEE_BLOOM_KEPT * mix(lower, upper, part.y);
    sum += vec4(light, 1.0) / (1.0 + max3(light));
  }
  return vec4(EEVEE_BLOOM_KEPT * sum.rgb / sum.a, 1.0);
}

vec4 eevee_bloom_down(vec2 uv, sampler2D source, vec2 grid)
{
  vec3 sum = vec3(0.0);
  for (int i = 0; i < 4; i++) {
    sum += tap(source, uv + (vec2(i % 2, i / 2) * 2.0 - 1.0) / grid).rgb;
  }
  return vec4(EEVEE_BLOOM_KEPT * 0.25 * sum, 1.0);
}

/* A tent of nine taps, `width` texels apart. */
vec4 eevee_bloom_up(vec2 uv, sampler2D source, vec2 grid, float width)
{
  vec3 sum = vec3(0.0);
  for (int i = 0; i < 9; i++) {
    vec2 offset = vec2(i % 3 - 1, i / 3 - 1), weight = 0.5 - 0.25 * abs(offset);
    sum += weight.x * weight.y * tap(source, uv + offset * (width / grid)).rgb;
  }
  return vec4(sum, 1.0);
}

vec4 eevee_bloom_sum(vec4 level, vec4 wider) { return vec4(EEVEE_BLOOM_KEPT * (level.rgb + wider.rgb), 1.0); }

vec4 eevee_bloom_lit(vec4 glow, vec3 tint, float intensity) { return vec4(glow.rgb * tint * intensity, 1.0); }

vec4 eevee_bloom_add(vec4 color, vec4 lit) { return add_light(color, lit.rgb); }
