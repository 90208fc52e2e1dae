/* Linear interpolation in a 1D look-up table, which is stored in rows of 1024 entries. The channels'
 * rows lie side by side, and a texel has an entry and the step to the next. */

float lut_1d_channel(sampler2D table, int channel, float index, float position)
{
  int i = int(index);
  vec2 entry = texelFetch(table, ivec2((i & 1023) | (channel << 10), i >> 10), 0).xy;
  return entry.x + entry.y * (position - index);
}

/* Each channel through its own entries. `position` runs from 0 to `count` - 1; past that, the first
 * and last steps go straight on. */
vec3 lut_1d_lookup(sampler2D table, float count, vec3 position)
{
  vec3 index = floor(clamp(position, 0.0, count - 2.0));
  return vec3(lut_1d_channel(table, 0, index.r, position.r),
              lut_1d_channel(table, 1, index.g, position.g),
              lut_1d_channel(table, 2, index.b, position.b));
}
