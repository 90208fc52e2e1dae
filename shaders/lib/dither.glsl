/* Dither for 8-bit output: triangular noise in scene light, sized to one display step after the
 * view transform. */

#include "lib/noise.glsl"

/* `steps` has the axes of the view transform's table; the nearest node is near enough. */
vec4 dither(vec4 color, vec2 pixel, sampler3D steps, vec2 steps_size, float gain, float strength,
            float weight)
{
  vec3 place = min(log2(1.0 + 1023.0 * gain * max(straight(color), 0.0)) / 18.0, 1.0);
  vec3 size = texelFetch(steps, ivec3(place * (steps_size.x - 1.0) + 0.5), 0).rgb;
  vec3 chance = random3(pixel, 0.0);
  float noise = weight * strength / gain * (chance.x - chance.y);
  return vec4(color.rgb + with_alpha_of(size, color).rgb * noise, color.a);
}

vec4 dither_over_black(vec4 color) { return vec4(color.rgb, 1.0); }

/* With this toe, a square root has about the slope of the sRGB curve, also at black. */
vec3 dither_tone(sampler2D source, ivec2 at)
{
  return sqrt(max(straight(texelFetch(source, at, 0)), 0.0) + 0.0015);
}

/* 1 where a color nearby differs, but by less than half an 8-bit step; else 0. A far smaller gap is
 * rounding. It looks 1, 4 and 32 pixels away: the second reaches past a fine pattern, and the third
 * along a slow gradient that was stored in half floats. */
float dither_is_shaded(vec2 pixel, sampler2D source)
{
  ivec2 own = ivec2(pixel), last = textureSize(source, 0) - 1;
  vec3 tone = dither_tone(source, own);
  for (int i = 0; i < not_unrolled(12); i++) {
    int away = (i < 4 ? 1 : i < 8 ? 4 : 32) * ((i & 2) - 1);
    ivec2 at = own + ((i & 1) == 0 ? ivec2(away, 0) : ivec2(0, away));
    bool is_inside = all(equal(at, clamp(at, ivec2(0), last)));
    float gap = max3(abs(dither_tone(source, is_inside ? at : own) - tone));
    if (gap > 0.002 / 255.0 && gap < 0.5 / 255.0) {
      return 1.0;
    }
  }
  return 0.0;
}
