/* Channel mixer: a 3×3 matrix on linear RGB. */

vec3 channel_mixer(vec3 color, mat3 weights)
{
  return max(weights * color, 0.0);
}
