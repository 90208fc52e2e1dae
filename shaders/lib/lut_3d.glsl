/* Tetrahedral interpolation in a 3D look-up table. Unlike trilinear filtering, it keeps grays gray
 * and is as exact as floats are. `position` runs from 0 to `size` - 1 on each axis. */

vec3 lut_3d_lookup(sampler3D table, float size, vec3 position)
{
  position = clamp(position, 0.0, size - 1.0);
  vec3 corner = min(floor(position), size - 2.0);
  vec3 f = position - corner;
  /* Walk from the near corner to the far one along the axes, the largest fraction first. */
  vec3 wins = vec3(f.x >= f.y, f.y >= f.z, f.z > f.x);
  vec3 first = min(wins, 1.0 - wins.zxy);
  vec3 second = max(wins, 1.0 - wins.zxy);
  float high = max3(f), low = min3(f), middle = f.x + f.y + f.z - high - low;
  return (1.0 - high) * texelFetch(table, ivec3(corner), 0).rgb +
         (high - middle) * texelFetch(table, ivec3(corner + first), 0).rgb +
         (middle - low) * texelFetch(table, ivec3(corner + second), 0).rgb +
         low * texelFetch(table, ivec3(corner + 1.0), 0).rgb;
}
