/* Film grain: value noise on a triangular lattice, with the same variance everywhere. */

#include "lib/noise.glsl"

/* Three noises of variance 1, on a triangular lattice that is turned away from the pixel grid.
 * Dividing by the weights' length keeps the variance even, so the lattice does not show. */
vec3 grain_lattice(vec2 position, float seed)
{
  vec2 skewed = vec2(dot(position, vec2(1.1487, -0.1174)), dot(position, vec2(0.6760, 0.9361)));
  vec2 cell = floor(skewed), f = skewed - cell;
  float high = max(f.x, f.y), low = min(f.x, f.y);
  vec3 weights = vec3(1.0 - high, high - low, low);
  uvec3 first = hash_key(cell, seed), last = first + uvec3(HASH_STEP, HASH_STEP, 0u);
  uvec3 middle = f.x > f.y ? uvec3(last.x, first.yz) : uvec3(first.x, last.yz);
  vec3 sum = weights.x * vec3(hash_lanes(first)) + weights.y * vec3(hash_lanes(middle)) +
             weights.z * vec3(hash_lanes(last));
  return (sum * (sqrt(12.0) / 4294967296.0) - sqrt(3.0)) * inversesqrt(dot(weights, weights));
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
  float gain = size * inversesqrt((size * size + 1.0) * variance);
  return gain * mix(shared_grain, layers, saturation);
}
