/* An effect's Mix, for straight colors that share an alpha. It always blends linear values. */

/* Exact at both ends, whatever the other side holds. */
/* @blend */
vec3 blend_straight(vec3 before, vec3 after, float amount)
{
  return amount >= 1.0 ? after : (amount <= 0.0 ? before : mix(before, after, amount));
}

/* From sRGB to linear. All pixels take the same branch, so a full mix pays for one curve. */
vec3 blend_from_srgb(vec3 before, vec3 after, float amount)
{
  vec3 color = srgb_to_linear(after);
  if (amount < 1.0) {
    color = blend_straight(srgb_to_linear(before), color, amount);
  }
  return color;
}

/* From sRGB to sRGB, premultiplied: the encoding of what `blend_from_srgb` gives. A full mix of an
 * opaque pixel pays for no curve. `original` is the pixel of `before`. */
vec4 blend_in_srgb(vec3 before, vec3 after, float amount, vec4 original)
{
  if (amount >= 1.0 && is_opaque(original)) {
    return vec4(after, original.a);
  }
  if (amount <= 0.0) {
    return original;
  }
  vec4 color = with_alpha_of(blend_from_srgb(before, after, amount), original);
  float covered = coverage_in(color, false);
  return vec4(linear_to_srgb(per_coverage(color, covered)) * covered, color.a);
}
