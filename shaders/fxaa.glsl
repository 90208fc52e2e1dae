/* Fast approximate anti-aliasing: Lottes, "FXAA" (NVIDIA, 2009). A pixel on a luma edge searches
 * along it for both ends, and mixes in its neighbor across it by the coverage that this implies.
 *
 * It works on sRGB values, but encodes only what it reads: most pixels pass through, and an encoded
 * copy of the frame would cost more than all the rest. */

#define FXAA_SEARCH_STEPS 12

vec4 fxaa_encoded(vec4 color)
{
  vec4 split = is_opaque(color) ? vec4(color.rgb, 1.0) : split_coverage(color);
  return vec4(linear_to_srgb(split.rgb) * split.a, color.a);
}

vec4 fxaa_decoded(vec4 color)
{
  float covered = is_opaque(color) ? 1.0 : coverage_in(color, true);
  return vec4(srgb_to_linear(per_coverage(color, covered)) * covered, color.a);
}

/* Perceived brightness, over a dim backdrop so that a black edge on transparent film counts. */
float fxaa_tone(vec4 color)
{
  float tone = max(luma(fxaa_encoded(color).rgb), 0.0);
  return (tone > 1.0 ? 2.0 - 1.0 / tone : tone) - 0.25 * (1.0 - color.a);
}

/* Walks along the border between two rows to where it ends: how far, and the tone's change there. */
vec2 fxaa_search(sampler2D tones, vec2 start, vec2 direction, float tone, float tolerance)
{
  float traveled = 0.0;
  float change = 0.0;
  for (int i = 0; i < FXAA_SEARCH_STEPS && abs(change) < tolerance; i++) {
    traveled += i < 6 ? 1.0 : (i < 10 ? 2.0 : 6.0);
    change = tap(tones, start + traveled * direction).r - tone;
  }
  return vec2(traveled, change);
}

vec4 fxaa(vec2 uv, vec2 pixel, vec2 texel, sampler2D source, sampler2D tones, vec2 tones_size,
          float threshold, float subpixel)
{
  mat3 around; /* [x][y] */
  for (int i = 0; i < 9; i++) {
    ivec2 at = clamp(ivec2(pixel) + ivec2(i % 3 - 1, i / 3 - 1), ivec2(0), ivec2(tones_size) - 1);
    around[i % 3][i / 3] = texelFetch(tones, at, 0).r;
  }
  float own = around[1][1];
  vec3 row = vec3(around[0][1], own, around[2][1]);
  float high = max(max3(row), max3(around[1]));
  float contrast = high - min(min3(row), min3(around[1]));
  vec4 color = texelFetch(source, ivec2(pixel), 0);
  if (contrast < max(threshold * high, 0.25 * threshold)) {
    return color;
  }

  const vec3 second_difference = vec3(1.0, -2.0, 1.0);
  const vec3 tent = vec3(1.0, 2.0, 1.0);
  /* At a corner or a lone pixel the two are equal. The margin keeps rounding from deciding. */
  bool is_level = dot(abs(second_difference * around), tent) >= 0.999 * dot(abs(around * second_difference), tent);
  vec2 beside = is_level ? around[1].xz : row.xz;
  vec2 slopes = abs(beside - own);
  vec2 across = (is_level ? vec2(0.0, texel.y) : vec2(texel.x, 0.0)) * (slopes.x > slopes.y ? -1.0 : 1.0);
  vec2 along = is_level ? vec2(texel.x, 0.0) : vec2(0.0, texel.y);
  float border = 0.5 * (own + (slopes.x > slopes.y ? beside.x : beside.y));

  float tolerance = 0.25 * max(slopes.x, slopes.y);
  vec2 ahead = fxaa_search(tones, uv + 0.5 * across, along, border, tolerance);
  vec2 behind = fxaa_search(tones, uv + 0.5 * across, -along, border, tolerance);
  vec2 end = ahead.x < behind.x ? ahead : behind;
  /* The true edge cuts this pixel only if, at the nearer end, the other side steps into its row. */
  bool is_cut = abs(end.y) >= tolerance && (end.y < 0.0) != (own < border);
  float shift = is_cut ? 0.5 - (end.x - 0.5) / (ahead.x + behind.x - 1.0) : 0.0;

  float neighbors = (dot(around * tent, tent) - 4.0 * own) / 12.0;
  float loneliness = smoothstep(0.0, 1.0, abs(neighbors - own) / contrast);
  vec4 other = texelFetch(source, clamp(ivec2(pixel + sign(across)), ivec2(0), ivec2(tones_size) - 1), 0);
  float share = max(shift, subpixel * loneliness * loneliness);
  return fxaa_decoded(mix(fxaa_encoded(color), fxaa_encoded(other), share));
}
