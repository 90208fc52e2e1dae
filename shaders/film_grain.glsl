/* Film grain: multiplies the light by value noise of mean 1, which is stronger in the shadows. */

#include "lib/grain.glsl"

vec3 film_grain(
    vec3 color, vec2 uv, float intensity, float size, float saturation, float shadows,
    bool animated, int seed)
{
  float pattern = (animated ? frame_number() : 0.0) + 1009.0 * float(seed);
  vec3 grain = grain_noise(frame_place(uv), size, saturation, pattern);
  /* At full strength this is shot noise, which falls as 1 / √light. */
  float response = pow(0.2 / (max(luma(color), 0.0) + 0.02), 0.5 * shadows);
  return color * (1.0 + clamp(intensity * response * grain, -1.0, 1.0));
}
