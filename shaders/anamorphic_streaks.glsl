/* Anamorphic lens flare: the highlights go through a horizontal bloom pyramid, and are tinted and
 * added. */

#include "lib/bloom_pyramid.glsl"

/* Extracts the highlights. Alpha holds the luminance, clamped to that of a bright sky. */
vec4 anamorphic_streaks_light(vec4 color, float threshold)
{
  return vec4(highlights(color, threshold).rgb, clamp(luma(color.rgb), 0.0, 8.0));
}

/* The level that the soft limit judges. A streak that is strong at night would be lost against the
 * sky beside a low sun, so a bright sky raises the limit. */
vec4 anamorphic_streaks_level(vec4 spot, vec4 sky) { return spot / max(2.0 * sky.a, 1.0); }

vec4 anamorphic_streaks(vec4 color, vec4 streaks, float intensity, vec3 tint, float source_color)
{
  vec3 light = mix(vec3(luma(streaks.rgb)), streaks.rgb, source_color);
  return add_light(color, intensity * tint * light);
}
