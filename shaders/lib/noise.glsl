/* Noise from integer hashes, so that it is the same on every GPU and in every run. */

/* A multiply-xorshift hash that mixes three lanes. */
uvec3 hash_lanes(uvec3 v)
{
  v = v * 747796405u + 2891336453u;
  v += v.yzx * v.zxy;
  v ^= v >> 16u;
  v += v.yzx * v.zxy;
  return v ^ (v >> 15u);
}

/* Three values in [0, 1) for a cell and a seed, such as `frame_number()`. */
vec3 random3(vec2 cell, float seed)
{
  return vec3(hash_lanes(uvec3(ivec3(floor(vec3(cell, seed))))) >> 8u) / 16777216.0;
}

/* Jimenez's interleaved gradient noise: neighbors differ widely, so a small blur removes it. */
float gradient_noise(vec2 pixel)
{
  return fract(52.9829189 * fract(dot(floor(pixel), vec2(0.06711056, 0.00583715))));
}
