/* Dither for 8-bit output: triangular noise in scene light, sized to one display step after the
 * view transform. */

#include "lib/noise.glsl"

/* `steps` has the axes of the view transform's table; the nearest node is near enough. */
vec4 dither(vec2 pixel, sampler2D picture, sampler3D steps, float last_node, float gain,
            float strength)
{
  vec4 color = texelFetch(picture, ivec2(pixel), 0);
  vec3 place = min(log2(1.0 + 1023.0 * max(straight(color) * gain, 0.0)) / 18.0, 1.0);
  vec3 size = texelFetch(steps, ivec3(place * last_node + 0.5), 0).rgb / gain;
  vec3 chance = random3(pixel, 0.0);
  return vec4(color.rgb + with_alpha_of(size, color).rgb * strength * (chance.x - chance.y), color.a);
}
