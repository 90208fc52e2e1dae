/* An effect's Mix, for straight colors that share an alpha. It always blends linear values. */

/* Exact at both ends, whatever the other side holds. */
/* @keeps_black */
vec3 blend_straight(vec3 before, vec3 after, float amount)
{
  return amount >= 1.0 ? after : (amount <= 0.0 ? before : mix(before, after, amount));
}

/* From sRGB to linear. All pixels take the same branch, so a full mix pays for one curve. */
/* @keeps_black */
vec3 blend_from_srgb(vec3 before, vec3 after, float amount)
{
  vec3 color = srgb_to_linear(after);
  if (amount < 1.0) {
    color = blend_straight(srgb_to_linear(before), color, amount);
  }
  return color;
}

/* From sRGB to sRGB. A full mix pays for no curve. */
/* @keeps_black */
vec3 blend_in_srgb(vec3 before, vec3 after, float amount)
{
  if (amount < 1.0) {
    after = amount <= 0.0 ? before : linear_to_srgb(blend_from_srgb(before, after, amount));
  }
  return after;
}
