/* Gives light the alpha that it needs in a file with straight alpha, such as a PNG.
 *
 * A pixel is an object over a share alpha of its area, and a glow over all of it:
 *
 *   rgb = alpha inside + (1 - alpha) outside,   inside = object + glow,   outside = glow
 *
 * Such files are composited in display values, so each side goes through the view transform alone.
 * At edges and in shadows the color does not tell object from glow. An `object` image does: it has
 * the object's share of the light in each channel, and the alpha for which that was found. */

/* The share of `color` that is outside, at the least: what a white object can't account for. */
float least_outside(vec4 color)
{
  float alpha = clamp(color.a, 0.0, 1.0), light = max3(color.rgb);
  float excess = light - alpha;
  return excess > 0.0 ? min(excess / max((1.0 - alpha) * light, 1e-20), 1.0) : 0.0;
}

/* The frame's own glow goes on over an anti-aliased edge, which is up to three pixels wide. */
vec4 object_in_frame(vec2 pixel, vec4 color, sampler2D source, ivec2 source_size)
{
  vec3 glow = vec3(0.0);
  for (int i = 0; i < (color.a > 0.0 && color.a < 1.0 ? 25 : 0); i++) {
    ivec2 at = clamp(ivec2(pixel) + ivec2(i % 5 - 2, i / 5 - 2), ivec2(0), source_size - 1);
    vec4 other = drop_non_finite(texelFetch(source, at, 0));
    float is_clear = clamp(1.0 - 32.0 * other.a, 0.0, 1.0);
    glow = max(glow, other.rgb * least_outside(other) * is_clear);
  }
  return vec4(1.0 - min(glow / max(color.rgb, 1e-20), 1.0), color.a);
}

vec4 object_after_glow(vec4 object, vec4 before, vec4 after)
{
  vec3 added = clamp((after.rgb - before.rgb) / max(after.rgb, 1e-20), 0.0, 1.0);
  return vec4(object.rgb * (1.0 - added), object.a);
}

/* Each side as an opaque color. Where a blur or a warp has changed alpha, `object` is out of date. */
vec4 light_outside(vec4 color, vec4 object)
{
  float is_current = max(1.0 - 8.0 * abs(color.a - object.a), 0.0);
  return vec4(max(color.rgb, 0.0) * max((1.0 - object.rgb) * is_current, least_outside(color)), 1.0);
}

vec4 light_inside(vec4 color, vec4 outside)
{
  vec3 object = color.rgb - outside.rgb;
  return vec4(color.a >= 1.0 ? straight(color) : outside.rgb + object / max(color.a, 1e-9), 1.0);
}

/* Joins the sides' display light, with the least alpha at which the glow shows in full over black. */
vec4 cover_light(vec4 color, vec4 inside, vec4 outside)
{
  float solid = clamp(color.a, 0.0, 1.0);
  vec3 glow = linear_to_srgb(outside.rgb) * (1.0 - solid);
  float alpha = min(solid + max3(glow), 1.0);
  vec3 over_black = linear_to_srgb(inside.rgb) * solid + glow;
  return alpha > 0.0 ? vec4(srgb_to_linear(over_black / alpha) * alpha, alpha) : vec4(0.0);
}
