/* Blend modes, for linear, premultiplied color that may exceed 1. */

vec3 blend_mode_straight(vec4 color) { return clamp(straight(color), -1e15, 1e15); }

/* Combines the alphas. Both images show the same objects, so they overlap as far as they can.
 * `both` is the color there, and elsewhere the image with more coverage shows. */
vec4 blend_mode_covered(vec4 base, vec4 top, vec3 both)
{
  float under = coverage(base), over = coverage(top);
  float overlap = min(under, over);
  vec3 alone = blend_mode_straight(base) * (under - overlap) + blend_mode_straight(top) * (over - overlap);
  return vec4(both * overlap + alone, max(base.a, top.a));
}

vec4 blend_mode_add(vec4 base, vec4 top)
{
  return blend_mode_covered(base, top, blend_mode_straight(base) + blend_mode_straight(top));
}

/* a + b - a b, with the product held at white so that more light never gives less. */
vec4 blend_mode_screen(vec4 base, vec4 top)
{
  vec3 a = blend_mode_straight(base), b = blend_mode_straight(top);
  return blend_mode_covered(base, top, a + b - clamp(a, 0.0, 1.0) * clamp(b, 0.0, 1.0));
}

vec4 blend_mode_multiply(vec4 base, vec4 top)
{
  return blend_mode_covered(base, top, blend_mode_straight(base) * max(blend_mode_straight(top), 0.0));
}

/* On sRGB values, where a half is mid-gray. The base keeps what it has outside 0 to 1. */
vec4 blend_mode_overlay(vec4 base, vec4 top)
{
  vec3 light = blend_mode_straight(base), inside = clamp(light, 0.0, 1.0);
  vec3 a = linear_to_srgb(inside), b = linear_to_srgb(clamp(blend_mode_straight(top), 0.0, 1.0));
  vec3 laid = mix(2.0 * a * b, 1.0 - 2.0 * (1.0 - a) * (1.0 - b), greaterThan(a, vec3(0.5)));
  return blend_mode_covered(base, top, srgb_to_linear(laid) + (light - inside));
}

/* `color` scaled to the luminance of `level`. Black has no hue, and gives gray. */
vec3 blend_mode_at_level(vec3 color, vec3 level)
{
  vec3 hue = max(color, 0.0) + 1e-7;
  return hue / luma(hue) * max(luma(level), 0.0);
}

vec4 blend_mode_color(vec4 base, vec4 top)
{
  return blend_mode_covered(base, top, blend_mode_at_level(blend_mode_straight(top), blend_mode_straight(base)));
}

vec4 blend_mode_luminosity(vec4 base, vec4 top)
{
  return blend_mode_covered(base, top, blend_mode_at_level(blend_mode_straight(base), blend_mode_straight(top)));
}
