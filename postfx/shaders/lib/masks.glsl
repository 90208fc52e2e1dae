/* Masks: 1 where the effect shows, 0 where it does not. */

/* Pixels from the centre of a shape, along its own axes. */
vec2 shape_position(vec2 uv, vec2 center, float rotation)
{
  vec2 p = frame_pixel(uv) - center * frame_size();
  float c = cos(rotation), s = sin(rotation);
  return vec2(c * p.x + s * p.y, c * p.y - s * p.x);
}

/* From a signed distance. An edge is never harder than one pixel. */
float shape_coverage(float outside, float feather)
{
  float t = clamp(0.5 - outside / max(feather, 1.0), 0.0, 1.0);
  return mix(t, t * t * (3.0 - 2.0 * t), clamp(feather - 1.0, 0.0, 1.0));
}

float mask_rectangle(vec2 uv, vec2 center, vec2 size, float rotation, float feather)
{
  vec2 outside = abs(shape_position(uv, center, rotation)) - 0.5 * size * frame_size();
  return shape_coverage(outside.x, feather) * shape_coverage(outside.y, feather);
}

float mask_ellipse(vec2 uv, vec2 center, vec2 size, float rotation, float feather)
{
  vec2 radii = max(0.5 * size * frame_size(), vec2(1e-3));
  vec2 p = (abs(shape_position(uv, center, rotation)) + 1e-3) / radii;
  /* The implicit function over its gradient is the distance, to first order. */
  return shape_coverage(length(p) * (length(p) - 1.0) / length(p / radii), feather);
}

/* `limits`: start, end, and the width of the fade outside them. */
float in_range(float value, vec3 limits)
{
  float outside = max(limits.x - value, value - limits.y);
  return 1.0 - smoothstep(0.0, max(limits.z, 1e-6), outside);
}

float mask_depth(float depth, vec3 limits) { return in_range(depth, limits); }
float mask_luminance(vec3 color, vec3 limits) { return in_range(max(luma(color), 0.0), limits); }
float mask_background(float depth, bool flip) { return float(is_background(depth) != flip); }

float mask_image(vec2 uv, sampler2D picture, vec2 picture_texel)
{
  vec4 color = tap(picture, clamp(frame_uv(uv), 0.5 * picture_texel, 1.0 - 0.5 * picture_texel));
  return min(luma(color.rgb), color.a);
}

float mask_invert(float weight, bool invert)
{
  return clamp(invert ? 1.0 - weight : weight, 0.0, 1.0);
}
