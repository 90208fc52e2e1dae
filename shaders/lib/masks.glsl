/* The masks of effects, by shape, luminance, depth or image: 1 where the effect shows, else 0. */

#include "lib/estimated_sides.glsl"

/* Pixels from the center of a shape, along its own axes. */
vec2 shape_position(vec2 uv, vec2 center, float rotation)
{
  vec2 p = to_square(shortest_step(frame_pixel(uv) - center * frame_size()));
  float c = cos(rotation), s = sin(rotation);
  return vec2(c * p.x + s * p.y, c * p.y - s * p.x);
}

/* Coverage from a signed distance. An edge is never harder than one pixel. */
float shape_coverage(float outside, float feather)
{
  float t = clamp(0.5 - outside / max(feather, 1.0), 0.0, 1.0);
  return mix(t, t * t * (3.0 - 2.0 * t), clamp(feather - 1.0, 0.0, 1.0));
}

float mask_rectangle(vec2 uv, vec2 center, vec2 size, float rotation, float feather)
{
  vec2 outside = abs(shape_position(uv, center, rotation)) - 0.5 * size * frame_extent();
  return shape_coverage(outside.x, feather) * shape_coverage(outside.y, feather);
}

float mask_ellipse(vec2 uv, vec2 center, vec2 size, float rotation, float feather)
{
  vec2 radii = max(0.5 * size * frame_extent(), vec2(1e-3));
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

float mask_luminance(vec3 color, vec3 limits, bool in_stops)
{
  vec3 levels = max(vec3(luma(color), limits.xy), 0.0);
  levels = in_stops ? log2(max(levels, 1e-20)) : levels;
  return in_range(levels.x, vec3(levels.yz, limits.z));
}

/* A pixel's depth layers, for a frame that has none. Where both sides have one color, nothing tells
 * their shares, and the pixel's own depth counts alone. */
vec4 mask_estimated_layers(vec2 pixel, sampler2D source, sampler2D depth, sampler2D marks)
{
  Sides sides = estimated_sides(source, depth, marks, ivec2(pixel));
  float share = float(sides.is_front);
  if (any(notEqual(sides.front_at, sides.back_at))) {
    vec4 own = texelFetch(source, ivec2(pixel), 0);
    float contrast = distance(own, fetch_clamped(source, sides.other_at)) +
                     distance(texelFetch(source, sides.front_at, 0), texelFetch(source, sides.back_at, 0));
    share = mix(share, sides.share, min(contrast / (0.05 * length(own.rgb) + 1e-6), 1.0));
  }
  return vec4(sides.depths, share, 0.0);
}

float mask_depth(vec4 stored, vec3 limits)
{
  Layers layers = layers_of(stored);
  vec3 depths = layers.depths;
  return dot(layers.shares, vec3(in_range(depths.x, limits), in_range(depths.y, limits), in_range(depths.z, limits)));
}

float mask_background(vec4 stored, bool flip)
{
  Layers layers = layers_of(stored);
  float sky = dot(layers.shares, step(0.1 * FAR, layers.depths));
  return flip ? 1.0 - sky : sky;
}

float mask_image(vec2 uv, sampler2D picture, vec2 picture_texel)
{
  vec4 color = tap(picture, clamp(frame_uv(uv), 0.5 * picture_texel, 1.0 - 0.5 * picture_texel));
  return min(luma(color.rgb), color.a);
}

float mask_invert(float weight, bool invert)
{
  return clamp(invert ? 1.0 - weight : weight, 0.0, 1.0);
}
