/* Anamorphic lens flare: the highlights go through a horizontal bloom pyramid (lib/row_pyramid.glsl),
 * and are tinted and added. */

#include "lib/bloom_pyramid.glsl"

/* Extracts the highlights. Alpha holds the luminance, clamped to that of a bright sky. */
vec4 anamorphic_streaks_light(vec4 color, float threshold)
{
  return vec4(highlights(color, threshold, 0.5, 1e38).rgb, clamp(luma(color.rgb), 0.0, 8.0));
}

/* Applies the soft limit. A streak that is strong at night would be lost against the sky beside a low
 * sun, so a bright sky raises the limit. */
vec4 anamorphic_streaks_limited(vec4 light, vec2 pixel, sampler2D spot, vec2 spot_texel, vec4 spot_grid,
                                sampler2D sky, vec2 sky_texel, vec4 sky_grid, float soft_limit)
{
  if (max3(light.rgb) > 0.0) {
    float around = tap_cubic(sky, sky_texel, pixel * sky_grid.xy + sky_grid.zw).a;
    vec4 level = tap_cubic(spot, spot_texel, pixel * spot_grid.xy + spot_grid.zw) / max(2.0 * around, 1.0);
    light = soft_limited(light, level, soft_limit);
  }
  return vec4(light.rgb, 1.0);
}

vec4 anamorphic_streaks(vec4 color, vec4 streaks, float intensity, vec3 tint, float source_color)
{
  vec3 light = mix(vec3(luma(streaks.rgb)), streaks.rgb, source_color);
  return add_light(color, intensity * tint * light);
}
