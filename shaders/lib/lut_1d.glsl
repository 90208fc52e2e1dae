/* Linear interpolation in a 1D look-up table, which is stored in rows of 1024 entries. */

vec3 lut_1d_entry(sampler2D table, int index)
{
  return texelFetch(table, ivec2(index & 1023, index >> 10), 0).rgb;
}

/* Each channel through its own column of the table. `position` runs from 0 to `count` - 1; past
 * that, the first and last steps go straight on. */
vec3 lut_1d_lookup(sampler2D table, float count, vec3 position)
{
  ivec3 i = ivec3(clamp(position, 0.0, count - 2.0));
  vec3 low = vec3(lut_1d_entry(table, i.r).r, lut_1d_entry(table, i.g).g, lut_1d_entry(table, i.b).b);
  ivec3 j = i + 1;
  vec3 high = vec3(lut_1d_entry(table, j.r).r, lut_1d_entry(table, j.g).g, lut_1d_entry(table, j.b).b);
  return low + (high - low) * (position - vec3(i));
}
