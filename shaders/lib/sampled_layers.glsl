/* Adds up depths that were drawn at several places in each pixel, into depth layers. `center` is the
 * depth at the pixel's center. */

#include "lib/depth_layers.glsl"

vec4 sampled_add(vec2 pixel, sampler2D sums, sampler2D depth, sampler2D center, float weight)
{
  ivec2 at = ivec2(pixel);
  return texelFetch(sums, at, 0) + weight * depth_powers(texelFetch(depth, at, 0).r, texelFetch(center, at, 0).r);
}

vec4 sampled_layers(vec2 pixel, sampler2D sums, sampler2D center)
{
  return layers_of_powers(texelFetch(sums, ivec2(pixel), 0), texelFetch(center, ivec2(pixel), 0).r);
}
