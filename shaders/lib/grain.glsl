/* Film grain: value noise on a triangular lattice, with the same variance everywhere. */

#include "lib/noise.glsl"

/* Three noises of variance 1, on a triangular lattice that is turned away from the pixel grid.
 * Dividing by the weights' length keeps the variance even, so the lattice does not show. */
vec3 grain_lattice(vec2 position, float seed)
{
  vec2 skewed = vec2(dot(position, vec2(1.1487, -0.1174)), dot(position, vec2(0.6760, 0.9361)));
  vec2 cell = floor(skewed), f = skewed - cell;
  vec2 turn = f.x > f.y ? vec2(1.0, 0.0) : vec2(0.0, 1.0);
  float high = max(f.x, f.y), low = min(f.x, f.y);
  vec3 weights = normalize(vec3(1.0 - high, high - low, low));
  return sqrt(12.0) * (weights.x * (random3(cell, seed) - 0.5) +
                       weights.y * (random3(cell + turn, seed) - 0.5) +
                       weights.z * (random3(cell + 1.0, seed) - 0.5));
}

/* Grains `size` apart, of variance 1 where they are large. At a `saturation` of 1 each channel has
 * its own. */
vec3 grain_noise(vec2 place, float size, float saturation, float seed)
{
  vec3 layers = grain_lattice(place / size, seed);
  vec3 shared_grain = vec3((layers.x + layers.y + layers.z) / sqrt(3.0));
  /* The two are correlated by 1 / √3, which gives the variance of their mix. */
  float variance = 1.0 - (2.0 - 2.0 / sqrt(3.0)) * saturation * (1.0 - saturation);
  /* A pixel that holds n grains shows 1 / √n of their variation. */
  float averaged = size * inversesqrt(size * size + 1.0);
  return averaged * mix(shared_grain, layers, saturation) * inversesqrt(variance);
}
