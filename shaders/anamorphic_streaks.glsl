#include "lib/bloom_pyramid.glsl"

/* Alpha holds the picture's brightness, with lights cut down to that of a bright sky. */
vec4 anamorphic_streaks_light(vec4 color, float threshold)
{
  return vec4(highlights(color, threshold).rgb, clamp(luma(color.rgb), 0.0, 8.0));
}

/* A streak that is strong at night is lost on the sky beside a low sun, so there the limit rises. */
vec4 anamorphic_streaks_level(vec4 spot, vec4 sky) { return spot / max(2.0 * sky.a, 1.0); }

vec4 anamorphic_streaks(vec4 color, vec4 streaks, float intensity, vec3 tint, float source_color)
{
  vec3 light = mix(vec3(luma(streaks.rgb)), streaks.rgb, source_color);
  return add_light(color, intensity * tint * light);
}
